"""Builds the table of runs from their rows: which are current, and what they are called."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from skewstream.store.schema import FLAG, REAL, RUNS, TEXT, WHOLE

Row = dict[str, Any]
Paths = tuple[PurePath, ...]


def merge_rows(
    stored: Iterable[Row], new: Iterable[Row], planned: Mapping[str, str]
) -> tuple[list[Row], list[Row]]:
    """The rows to keep, and the finished runs that new code or data has replaced.

    `planned` has the present digest of the code and data that a sweep uses, by their keys.
    """
    by_slot = {row["slot"]: row for row in stored}
    ids = {row["run_id"]: row for row in by_slot.values()}
    replaced, present = [], dict[str, str]()
    for row in sorted(new, key=lambda row: row["finished"]):
        present |= {row["code_key"]: row["code_digest"], row["data_key"]: row["data_digest"]}
        if twin := ids.get(row["run_id"]):
            if twin["status"] == "ok":
                continue
            del by_slot[twin["slot"]]
        if old := by_slot.pop(row["slot"], None):
            del ids[old["run_id"]]
            replaced += [old] if old["status"] == "ok" else []
        by_slot[row["slot"]] = ids[row["run_id"]] = row
    present |= planned
    return [_with_staleness(row, present) for row in by_slot.values()], replaced


def _with_staleness(row: Row, present: Mapping[str, str]) -> Row:
    matches = [
        present[row[f"{part}_key"]] == row[f"{part}_digest"]
        for part in ("code", "data")
        if row[f"{part}_key"] in present
    ]
    unchecked_and_stale = len(matches) < 2 and bool(row.get("stale"))
    return row | {"stale": not all(matches) or unchecked_and_stale}


def runs_table(rows: list[Row]) -> pa.Table:
    """The fixed columns, then a typed one for each setting of any learner or stream."""
    configs = [json.loads(row["config"]) for row in rows]
    rows = _with_distinct_stream_ids(rows, configs)
    columns = {
        name: pa.array([row.get(name) for row in rows], kind, from_pandas=True)
        for name, kind in RUNS.items()
    }
    for group in ("learner", "stream"):
        for key in sorted({key for config in configs for key in config[group]} - {"_target_"}):
            columns[f"{group}.{key}"] = _typed([config[group].get(key) for config in configs])
    order = ["stream_id", "learner_id", "noise", "chunk_size", "seed", "run_id"]
    return pa.table(columns).sort_by([(name, "ascending") for name in order])


def _typed(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    for allowed, kind in (({bool}, FLAG), ({int}, WHOLE), ({int, float}, REAL)):
        if kinds and kinds <= allowed and all(abs(value or 0) < 2**53 for value in values):
            return pa.array(values, kind)
    return pa.array([v if v is None or isinstance(v, str) else json.dumps(v) for v in values], TEXT)


def _with_distinct_stream_ids(rows: list[Row], configs: list[Row]) -> list[Row]:
    """Different files of one name are told apart by as much of their paths as it takes."""
    sources: dict[tuple[str, ...], dict[Paths, str]] = defaultdict(dict)
    for row, config in zip(rows, configs, strict=True):
        sources[tuple(path.name for path in _paths(config))][_paths(config)] = row["data_digest"]
    prefixes: dict[Paths, str] = {}
    for digests in sources.values():
        depth = 1
        while len(set(digests.values())) > 1 and len({prefixes.get(p) for p in digests}) < len(
            digests
        ):
            prefixes |= {paths: _folders(paths, depth) for paths in digests}
            depth += 1
    return [
        row | {"stream_id": prefixes.get(_paths(config), "") + config["stream_id"]}
        for row, config in zip(rows, configs, strict=True)
    ]


def _paths(config: Row) -> Paths:
    path = config["stream"].get("path") or []
    return tuple(map(PurePath, [path] if isinstance(path, str) else path))


def _folders(paths: Paths, depth: int) -> str:
    return "+".join("/".join(path.parent.parts[-depth:]) for path in paths) + "/"
