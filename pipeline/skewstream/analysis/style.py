"""How every figure looks."""

import textwrap
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import cycle
from typing import Any, TypeVar, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
COLOURS = (
    "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 "
    "#000000 #882255 #999933 #332288 #44AA99 #888888"
)
MARKERS = "osD^vPX<>"
SETTINGS: Any = {
    "text.parse_math": False,  # names are the user's text
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}

Draw = TypeVar("Draw", bound=Callable[..., Any])


def styled(draw: Draw) -> Draw:
    @wraps(draw)
    def in_style(*arguments: Any, **options: Any) -> Any:
        with matplotlib.rc_context(SETTINGS):
            return draw(*arguments, **options)

    return cast(Draw, in_style)


def looks(contenders: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each, the same in every figure of a comparison."""
    pairs = zip(sorted(set(contenders)), cycle(COLOURS.split()), cycle(MARKERS))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in pairs}


def panels(count: int, title: str) -> tuple[Figure, list[Axes]]:
    columns = min(count, 4)
    rows = -(-count // columns)
    size = (7, 3.4) if count == 1 else (2.7 * columns, 2.2 * rows + 0.7)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(textwrap.fill(title, 90), fontsize=10)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def add_legend(figure: Figure) -> None:
    # Given by hand, since matplotlib would hide a name that starts with an underscore.
    lines = {str(line.get_gid()): line for line in figure.axes[0].lines if line.get_gid()}
    widest = max(map(len, lines), default=1)
    columns = max(min(len(lines), int(figure.get_figwidth() * 14 // (widest + 8))), 1)
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=columns)
