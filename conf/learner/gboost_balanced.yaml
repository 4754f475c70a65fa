# Graphs: gBoost on chunks under-sampled to balance
_target_: skewlearn.BalancedGBoost
