"""A results folder.

Each finished run is first written to a journal, a file to a run, which makes it durable at once.
Under a lock, the journal is then merged into the tables. Merging twice changes nothing, so a crash
at any point loses no run and doubles none.
"""

import json
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock

from skewstream.errors import InputError, SweepStopped, blaming
from skewstream.fingerprints import fingerprint
from skewstream.store.atomic import replacing
from skewstream.store.runs_table import Row, merge_rows, runs_table
from skewstream.store.schema import DETAILS, FORMAT, FORMAT_KEY, IDENTITY, RUNS, TEXT

Folder = str | os.PathLike[str]

PLANNED = ("run_id", "slot", "stream_id", "learner_id", "noise", "chunk_size", "seed")
MERGE_SECONDS = 60  # between updates of the tables, at least
MERGE_TIME_SHARE = 0.02  # of a sweep, at most


def load_runs(out: Folder) -> pd.DataFrame:
    """A row for each run, with any that an interrupted sweep left in the journal."""
    return Results(out).load("runs")


def load_windows(out: Folder) -> pd.DataFrame:
    """A row for each run and window."""
    return Results(out).load("windows")


def load_events(out: Folder) -> pd.DataFrame:
    """A row for each thing that a learner reported."""
    return Results(out).load("events")


def load_subgraphs(out: Folder) -> pd.DataFrame:
    """A row for each of a graph learner's strongest subgraphs after each chunk."""
    return Results(out).load("subgraphs")


class Results:
    def __init__(self, out: Folder) -> None:
        self.folder = Path(out).expanduser()
        self._journal = self.folder / ".journal"
        self._next_merge = time.monotonic() + MERGE_SECONDS

    def expect(self, rows: Iterable[Row]) -> None:
        """Make the folder, and note which runs a sweep asks for."""
        planned = [{key: row[key] for key in PLANNED} for row in rows]
        with blaming(f"cannot write results to {self.folder}", OSError):
            self._journal.mkdir(parents=True, exist_ok=True)
            with replacing(self._journal / f"{fingerprint(planned)}.plan") as file:
                file.write(json.dumps(planned).encode())

    def missing(self) -> list[Row]:
        """The runs that a sweep asked for and that never ended."""
        known = {row["run_id"] for row in self.rows()}
        plans = sorted(self._journal.glob("*.plan"), key=lambda file: file.stat().st_mtime_ns)
        latest = {row["slot"]: row for file in plans for row in json.loads(file.read_bytes())}
        return [row for row in latest.values() if row["run_id"] not in known]

    def add(self, row: Row, tables: Mapping[str, Mapping[str, Any]]) -> None:
        entry = {"run": row | {"finished": time.time_ns() // 1000}, **tables}
        path = self._journal / f"{row['run_id']}.{uuid.uuid4().hex[:8]}.json"
        with self._writing(), replacing(path) as file:
            file.write(json.dumps(entry, default=lambda array: array.tolist()).encode())

    def model_path(self, run_id: str) -> Path:
        return self.folder / "models" / f"{run_id}.model"

    def add_model(self, run_id: str, content: bytes) -> None:
        with self._writing():
            self.model_path(run_id).parent.mkdir(exist_ok=True)
            with replacing(self.model_path(run_id)) as file:
                file.write(content)

    def rows(self) -> list[Row]:
        """Every run's row, whether it is in the table or the journal."""
        entries = self._entries()  # first, since a merge moves entries into the table
        return merge_rows(self._stored_rows(), [entry["run"] for entry in entries.values()], {})[0]

    def load(self, name: str) -> pd.DataFrame:
        entries = list(self._entries().values())
        if not entries:
            if (table := self._read(name)) is not None:
                return table.to_pandas()
            if not (self.folder / "runs.parquet").exists():
                raise InputError(f"{self.folder} holds no results")
        rows, _ = merge_rows(self._stored_rows(), [entry["run"] for entry in entries], {})
        runs = runs_table(rows)
        return (
            runs if name == "runs" else _rows_of(runs, self._details(name, entries))
        ).to_pandas()

    def merge(self, planned: Mapping[str, str]) -> None:
        """Move the journal into the tables. See `merge_rows` for `planned`."""
        with self._writing(), FileLock(self._journal / ".lock"):
            entries, stored = self._entries(), self._stored_rows()
            rows, replaced = merge_rows(
                stored, [entry["run"] for entry in entries.values()], planned
            )
            if rows == stored and not entries:
                return
            details = {name: self._details(name, list(entries.values())) for name in DETAILS}
            if replaced:
                ids = "".join(sorted(row["run_id"] for row in replaced))
                aside = self.folder / "replaced" / uuid.uuid5(uuid.NAMESPACE_OID, ids).hex[:12]
                if not (aside / "runs.parquet").exists():  # a merge that crashed has written it
                    _write(aside, runs_table(replaced), details)
            _write(self.folder, runs_table(rows), details)
            for file in entries:
                file.unlink()
            for leftover in self.folder.glob(".*.parquet.*.tmp"):
                leftover.unlink()

    def merge_if_due(self) -> None:
        if (start := time.monotonic()) > self._next_merge:
            self.merge({})
            spent = time.monotonic() - start
            self._next_merge = start + max(MERGE_SECONDS, spent / MERGE_TIME_SHARE)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            raise SweepStopped(
                f"cannot write to {self.folder}: {fault.strerror or fault}"
            ) from fault

    def _entries(self) -> dict[Path, dict[str, Any]]:
        entries = {}
        for file in self._journal.glob("[!.]*.json"):
            try:
                entries[file] = json.loads(file.read_bytes())
            except FileNotFoundError:  # another sweep has just merged it
                continue
        return entries

    def _stored_rows(self) -> list[Row]:
        table = self._read("runs")
        if table is None:
            return []
        table = table.select([name for name in RUNS if name in table.column_names])
        place = table.column_names.index("finished")
        return list(
            table.set_column(place, "finished", table["finished"].cast(pa.int64())).to_pylist()
        )

    def _details(self, name: str, entries: list[dict[str, Any]]) -> pa.Table:
        """A table's stored rows, and the journal's for runs that it lacks."""
        schema = pa.schema({"run_id": TEXT} | DETAILS[name])
        stored = self._read(name)
        stored = (
            schema.empty_table() if stored is None else stored.select(schema.names).cast(schema)
        )
        known = set(stored["run_id"].unique().to_pylist())
        columns: dict[str, list[Any]] = {column: [] for column in schema.names}
        for entry in sorted(entries, key=lambda entry: entry["run"]["finished"]):
            if entry.get(name) and (run_id := entry["run"]["run_id"]) not in known:
                known.add(run_id)
                for column, values in entry[name].items():
                    columns[column] += values
                columns["run_id"] += [run_id] * len(values)
        new = [pa.array(columns[field.name], field.type, from_pandas=True) for field in schema]
        return pa.concat_tables([stored, pa.table(new, schema=schema)])

    def _read(self, name: str) -> pa.Table | None:
        path = self.folder / f"{name}.parquet"
        if not path.exists():
            return None
        with blaming(f"cannot read {path}", OSError), pq.ParquetFile(path) as file:
            table = file.read()
        version = (table.schema.metadata or {}).get(FORMAT_KEY)
        if version is None:
            raise InputError(f"{path} was not written by skewstream; choose another `out`")
        if int(version) > FORMAT:
            raise InputError(f"{path} has format {int(version)}; upgrade skewstream to use it")
        return table


def _rows_of(runs: pa.Table, details: pa.Table) -> pa.Table:
    """The rows that belong to these runs, in their order and under their identifying columns."""
    place = pc.index_in(details["run_id"], runs["run_id"].combine_chunks())
    order = pc.sort_indices(place)[: len(place) - place.null_count]
    identity = runs.select(list(IDENTITY)).take(place.take(order))
    own = details.drop_columns("run_id").take(order)
    return pa.table(identity.columns + own.columns, identity.column_names + own.column_names)


def _write(folder: Path, runs: pa.Table, details: Mapping[str, pa.Table]) -> None:
    """Runs go last, so that a run in that table always has its rows in the others."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*details, "runs"):
        table = runs if name == "runs" else _rows_of(runs, details[name])
        with replacing(folder / f"{name}.parquet") as file:
            pq.write_table(table.replace_schema_metadata({FORMAT_KEY: str(FORMAT)}), file)
