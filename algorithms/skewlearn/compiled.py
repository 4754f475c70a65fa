"""How this project compiles with numba, and where the machine code is kept."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

from skewlearn.folders import cache_folder
from skewlearn.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# numba checks a signed index for being negative at every use, so hot loops count unsigned.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)  # so that a subroutine is compiled for one type

# Lets sums and products run in vector registers, while NaN and infinity keep their meaning.
VECTOR_MATH = {"reassoc", "nsz", "contract"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk.

    numba does not notice when a callee in another file changes, so the folder is named after the
    source of everything that the kernel's module imports.
    """
    folder = cache_folder() / "kernels" / source_digest(function.__module__)
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher: Any = _compile(function, cache=True, nogil=True)
    finally:
        numba.config.CACHE_DIR = default
    if not numba.config.DISABLE_JIT:
        lock = folder / f"{function.__name__}.lock"
        dispatcher.compile = partial(_compile_once, dispatcher.compile, lock)
    return cast(Function, dispatcher)


def _compile_once(load_or_compile: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """Other processes wait, and then load what the first has compiled."""
    with global_compiler_lock, FileLock(lock, is_singleton=True):
        return load_or_compile(signature)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _compile(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A subroutine so hot that passing its arguments would cost more than its work."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    # Compiled code never allocates: callers pass the arrays in. That lets it run without numba's
    # reference counting, which costs two atomic operations for each array in each call.
    compiler = numba.njit(
        _nrt=False, error_model="numpy", fastmath=VECTOR_MATH, no_cfunc_wrapper=True, **options
    )
    return cast(Function, compiler(function))
