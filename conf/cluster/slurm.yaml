# SLURM jobs that come and go with the work: cluster.interface, .jobs, .cores, .memory, .walltime
_target_: skewstream.workers.slurm.Slurm
