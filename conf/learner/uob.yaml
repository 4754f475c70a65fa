# Tables: undersampling online bagging
_target_: skewlearn.UndersamplingOnlineBagging
