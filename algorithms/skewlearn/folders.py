"""Where things that can be rebuilt are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`$SKEWSTREAM_CACHE`, or else a folder in the user's cache."""
    return Path(os.environ.get("SKEWSTREAM_CACHE") or platformdirs.user_cache_dir("skewstream"))
