# Generated rows with imbalance, unsafe examples and moving clusters: stream.scenario
_target_: skewstream.Difficulty
