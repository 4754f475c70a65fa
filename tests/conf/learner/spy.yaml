# Records what it is shown
_target_: doubles.Spy
