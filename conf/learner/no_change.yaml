# Any stream: a control that predicts the latest label
_target_: skewlearn.NoChange
