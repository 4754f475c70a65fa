# Generated rows with a threshold that jumps
_target_: skewstream.Sea
