"""CPU time of this thread, without the time that numba takes to compile or load kernels."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

Result = TypeVar("Result")


class _CompilerTime(threading.local):
    seconds = 0.0
    depth = 0  # the compiler's lock is re-entrant


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        if not _compiler.depth:
            _compiler.seconds -= time.thread_time()
        _compiler.depth += 1

    def on_end(self, _: Any) -> None:
        _compiler.depth -= 1
        if not _compiler.depth:
            _compiler.seconds += time.thread_time()


_compiler = _CompilerTime()
event.register("numba:compiler_lock", _Listener())


def timed(work: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[Result, float]:
    start = time.thread_time() - _compiler.seconds
    result = work(*arguments, **options)
    return result, max(time.thread_time() - _compiler.seconds - start, 0.0)
