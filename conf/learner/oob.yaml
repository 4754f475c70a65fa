# Tables: oversampling online bagging
_target_: skewlearn.OversamplingOnlineBagging
