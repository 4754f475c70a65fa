# Threads of the test process
_target_: doubles.Threads
