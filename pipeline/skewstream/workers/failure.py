"""Why a task gave no result."""

import traceback
from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    error: str
    traceback: str = ""
    ends_sweep: bool = False  # the fault is the worker's, so no other run would fare better

    @classmethod
    def of(cls, fault: BaseException) -> "Failure":
        return cls(f"{type(fault).__name__}: {fault}", "".join(traceback.format_exception(fault)))
