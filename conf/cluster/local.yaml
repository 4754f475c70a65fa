# Processes on this machine: cluster.workers, cluster.memory
_target_: skewstream.workers.clusters.Local
