"""Stand-ins that sweeps under test can be pointed at."""

import ctypes
import os
import re
import resource
import signal
from pathlib import Path
from time import sleep
from typing import ClassVar

import numpy as np
from threadpoolctl import threadpool_info

from skewlearn.base import StreamClassifier
from skewlearn.graphs.mining import Mining


class Spy(StreamClassifier):
    """Scores at random, and logs each call. It raises once it has seen `fail_after` examples."""

    takes = ("graphs", "table")
    log: ClassVar[list] = []

    def __init__(self, fail_after=None, random_state=None):
        self.fail_after = fail_after
        self.random_state = random_state

    def _start(self):
        self.rng_ = np.random.default_rng(self.random_state)

    def _score(self, inputs):
        self.log.append(("score", len(inputs)))
        return self.rng_.dirichlet(np.ones(len(self.classes_)), len(inputs))

    def _learn(self, inputs, codes):
        if self.fail_after is not None and self.examples_ >= self.fail_after:
            raise RuntimeError("told to fail")
        self.log.append(("learn", codes.copy()))


class Unruly(StreamClassifier):
    """Scores at random, and meets with its `fault` when it learns."""

    takes = ("graphs", "table")

    def __init__(self, fault=None, pause=0.0, mines=False, trace=None, random_state=None):
        self.fault = fault
        self.pause = pause
        self.mines = mines
        self.trace = trace
        self.random_state = random_state

    def preparation(self, kind):
        return Mining(0.5) if self.mines else None

    def _start(self):
        self.rng_ = np.random.default_rng(self.random_state)

    def _score(self, inputs):
        return self.rng_.dirichlet(np.ones(len(self.classes_)), len(inputs))

    def _learn(self, inputs, codes):
        if self.trace:
            threads = max(pool["num_threads"] for pool in threadpool_info())
            with Path(self.trace).open("a") as file:
                print(os.getppid(), self.examples_, threads, file=file)
        sleep(self.pause)
        match self.fault:
            case "hang":
                re.match("(a+)+b", "a" * 99)  # holds the GIL
            case "exit":
                os._exit(7)
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "segfault":
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                ctypes.string_at(0)
            case "memory":
                self.hoard_ = [sleep(0.1) or np.ones(10**7) for _ in range(40)]
            case "chatter":
                print("a learner's own output")
