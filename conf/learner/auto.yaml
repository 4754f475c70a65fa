# Both: graph_stack or table_stack, by the kind of stream; the default
_target_: skewlearn.Auto
