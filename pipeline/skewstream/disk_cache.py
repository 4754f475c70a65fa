"""A bounded folder of things that are slow to make, shared by all of a user's processes."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from skewlearn.folders import cache_folder

LIMIT_GB = "10"


def cached_folder(shelf: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for `key`, filled by one process if it is not there yet."""
    root = cache_folder() / shelf
    folder = root / key
    with suppress(FileNotFoundError):
        os.utime(folder)  # marks it as recently used
        return folder
    root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of the user's data
    with FileLock(root / f".{key[:2]}.lock"):
        if not folder.exists():
            partial = root / f".{key}.tmp"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
            _evict(root, keep=folder)
    return folder


def _evict(root: Path, keep: Path) -> None:
    """Remove the least recently used folders that take the shelf past its limit."""
    room = float(os.environ.get("SKEWSTREAM_CACHE_GB", LIMIT_GB)) * 1e9
    with suppress(FileNotFoundError):  # another process is evicting too
        for folder in sorted(root.glob("[!.]*"), key=lambda path: -path.stat().st_mtime):
            room -= sum(file.stat().st_size for file in folder.iterdir())
            if room < 0 and folder != keep:
                shutil.rmtree(folder.rename(root / f".{folder.name}.{os.getpid()}.old"))
