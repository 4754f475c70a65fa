"""Checks on parameters, with messages that name the parameter and what it takes."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def require(name: str, value: object, holds: bool, expectation: str) -> None:
    if not holds:
        raise ValueError(f"{name} must be {expectation}, but is {value!r}")


def require_count(name: str, value: Any, low: int = 1, high: float = math.inf) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    require(name, value, whole and low <= value <= high, f"a whole number {_span(low, high)}")


def require_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> None:
    require(name, value, _is_number(value) and low <= value <= high, f"a number {_span(low, high)}")


def require_share(name: str, value: Any) -> None:
    require(name, value, _is_number(value) and 0 < value < 1, "a number above 0 and below 1")


def require_flag(name: str, value: object) -> None:
    require(name, value, value in (True, False), "true or false")


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    require(name, value, value in list(choices), "one of " + ", ".join(map(str, choices)))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _span(low: float, high: float) -> str:
    return f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
