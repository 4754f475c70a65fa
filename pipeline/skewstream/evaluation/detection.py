"""How well a learner's drift signals match a generator's drifts."""

from collections.abc import Iterable

import numpy as np

GRACE_WINDOWS = 2  # a signal is in time in the window where a drift ends, or in the next


def detection_metrics(
    signalled: Iterable[int], drifts: Iterable[tuple[int, int]], windows: int
) -> dict[str, float]:
    """All in windows. The first has nothing to differ from and the last is not learned, so neither
    counts as a chance for a false alarm."""
    signals, quiet = set(signalled), set(range(1, windows - 1))
    delays, missed = [], 0
    for first, last in drifts:
        in_time = set(range(first, last + GRACE_WINDOWS))
        quiet -= in_time
        if signals & in_time:
            delays.append(min(signals & in_time) - first)
        else:
            missed += 1
    return {
        "false_alarms": len(signals & quiet),
        "false_alarm_rate": len(signals & quiet) / len(quiet) if quiet else np.nan,
        "missed_drifts": missed,
        "drift_delay": float(np.mean(delays)) if delays else np.nan,
    }
