"""Which skewstream this is."""

import hashlib
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

OWN_PACKAGES = ("skewlearn", "skewstream")


@cache
def this_build() -> str:
    """The release, and a digest of its source, since two checkouts can share a release."""
    digest = hashlib.sha256()
    for package in OWN_PACKAGES:
        for file in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(file.read_bytes())
    return f"{version('skewstream')} (source {digest.hexdigest()[:8]})"
