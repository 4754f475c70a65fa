"""A compute process: it takes tasks from its standard input, and ends when that closes."""

import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from skewstream.errors import InputError
from skewstream.workers.failure import Failure

IDLE_SECONDS = 300  # after which the sweep is taken to have died


def perform(task: bytes, *inputs: bytes) -> bytes | Failure:
    """Call a pickled function. Tasks stay pickled on the way, so Dask imports none of the code."""
    try:
        function: Callable[..., bytes] = pickle.loads(task)
        return function(*inputs)
    except (Exception, SystemExit) as fault:
        return Failure.of(fault)


def serve(preloaded: list[str]) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command decides what Ctrl-C ends
    faulthandler.enable()
    # A learner's own input and output must not touch the tasks and their results.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(incoming))
        os._exit(0)  # also in the middle of a task

    threading.Thread(target=listen, daemon=True).start()
    refusal = None
    try:
        requests.get().enter()
        for module in preloaded:
            import_module(module)
    except (InputError, OSError, ImportError) as fault:
        refusal = Failure(str(fault), ends_sweep=True)
    with suppress(queue.Empty, BrokenPipeError):
        while request := requests.get(timeout=IDLE_SECONDS):
            pickle.dump(refusal or perform(*request), outgoing)
            outgoing.flush()
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1:])
