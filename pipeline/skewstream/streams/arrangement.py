"""The keys that any stream takes, applied in a fixed order."""

from typing import Any

from skewlearn.settings import require_flag
from skewstream.streams import operations
from skewstream.streams.stream import Stream


def arrange(
    stream: Stream,
    shuffle: bool | None = None,
    positive_rate: Any = None,
    length: int | None = None,
    period: str | float | None = None,
    seed: int = 0,
) -> Stream:
    """Shuffle, thin to a positive rate, cut short, and cut into chunks by time, in that order."""
    if shuffle is not None:
        require_flag("shuffle", shuffle)
    if shuffle:
        stream = operations.shuffled(stream, seed)
    if positive_rate is not None:
        stream = operations.thinned(stream, positive_rate, seed)
    if length is not None:
        stream = operations.head(stream, length)
    return stream if period is None else operations.by_period(stream, period)
