# Tables: the accuracy-weighted ensemble; learner.base=tree or naive_bayes
_target_: skewlearn.AWE
