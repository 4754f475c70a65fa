# Generated rows split by a plane that keeps turning
_target_: skewstream.Hyperplane
