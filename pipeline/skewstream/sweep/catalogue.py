"""The config files that a command can choose from."""

import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from skewstream.errors import InputError

PACKAGE = "skewstream_conf"
GROUPS = ("learner", "stream", "experiment", "cluster")


def own_folders(given: Sequence[Path]) -> list[Path]:
    """The folders of the user's config files: those given, `conf` and the working folder.

    The modules that such files name may lie in, beside or below them, so those places join the end
    of the import path.
    """
    for folder in given:
        if not folder.is_dir():
            raise InputError(f"--config-dir: there is no folder {folder}")
    folders = [folder.resolve() for folder in (*given, Path("conf"), Path()) if folder.is_dir()]
    places = [*folders, *(folder.resolve().parent for folder in given)]
    places += [
        folder / group for folder in folders for group in GROUPS if (folder / group).is_dir()
    ]
    sys.path += [str(place) for place in places if str(place) not in sys.path]
    return folders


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
                name, text = file.name.removesuffix(".yaml"), file.read_text(encoding="utf-8")
                # A folder with a config.yaml is a whole project's, such as a clone of this one.
                if (
                    texts.setdefault(name, text) != text
                    and not Path(f"{folder}/../config.yaml").exists()
                ):
                    raise InputError(f"there is already a {group} named {name}; rename {file}")
    return texts
