# Tables: a Hoeffding tree with a sliding window and alternate subtrees
_target_: skewlearn.CVFDT
