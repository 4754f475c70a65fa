"""Checks, before any work, that workers elsewhere have this package and can see the data."""

import asyncio
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client

from skewstream.build import this_build
from skewstream.errors import InputError, some
from skewstream.streams.files import files_digest


def require_fit_workers(client: Client, files: Mapping[str, str]) -> None:
    """`files` has the digest of each path that the sweep reads."""
    # The first question needs nothing of ours, which a worker may lack.
    for ask, arguments in ((version, ["skewstream"]), (this_build, [])):
        expected = ask(*arguments)
        for worker, found in _answers(client, ask, *arguments).items():
            if found != expected:
                has = (
                    "no usable skewstream"
                    if isinstance(found, Exception)
                    else f"skewstream {found}"
                )
                raise InputError(
                    f"worker {worker} has {has}, but this command has {expected}; install the "
                    "same on both"
                )
    for worker, problems in _answers(client, _problems_with, dict(files)).items():
        if problems:
            found = problems if isinstance(problems, Exception) else some(problems)
            raise InputError(
                f"worker {worker} {found}. Data must be at the same path for every worker."
            )


def _answers(client: Client, ask: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
    """Without the workers that have left meanwhile."""
    answers = client.run(ask, *arguments, on_error="return")
    return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}


async def _problems_with(files: Mapping[str, str]) -> list[str]:
    problems = []
    for path, digest in files.items():
        try:
            if await asyncio.to_thread(files_digest, Path(path)) != digest:
                problems.append(f"has other content in {path}")
        except (InputError, OSError):
            problems.append(f"cannot see {path}")
    return problems
