# Graphs: gBoost+Stream, the same booster without those weights
_target_: skewlearn.GBoost
