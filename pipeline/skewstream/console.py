"""Where commands write."""

import sys

from rich.console import Console


def plain_console(quiet: bool = False) -> Console:
    # Names come from the user and must stay text. A log has no width to wrap at.
    width = None if sys.stdout.isatty() else 200
    return Console(markup=False, highlight=False, emoji=False, width=width, quiet=quiet)
