"""`skewstream predict`: a file's examples, scored by a saved model, a block at a time."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skewlearn.arrays import Bools
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.subtrees import owners
from skewstream.errors import InputError, blaming, some
from skewstream.models.files import load_model
from skewstream.models.model import Model
from skewstream.spreadsheets import safe_csv
from skewstream.store.atomic import replacing
from skewstream.store.results import Results
from skewstream.store.status import run_name
from skewstream.streams.file_source import data_files
from skewstream.streams.formats.records import (
    NO_LABEL,
    Block,
    ReadOptions,
    distinct_names,
    plain_name,
)
from skewstream.streams.formats.registry import read_blocks
from skewstream.streams.fragments import pattern_text


def write_scores(given: Path, path: Path, target: Path | None, trust: bool) -> None:
    source = _model_in(given)
    if target and target.resolve() in (path.resolve(), source.resolve()):
        raise InputError(f"{target} is being read; write the scores to another name")
    if target and target.suffix.lower() != ".csv":
        raise InputError(f"scores are written as CSV, so {target} must end in .csv")
    blocks = _scored_blocks(load_model(source, trust), path)
    texts = (safe_csv(block, header=not place) for place, block in enumerate(blocks))
    if target is None:
        sys.stdout.writelines(texts)
        return
    with blaming(f"cannot write {target}", OSError), replacing(target) as file:
        file.writelines(text.encode() for text in texts)


def _model_in(given: Path) -> Path:
    """The file itself, or the one model of a results folder."""
    if not given.is_dir():
        return given
    results = Results(given)
    saved = {results.model_path(row["run_id"]): row for row in results.rows()}
    saved = {path: row for path, row in saved.items() if path.exists()}
    if not saved:
        raise InputError(f"{given} holds no model; run the sweep again with save_model=true")
    if len(saved) > 1:
        listed = "".join(f"\n  {path}  {run_name(row)}" for path, row in list(saved.items())[:50])
        raise InputError(f"{given} holds {len(saved):,} models; name one:{listed}")
    return next(iter(saved))


def _scored_blocks(model: Model, path: Path) -> Iterator[pd.DataFrame]:
    """The file's columns that are not features, such as its ids, and then the scores."""
    names = tuple(name for name, _ in model.features)
    numbers = tuple(name for name, categories in model.features if categories is None)
    options = ReadOptions(NO_LABEL, keep=names, text=model.text, numbers=numbers)
    count, header = 0, None
    for block in read_blocks(data_files(path), options):
        for note in block.notes:
            print(note, file=sys.stderr)
        if block.size:
            if (block.graphs is None) != bool(names):
                takes, holds = ("table rows", "graphs") if names else ("graphs", "table rows")
                raise InputError(f"the model takes {takes}, but {path} holds {holds}")
            with blaming(str(path)):
                scored = _scored(model, block, count, path)
            count, header = count + block.size, scored.columns if header is None else header
            yield scored.reindex(columns=header)  # an SDF's records need not have the same fields
    if not count:
        raise InputError(f"{path} holds no examples")


def _scored(model: Model, block: Block, before: int, path: Path) -> pd.DataFrame:
    fields: dict[str, Any] = dict(zip(block.fields.column_names, block.fields.columns, strict=True))
    if block.graphs is None:
        X, unscored = model.as_learned(_features(model, fields, path)), np.zeros(block.size, bool)
        _tell_of_new_categories(model, X, path)
    else:
        X, unscored = block.graphs, _strangers(model, block.graphs, path)
    scores = np.where(unscored[:, None], np.nan, model.learner.predict_proba(X))
    columns = [
        (name, column.cast(pa.string()).to_pandas())
        for name, column in fields.items()
        if not pa.types.is_nested(column.type)
    ]
    if block.graphs is None:
        columns.insert(0, ("row", before + 1 + np.arange(block.size)))
    added = [
        ("predicted", np.where(unscored, "", model.classes_[scores.argmax(axis=1)].astype(str)))
    ]
    added += [(f"score_{name}", scores[:, code]) for code, name in enumerate(model.classes)]
    if block.graphs is not None:
        texts = [
            "; ".join(f"{pattern_text(pattern)} ({weight:+.3g})" for pattern, weight in found)
            for found in model.explain(X)
        ]
        added.append(("subgraphs", np.array(texts)))
    # The scores keep their names if the file has the same.
    names = distinct_names(name for name, _ in added + columns)
    names = names[len(added) :] + names[: len(added)]
    return pd.DataFrame(
        {name: values for name, (_, values) in zip(names, columns + added, strict=True)}
    )


def _features(model: Model, fields: dict[str, Any], path: Path) -> pd.DataFrame:
    """Takes the model's features out of `fields`."""
    spelling = {plain_name(name): name for name in fields}
    own = {
        name: name if name in fields else spelling.get(plain_name(name), "")
        for name, _ in model.features
    }
    if absent := [name for name in own if own[name] not in fields]:
        raise InputError(f"{path} lacks the model's features {some(absent)}")
    features = {}
    for name, categories in model.features:
        column = fields.pop(own[name])
        if categories is None:
            with blaming(f"{path}, column {name}", pa.ArrowException):
                features[name] = column.cast(pa.float64()).to_numpy()
        else:
            features[name] = column.cast(pa.string()).to_pandas()
    return pd.DataFrame(features)


def _tell_of_new_categories(model: Model, table: pd.DataFrame, path: Path) -> None:
    for name, known in model.features:
        if known is not None and (new := sorted(set(table[name].dropna().unique()) - set(known))):
            print(f"{path.name}, {name}: taken as missing, being new: {some(new)}", file=sys.stderr)


def _strangers(model: Model, graphs: GraphBatch, path: Path) -> Bools:
    """The graphs with no vertex label that the model knows, whose scores would mean nothing."""
    known = set(model.vertex_labels)
    is_known = np.array([not known or name in known for name in graphs.vertex_names], bool)
    strangers = np.bincount(owners(graphs), is_known[graphs.vertex_labels], len(graphs)) == 0
    if strangers.any():
        print(
            f"{path.name}: {strangers.sum():,} graphs get no score, since they have none of the "
            f"model's vertex labels: {some(model.vertex_labels, 5)}",
            file=sys.stderr,
        )
    return np.asarray(strangers)
