# A running Dask scheduler: cluster.address
_target_: skewstream.workers.clusters.Remote
