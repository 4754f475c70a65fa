# Tables: hybrid neighbourhood online bagging, the better of noob and nuob
_target_: skewlearn.HybridNeighbourhoodBagging
