# Tables: online bagging of Hoeffding trees
_target_: skewlearn.OnlineBagging
