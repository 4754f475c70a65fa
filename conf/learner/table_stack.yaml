# Tables: an adaptive forest, nearness to each class and a linear model, stacked
_target_: skewlearn.TableStack
