"""`run_timeout`, kept by a watchdog that ends the process whatever the learner is doing."""

import faulthandler
import time
from types import TracebackType
from typing import Any, Self

from numba.core import event


class Deadline(event.Listener):  # type: ignore[misc]
    """Counts wall time, but not that for compiling kernels or waiting for them."""

    def __init__(self, limit: float | None, spent: float = 0.0) -> None:
        self._limit, self.spent = limit, spent
        self._pauses = 1  # the compiler's lock is re-entrant

    def __enter__(self) -> Self:
        if self._limit is not None:
            event.register("numba:compiler_lock", self)
            self.on_end(None)
        return self

    def __exit__(self, kind: object, fault: object, traceback: TracebackType | None) -> None:
        if self._limit is not None:
            self.on_start(None)
            event.unregister("numba:compiler_lock", self)

    def on_start(self, _: Any) -> None:
        self._pauses += 1
        if self._pauses == 1:
            faulthandler.cancel_dump_traceback_later()
            self.spent += time.monotonic() - self._resumed

    def on_end(self, _: Any) -> None:
        self._pauses -= 1
        if not self._pauses and self._limit is not None:
            self._resumed: float = time.monotonic()
            faulthandler.dump_traceback_later(
                max(self._limit - self.spent, 1e-3), exit=True, file=2
            )
