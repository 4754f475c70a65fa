# A learner that hangs, crashes or hoards memory
_target_: doubles.Unruly
