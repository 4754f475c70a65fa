# Worker processes on this machine: cluster.workers
_target_: skewstream.sweep.clusters.Local
