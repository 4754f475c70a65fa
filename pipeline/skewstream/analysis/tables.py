"""A table as cells of text, which HTML, CSV and LaTeX then each write safely."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from skewstream.spreadsheets import safe_csv

LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


class Cell(NamedTuple):
    text: str
    is_best: bool = False
    is_number: bool = True


@dataclass(frozen=True)
class Table:
    """`best` is `max` or `min` to mark each row's best value; `spread` follows each after ±."""

    values: pd.DataFrame
    spread: pd.DataFrame | None = None
    best: str | None = None

    @property
    def header(self) -> list[Cell]:
        names = [Cell(name or "", is_number=False) for name in self.values.index.names]
        return names + [Cell(str(column)) for column in self.values.columns]

    @property
    def rows(self) -> list[list[Cell]]:
        labels = self.values.index.to_frame().to_numpy()
        spreads = (self.values * float("nan") if self.spread is None else self.spread).to_numpy()
        tops = self.values.agg(self.best, axis=1) if self.best else [None] * len(labels)
        return [
            [Cell(str(label), is_number=False) for label in names]
            + [
                Cell(_number(value, spread), value == top)
                for value, spread in zip(values, deviations, strict=True)
            ]
            for names, values, deviations, top in zip(
                labels, self.values.itertuples(index=False), spreads, tops, strict=True
            )
        ]

    def to_csv(self) -> str:
        """With full precision, and each deviation in a column of its own."""
        table = (
            self.values if self.spread is None else self.values.join(self.spread.add_suffix(" sd"))
        )
        return safe_csv(table.reset_index())

    def to_latex(self) -> str:
        """A `tabular` that needs no package."""
        alignment = "".join("r" if cell.is_number else "l" for cell in self.header)
        header, *body = [" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows]]
        lines = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\hline",
            header,
            r"\hline",
            *body,
            r"\hline",
        ]
        return "\n".join([*lines, r"\end{tabular}", ""])


def _number(value: Any, spread: float) -> str:
    if pd.isna(value) or not isinstance(value, float):
        return "-" if pd.isna(value) else str(value)
    text = f"{value:.1e}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"
    return text if pd.isna(spread) else f"{text} ± {spread:.3f}"


def _latex(cell: Cell) -> str:
    text = re.sub(
        r"[\\~^<>|±&%$#_{}]", lambda mark: LATEX_WORDS.get(mark[0], "\\" + mark[0]), cell.text
    )
    # The braces keep a leading [ or * from being read as part of the line break before it.
    return rf"\textbf{{{text}}}" if cell.is_best else f"{{{text}}}" if text[:1] in "[*" else text
