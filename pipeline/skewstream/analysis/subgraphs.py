"""What a graph learner found: its strongest subgraphs, and their rise and fall."""

import json

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from rdkit.Chem import Draw

from skewlearn.graphs.patterns import Pattern
from skewstream.analysis.style import styled
from skewstream.streams.fragments import as_fragment

TOWARDS_POSITIVE, TOWARDS_NEGATIVE = "#B2182B", "#2166AC"
CLOSED = (1.0, 0.87, 0.55)


def strongest_subgraphs(subgraphs: pd.DataFrame, count: int = 8) -> pd.DataFrame:
    """Takes one run's rows of `load_subgraphs`. A weight above 0 speaks for the positive class.

    Supports are the shares of each class that hold the subgraph, in the chunks where it was among
    the strongest.
    """
    weights = _weights(subgraphs)
    table = subgraphs.groupby("subgraph").agg(
        smarts=("smarts", "first"),
        pattern=("pattern", "first"),
        positive_support=("positive_support", "mean"),
        negative_support=("negative_support", "mean"),
    )
    table.insert(2, "weight", weights.mean())
    return table.loc[weights.abs().mean().nlargest(count).index]


@styled
def subgraph_figure(subgraphs: pd.DataFrame, title: str, count: int = 8) -> Figure:
    strongest, weights = strongest_subgraphs(subgraphs, count), _weights(subgraphs)
    rows, reach = -(-len(strongest) // 4), 1.1 * weights[strongest.index].abs().max(axis=None)
    figure = Figure(figsize=(10.5, 2.9 * rows + 0.4), layout="constrained")
    if any(Pattern(*json.loads(pattern)).closed for pattern in strongest["pattern"]):
        title += ". Vertices in yellow have no other neighbours"
    figure.suptitle(title + "\n", fontsize=10)
    grid = figure.add_gridspec(2 * rows, 4, height_ratios=[1.5, 1] * rows, hspace=0.08)
    for place, (key, found) in enumerate(strongest.iterrows()):
        row, column = divmod(place, 4)
        picture, history = (figure.add_subplot(grid[2 * row + half, column]) for half in (0, 1))
        _draw_pattern(picture, Pattern(*json.loads(found["pattern"])))
        positive, negative = found["positive_support"], found["negative_support"]
        shares = f"in {positive:.0%} of positives, {negative:.0%} of negatives"
        picture.set_title(f"{place + 1}. Weight {found['weight']:+.3f}\n{shares}", fontsize=8.5)
        colour = TOWARDS_POSITIVE if found["weight"] > 0 else TOWARDS_NEGATIVE
        history.plot(weights.index, weights[key], color=colour, marker=".")
        history.axhline(0, color="#777777", linewidth=0.8)
        history.set(ylim=(-reach, reach), xlabel="Example", ylabel="Weight" * (column == 0))
        history.xaxis.set_major_locator(MaxNLocator(3))
        history.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return figure


def _weights(subgraphs: pd.DataFrame) -> pd.DataFrame:
    return subgraphs.pivot(index="example", columns="subgraph", values="weight").fillna(0)


def _draw_pattern(ax: Axes, pattern: Pattern) -> None:
    ax.set_axis_off()
    if (fragment := as_fragment(pattern)) is not None:
        options = Draw.MolDrawOptions()
        options.fixedBondLength, options.bondLineWidth, options.minFontSize = 120, 4, 44
        options.maxFontSize = 54
        options.useBWAtomPalette()
        shading = {"highlightAtoms": list(range(pattern.closed)), "highlightColor": CLOSED}
        options.continuousHighlight, options.circleAtoms = False, True
        ax.imshow(Draw.MolToImage(fragment, (600, 340), kekulize=False, options=options, **shading))
        return
    graph = pattern.to_networkx()
    places = nx.kamada_kawai_layout(graph) if graph.edges else {0: (0, 0)}
    box = {"boxstyle": "round", "facecolor": "#e6f0f7", "edgecolor": "none"}
    nx.draw_networkx_edges(graph, places, ax=ax, edge_color="#777777")
    for vertex, label in enumerate(pattern.vertices):
        shade = box | {"facecolor": CLOSED} if vertex < pattern.closed else box
        x, y = places[vertex]
        ax.text(x, y, label, fontsize=9, bbox=shade, ha="center", va="center")
    for one, other, label in pattern.edges:
        middle = [(a + b) / 2 for a, b in zip(places[one], places[other], strict=True)]
        ax.annotate(label, (middle[0], middle[1]), fontsize=6.5, color="#555555", ha="center")
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.3, 1.3))
