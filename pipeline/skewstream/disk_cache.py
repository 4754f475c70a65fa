"""A bounded folder of things that are slow to make, shared by all of a user's processes."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from skewlearn.folders import cache_folder

LIMIT_GB = "10"  # for each shelf
UNCHECKED_SHARE = 0.01  # of the limit, that a process may add before it weighs the shelf again

_unchecked_bytes: dict[Path, float] = defaultdict(lambda: float("inf"))


def cached_folder(shelf: str, key: str, fill: Callable[[Path], object]) -> Path:
    """The folder for `key`, filled by one process if it is not there yet."""
    root = cache_folder() / shelf
    folder = root / key
    with suppress(FileNotFoundError):
        os.utime(folder)  # marks it as recently used
        return folder
    from filelock import FileLock  # slow to import, and a command that only reads needs none

    root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of the user's data
    with FileLock(root / f".{key[:2]}.lock"):
        if not folder.exists():
            partial = root / f".{key}.tmp"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                _unchecked_bytes[root] += _size(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
            _evict(root, keep=folder)
    return folder


def cached_bytes(shelf: str, key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` returns. If the disk is full, it is only not kept."""
    made_once = cache(make)

    def fill(folder: Path) -> None:
        with (folder / "content").open("wb") as file:
            file.write(made_once())
            file.flush()
            os.fsync(file.fileno())

    try:
        return (cached_folder(shelf, key, fill) / "content").read_bytes()
    except OSError:
        return made_once()


def _evict(root: Path, keep: Path) -> None:
    """Remove the least recently used folders that take the shelf past its limit."""
    room = float(os.environ.get("SKEWSTREAM_CACHE_GB", LIMIT_GB)) * 1e9
    if _unchecked_bytes[root] < UNCHECKED_SHARE * room:
        return
    _unchecked_bytes[root] = 0
    with suppress(FileNotFoundError):  # another process is evicting too
        for folder in sorted(root.glob("[!.]*"), key=lambda path: -path.stat().st_mtime):
            room -= _size(folder)
            if room < 0 and folder != keep:
                shutil.rmtree(folder.rename(root / f".{folder.name}.{os.getpid()}.old"))


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
