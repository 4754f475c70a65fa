# Threads of the test's own process, which start at once
_target_: skewstream.workers.clusters.Local
workers: 2
isolated: false
