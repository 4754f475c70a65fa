"""Writing a file so that a reader, or a crash, finds the old one or the new one whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync, getpid
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    # pandas, pyarrow and DuckDB all ignore a name of this form.
    temporary = path.with_name(f".{path.name}.{getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
