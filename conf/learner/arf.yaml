# Tables: the adaptive random forest (Gomes et al. 2017)
_target_: skewlearn.AdaptiveRandomForest
