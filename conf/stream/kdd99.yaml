# Rows: network connections of 23 kinds, in bursts (download)
_target_: skewstream.streams.datasets.kdd99
