"""How this project compiles with numba, and where the machine code is kept."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import lower_builtin, type_callable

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


def prefetch(array: Any, place: int) -> None:
    """Start to bring an element into the cache. Any place is safe."""


@type_callable(prefetch)  # type: ignore[untyped-decorator]
def _type_prefetch(_: Any) -> Any:
    return lambda array, place: numba.none


@lower_builtin(prefetch, numba.types.Array, numba.types.Integer)  # type: ignore[untyped-decorator]
def _lower_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    place = context.cast(builder, values[1], signature.args[1], numba.int64)
    word, address = ir.IntType(32), builder.bitcast(builder.gep(data, [place]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
    return context.get_dummy_value()
