# Any stream: a control that predicts the commonest class so far
_target_: skewlearn.Majority
