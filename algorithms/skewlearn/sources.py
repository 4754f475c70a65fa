"""Fingerprints of source code, which tell when compiled kernels or stored results are stale."""

import ast
import hashlib
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path


@cache
def source_digest(module: str) -> str:
    """Hash an imported module and all that it imports, directly or not, from nearby.

    That is, from its own package, its own folder or skewlearn.
    """
    files: dict[str, Path] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if name in files or not file or not file.endswith(".py"):
            continue
        if module not in files or _belongs_with(name, Path(file), module, files[module]):
            files[name] = Path(file)
            waiting.extend(_imports(name))
    sources = b"\0".join(files[name].read_bytes() for name in sorted(files))
    return hashlib.sha256(sources).hexdigest()[:16]


def _belongs_with(name: str, file: Path, module: str, module_file: Path) -> bool:
    same_package = name.partition(".")[0] in (module.partition(".")[0], __package__)
    return same_package or file.parent == module_file.parent


@cache
def _imports(name: str) -> list[str]:
    """What a module imports at its top level; a name after `import` may itself be a module."""
    module = sys.modules[name]
    found: list[str] = []
    for statement in ast.parse(Path(str(module.__file__)).read_bytes()).body:
        if isinstance(statement, ast.Import):
            found += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            relative = "." * statement.level + (statement.module or "")
            origin = resolve_name(relative, module.__package__)
            found += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return found
