# Any stream: Learn++.NIE, which bags each chunk's majority
_target_: skewlearn.LearnPPNIE
