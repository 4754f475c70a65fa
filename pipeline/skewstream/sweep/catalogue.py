"""The config files that a command can choose from."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

PACKAGE = "skewstream_conf"
GROUPS = ("learner", "stream", "experiment", "cluster")


def options(group: str, config_dirs: Sequence[Path] = ()) -> dict[str, str]:
    """Each option's name, and the comment that heads its file."""
    found = {}
    for name, text in sorted(_texts(group, config_dirs).items()):
        comments = [line[1:].strip() for line in text.splitlines()[:2] if line.startswith("#")]
        found[name] = next((line for line in comments if not line.startswith("@package")), "")
    return found


def own_settings(group: str, name: str, config_dirs: Sequence[Path]) -> dict[str, Any]:
    """What an option's file sets before any experiment or override."""
    return yaml.safe_load(_texts(group, config_dirs)[name]) or {}


def _texts(group: str, config_dirs: Sequence[Path]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for folder in (files(PACKAGE) / group, *(folder / group for folder in config_dirs)):
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                texts.setdefault(file.name.removesuffix(".yaml"), file.read_text(encoding="utf-8"))
    return texts
