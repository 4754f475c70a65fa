# Tables: neighbourhood undersampling online bagging
_target_: skewlearn.NeighbourhoodUndersamplingBagging
