"""From a path to the files that it names: plain, compressed, in a folder or inside a zip."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import IO, Any, cast

from skewstream.errors import InputError, blaming, some
from skewstream.fingerprints import fingerprint

File = Path | zipfile.Path

DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
MOST_PACKING, ALWAYS_UNPACKED = 200, 5 * 10**8  # a ratio, and the bytes to which it does not apply
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def locate(path: Path) -> list[File]:
    """The files in order. A path may go on inside a zip, and its last part may be a pattern."""
    archive = next((part for part in (path, *path.parents) if _is_zip(part)), None)
    if archive:
        files = _members(archive, path.relative_to(archive).as_posix())
    elif path.is_dir():
        files = [
            file for file in path.rglob("*") if _is_data(file.relative_to(path)) and file.is_file()
        ]
    elif path.exists():
        files = [path]
    else:
        files = [file for file in path.parent.glob(path.name) if file.is_file()]
        if not files:
            raise InputError(f"there is no file {path}")
    if not files:
        raise InputError(f"{path} holds no data file")
    return sorted(files, key=_natural_order)


def ending(file: File) -> str:
    """The file's type, in lower case and without a compressor's ending."""
    name = PurePath(file.name.lower())
    return PurePath(name.stem).suffix if name.suffix in DECOMPRESSORS else name.suffix


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """Open a file unpacked. Any fault in reading it is reported under its name."""
    decompress = DECOMPRESSORS.get(PurePath(file.name.lower()).suffix)
    with blaming(str(file), *UNREADABLE), file.open("rb") as raw:
        try:
            yield decompress(raw) if decompress else raw
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def open_text(file: File) -> Iterator[IO[str]]:
    with open_bytes(file) as raw:
        yield io.TextIOWrapper(raw, encoding="utf-8-sig")


def require_modest_unpacking(file: File) -> None:
    """Refuse a small file that unpacks to a huge one, before any of it is parsed."""
    if PurePath(file.name.lower()).suffix in DECOMPRESSORS:
        archive = file if isinstance(file, Path) else Path(str(file.root.filename))
        with open_bytes(file) as raw:
            raw.seek(_most_unpacked(archive))
            _require_fit(archive, raw.tell() + len(raw.read(1)))


def _most_unpacked(archive: Path) -> int:
    return max(ALWAYS_UNPACKED, MOST_PACKING * archive.stat().st_size)


def _require_fit(archive: Path, unpacked: int) -> None:
    if unpacked > _most_unpacked(archive):
        raise InputError(
            f"{archive} unpacks to over {_most_unpacked(archive) / 1e6:,.0f} MB, the limit for a "
            "file of its size; if you trust it, unpack it first"
        )


def content_digest(file: File) -> str:
    with blaming(str(file), *UNREADABLE), file.open("rb") as raw:
        return hashlib.file_digest(cast(io.BufferedReader, raw), "sha256").hexdigest()


def files_digest(path: Path) -> str:
    """Of all that the path names."""
    return fingerprint([(ending(file), content_digest(file)) for file in locate(path)])


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _members(archive: Path, wanted: str) -> list[File]:
    with blaming(str(archive), *UNREADABLE):
        root = zipfile.Path(archive)
    names = [name for name in root.root.namelist() if name[-1] != "/" and _is_data(PurePath(name))]
    patterns = ["*"] if wanted == "." else [wanted, f"*/{wanted}", f"{wanted}/*", f"*/{wanted}/*"]
    chosen = [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
    if names and not chosen:
        raise InputError(f"{archive} has no {wanted}; it holds {some(names, 12)}")
    _require_fit(archive, sum(root.root.getinfo(name).file_size for name in chosen))
    return [root / name for name in chosen]


def _is_data(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return not hidden and not path.name.lower().startswith(("readme", "license", "licence"))


def _natural_order(file: File) -> list[Any]:
    """Puts part2 before part10."""
    parts = re.split(r"([0-9]+)", str(file))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
