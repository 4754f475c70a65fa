# Tables: the ensemble for feature drift; learner.selector=uff or fcbf
_target_: skewlearn.ECFD
