# Tables: the cost-sensitive adaptive random forest (Loezer et al. 2020)
_target_: skewlearn.CostSensitiveARF
