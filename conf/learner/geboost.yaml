# Graphs: gEBoost, boosting with class, noise and drift weights (Pan et al. 2015)
_target_: skewlearn.GEBoost
