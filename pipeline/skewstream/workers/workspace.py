"""What a process needs before it can compute for a sweep."""

import sys
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from skewlearn.sources import import_root, is_installed, source_files
from skewstream.build import OWN_PACKAGES, this_build
from skewstream.disk_cache import cached_folder
from skewstream.errors import InputError
from skewstream.fingerprints import fingerprint


@dataclass(frozen=True)
class Workspace:
    build: str
    import_path: tuple[str, ...] = ()  # for processes on the sweep's own machine
    modules: tuple[tuple[str, str], ...] = ()  # for others: the user's files, by path, as Latin-1
    memory_limit: int | None = None  # for each process
    isolated: bool = True  # otherwise tasks run in the worker itself, where a debugger finds them
    sweep: str = field(default_factory=lambda: uuid.uuid4().hex)

    def enter(self) -> None:
        if self.import_path:
            sys.path[:] = self.import_path
        if self.build != this_build():
            raise InputError(
                f"a worker has skewstream {this_build()}, but this command has {self.build}; "
                "install the same on both"
            )
        if self.modules:
            sys.path.insert(0, str(cached_folder("code", fingerprint(self.modules), self._unpack)))

    def _unpack(self, folder: Path) -> None:
        for name, source in self.modules:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source.encode("latin-1"))


def packed_modules(modules: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """The source of those that are the user's own, with the neighbours that they import."""
    packed = {
        file.relative_to(str(import_root(module))).as_posix(): file.read_bytes().decode("latin-1")
        for module in modules
        if not is_installed(module)
        for name, file in source_files(module).items()
        if name.partition(".")[0] not in OWN_PACKAGES
    }
    return tuple(sorted(packed.items()))
