# Your own data: stream.path, stream.label, stream.positive
_target_: skewstream.read_stream
