# Graphs: a kernel and a linear model on Weisfeiler-Lehman subtrees, stacked
_target_: skewlearn.GraphStack
