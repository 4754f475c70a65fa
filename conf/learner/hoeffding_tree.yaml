# Tables: one Hoeffding tree with adaptive naive Bayes leaves
_target_: skewlearn.HoeffdingTree
