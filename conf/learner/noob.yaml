# Tables: neighbourhood oversampling online bagging
_target_: skewlearn.NeighbourhoodOversamplingBagging
