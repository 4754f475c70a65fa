# Molecules: the NCI AIDS screen, 3.5% active (download)
_target_: skewstream.streams.datasets.hiv
