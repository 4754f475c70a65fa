"""Stand-ins that sweeps under test can be pointed at."""

from contextlib import contextmanager
from typing import ClassVar

import numpy as np
from distributed import Client

from skewlearn.base import StreamClassifier


class Threads:
    @contextmanager
    def connect(self, useful_workers):
        with Client(
            processes=False,
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            set_as_default=False,
        ) as client:
            yield client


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
