# Generated molecule-like graphs with planted motifs that drift
_target_: skewstream.Motifs
