"""Mistakes that the user can mend, which the command shows without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in a setting or a data file. The message names the cause and the remedy."""


class SweepStopped(RuntimeError):
    """The cluster or the disk has given out. Finished runs are kept, and a repeat goes on."""


@contextmanager
def blaming(subject: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn a ValueError, or another of `faults`, into an InputError about `subject`."""
    caught: tuple[type[Exception], ...] = (ValueError, *faults)
    try:
        yield
    except InputError:
        raise
    except caught as fault:
        raise InputError(f"{subject}: {fault}" if subject else str(fault)) from fault


def choices_hint(wrong: object, choices: Iterable[object]) -> str:
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(wrong), names, n=1)
    guess = f"Did you mean {close[0]}? " if close else ""
    return f"{guess}The choices are: {some(names, 30)}."


def some(items: Iterable[object], most: int = 8) -> str:
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
