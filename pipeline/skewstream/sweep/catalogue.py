"""The config files that a command can choose from."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

PACKAGE = "skewstream_conf"
GROUPS = ("learner", "stream", "experiment", "cluster")


def options(group: str, config_dirs: Sequence[Path] = ()) -> dict[str, str]:
    """Each option's name, and the comment that heads its file."""
    found: dict[str, str] = {}
    for folder in (files(PACKAGE) / group, *(folder / group for folder in config_dirs)):
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                lines = file.read_text(encoding="utf-8").splitlines()
                comments = [line[1:].strip() for line in lines[:2] if line.startswith("#")]
                about = next((line for line in comments if not line.startswith("@package")), "")
                found.setdefault(file.name.removesuffix(".yaml"), about)
    return dict(sorted(found.items()))
