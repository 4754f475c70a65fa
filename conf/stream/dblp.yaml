# Papers: computer vision against databases and data mining (download)
_target_: skewstream.streams.datasets.dblp
positive_rate: 0.163
suggests: {min_support: 0, v: 0.2, epsilon: 0.01}
