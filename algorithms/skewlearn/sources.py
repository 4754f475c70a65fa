"""Fingerprints of source code, which tell when compiled kernels or stored results are stale."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path


@cache
def source_digest(module: str) -> str:
    sources = b"\0".join(file.read_bytes() for file in source_files(module).values())
    return hashlib.sha256(sources).hexdigest()[:16]


@cache
def source_files(module: str) -> dict[str, Path]:
    """An imported module and all that it imports, directly or not, from nearby.

    That is, from its own package, from skewlearn and, unless it is installed, from its folder.
    """
    package, root = module.partition(".")[0], import_root(module)
    roots = {package: root, "skewlearn": Path(__file__).parents[1]}
    files: dict[str, Path] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        folder = roots.get(name.partition(".")[0], None if is_installed(module) else root)
        if name and name not in files and folder and (file := _file_of(name, folder)):
            files[name] = file
            waiting += [name.rpartition(".")[0], *_imports(name, file)]
    return dict(sorted(files.items()))


@cache
def import_root(module: str) -> Path | None:
    """The entry of the import path that an imported module comes from."""
    file = getattr(sys.modules[module], "__file__", None)
    depth = module.count(".") + hasattr(sys.modules[module], "__path__")
    return Path(file).absolute().parents[depth] if file else None


def is_installed(module: str) -> bool:
    root = import_root(module)
    return root is None or root.name in ("site-packages", "dist-packages")


@cache
def _file_of(name: str, root: Path) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next((f for f in (stem / "__init__.py", stem.with_suffix(".py")) if f.is_file()), None)


@cache
def _imports(name: str, file: Path) -> list[str]:
    """A name after `import` may itself be a module."""
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    found: list[str] = []
    for statement in _statements(ast.parse(file.read_bytes())):
        if isinstance(statement, ast.Import):
            found += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and (package or not statement.level):
            origin = resolve_name("." * statement.level + (statement.module or ""), package)
            found += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return found


def _statements(block: ast.AST) -> Iterator[ast.AST]:
    for part in ("body", "orelse", "handlers"):
        for statement in getattr(block, part, ()):
            yield statement
            yield from _statements(statement)
