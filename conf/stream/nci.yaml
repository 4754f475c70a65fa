# Molecules: screen NCI-1, then NCI-33 (download)
_target_: skewstream.streams.datasets.nci
shuffle: true
positive_rate: 0.0438
