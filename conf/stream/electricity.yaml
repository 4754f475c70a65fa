# Rows: electricity prices in New South Wales (download)
_target_: skewstream.streams.datasets.electricity
