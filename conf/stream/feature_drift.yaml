# Generated wide rows in which the relevant features change
_target_: skewstream.FeatureDrift
