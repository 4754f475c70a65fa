# Rows: 70,000 handwritten digits of 784 pixels (download)
_target_: skewstream.streams.datasets.mnist
