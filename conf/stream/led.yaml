# Generated seven-segment digits whose lights trade places
_target_: skewstream.Led
