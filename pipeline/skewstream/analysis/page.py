"""Collects a report's parts, saves each beside the page, and writes the page."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from skewstream.analysis.style import styled
from skewstream.analysis.tables import Table

DOTS_PER_INCH = 130
MOST_ROWS = 500  # on the page; the CSV and LaTeX files have all


@dataclass
class Page:
    folder: Path
    sections: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    _section: str = ""

    def section(self, title: str) -> None:
        self._section = title

    def text(self, text: str, kind: str = "text") -> None:
        self._add(kind=kind, text=text)

    def table(self, name: str, caption: str, table: Table, folded: bool = False) -> None:
        path = self._path("tables", name)
        Path(f"{path}.csv").write_text(table.to_csv(), encoding="utf-8")
        Path(f"{path}.tex").write_text(table.to_latex(), encoding="utf-8")
        rows = table.rows
        if len(rows) > MOST_ROWS:
            caption += f" (the first {MOST_ROWS} of {len(rows):,} rows)"
        files = {"CSV": f"tables/{path.name}.csv", "LaTeX": f"tables/{path.name}.tex"}
        self._add(
            kind="table",
            caption=caption,
            header=table.header,
            rows=rows[:MOST_ROWS],
            files=files,
            folded=folded,
        )

    @styled
    def figure(self, name: str, caption: str, figure: Figure, folded: bool = False) -> None:
        path = self._path("figures", name)
        if engine := figure.get_layout_engine():  # or each saving would draw it once more for that
            figure.set_dpi(DOTS_PER_INCH)
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(f"{path}.png", dpi=DOTS_PER_INCH)
        figure.savefig(f"{path}.pdf", dpi=2 * DOTS_PER_INCH)
        image = base64.b64encode(Path(f"{path}.png").read_bytes()).decode()
        files = {"PDF": f"figures/{path.name}.pdf", "PNG": f"figures/{path.name}.png"}
        self._add(
            kind="figure",
            caption=caption,
            image=image,
            width=round(100 * figure.get_figwidth()),
            files=files,
            folded=folded,
        )

    def write(self, **fields: Any) -> None:
        templates = Environment(
            loader=PackageLoader("skewstream.analysis", "."), autoescape=True, trim_blocks=True
        )
        html = templates.get_template("page.html").render(sections=self.sections, **fields)
        (self.folder / "index.html").write_text(html, encoding="utf-8")

    def _add(self, **part: Any) -> None:
        self.sections.setdefault(self._section, []).append(part)

    def _path(self, kind: str, name: str) -> Path:
        """A safe file name that no other part has."""
        folder, stem = self.folder / kind, re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:100]
        folder.mkdir(exist_ok=True)
        while any(folder.glob(f"{stem}.*")):
            stem += "_"
        return folder / stem
