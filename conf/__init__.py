"""The Hydra config groups, installed as `skewstream_conf`."""
