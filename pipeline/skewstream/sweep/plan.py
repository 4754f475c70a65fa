"""From jobs to runs: checked against their data, named by what affects them, and without twins."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from hydra.errors import HydraException

from skewlearn.sources import source_digest
from skewstream.errors import InputError, blaming, some
from skewstream.evaluation.loop import Protocol
from skewstream.fingerprints import fingerprint
from skewstream.streams.noise import Noise
from skewstream.streams.operations import require_mixed_classes
from skewstream.streams.stream import StreamInfo
from skewstream.sweep import settings
from skewstream.sweep.components import (
    Recipe,
    build_learner,
    forget_streams,
    open_stream,
)
from skewstream.sweep.jobs import Job
from skewstream.sweep.targets import modules_of, traits

LIBRARIES = ("skewstream", "numpy", "numba", "scikit-learn", "ortools", "rdkit", "dask")
# Their release says what their code is, and is quicker to ask for.
OTHER_LIBRARIES = {"sklearn": "scikit-learn", "river": "river"}


@dataclass(frozen=True)
class Run:
    """All that a worker needs."""

    id: str
    stream: Recipe
    stream_fingerprint: str
    learner: Recipe
    preparation: Callable[[Any], Any] | None
    protocol: Protocol
    timeout: float | None
    keeps_model: bool


@dataclass(frozen=True)
class Plan:
    runs: list[Run]
    rows: dict[str, dict[str, Any]]  # what is known of each run before it starts, by its id
    streams: dict[str, StreamInfo]  # by name
    files: dict[str, str]  # the digest of each path that is read

    @property
    def modules(self) -> set[str]:
        """Those that the learners and streams come from."""
        recipes = {part.settings_json for run in self.runs for part in (run.learner, run.stream)}
        return {module for text in recipes for module in modules_of(json.loads(text))}


class Seeds(NamedTuple):
    stream: int
    noise: int
    learner: int


class _LearnerFacts(NamedTuple):
    takes: tuple[str, ...]
    by_chunk: bool
    max_classes: int
    preparations: dict[str, Callable[[Any], Any] | None]  # by kind of stream
    code_key: str
    code_digest: str
    exact_settings: str  # for another library's learner, to which 1 and 1.0 may differ


class _StreamFacts(NamedTuple):
    info: StreamInfo
    first_chunk: int


def make_plan(jobs: list[Job]) -> Plan:
    forget_streams()
    learner_facts, stream_facts = cache(_learner_facts), cache(_stream_facts)
    for job in jobs:  # a learner's mistakes are quick to find, and files may be slow to read
        learner_facts(Recipe.of(settings.settle_learner(job).settings, 0), job.choices["learner"])
    plan, impossible = Plan([], {}, {}, {}), dict[str, None]()
    for job in jobs:
        run, row, info, problem = _plan_run(job, learner_facts, stream_facts)
        plan.streams.setdefault(row["stream_id"], info)
        plan.files.update(info.files)
        if problem:
            impossible[f"{row['learner']} on {row['stream_id']} ({problem})"] = None
        elif plan.rows.setdefault(run.id, row) is row:
            plan.runs.append(run)
    if impossible:
        raise InputError(f"these pairs cannot run: {some(impossible)}")
    return plan


def present_digests(rows: Iterable[dict[str, Any]]) -> dict[str, str]:
    return {row[f"{part}_key"]: row[f"{part}_digest"] for row in rows for part in ("code", "data")}


def _plan_run(
    job: Job,
    learner_facts: Callable[..., _LearnerFacts],
    stream_facts: Callable[..., _StreamFacts],
) -> tuple[Run, dict[str, Any], StreamInfo, str | None]:
    seeds = child_seeds(job.config["seed"])
    stream = settings.settle_stream(job)
    stream_id, stream_recipe = (
        settings.stream_name(job, stream),
        Recipe.of(settings.located(job, stream), seeds.stream),
    )
    info, first_chunk = stream_facts(stream_recipe, stream_id)
    learner = settings.settle_learner(job, featurised=info.kind == "graphs")
    learner_name, stream_name = (settings.option_name(job, part) for part in ("learner", "stream"))
    facts = learner_facts(Recipe.of(learner.settings, 0), learner_name)
    protocol = _protocol(job, facts, info, first_chunk, stream_id)
    preparation, own_size = (
        facts.preparations.get(info.kind),
        None if info.own_cuts else info.chunk_size,
    )
    shared = {
        "noise": protocol.noise.share,
        "noise_kind": protocol.noise.kind if protocol.noise.share else None,
        "chunk_size": (protocol.chunk_size or own_size) if _by_chunk(job, facts) else None,
        "window_size": protocol.window_size or own_size,
        "warmup": protocol.warmup,
        "label_delay": str(protocol.label_delay),
        "seed": job.config["seed"],
    }
    names = {"learner_id": settings.learner_name(job, learner), "stream_id": stream_id}
    config = {"learner": learner.settings, "stream": stream.settings, **shared}
    method = [learner_name, learner.settings, facts.exact_settings, repr(preparation), shared]
    run_id = fingerprint(method, stream_name, info.fingerprint, facts.code_digest)
    row = (
        shared
        | names
        | {
            "run_id": run_id,
            "learner": learner_name,
            "stream": stream_name,
            "ensemble_size": learner.settings.get(settings.ENSEMBLE_SIZE),
            "classes": [str(name) for name in info.classes],
            "positive": str(info.classes[1]) if len(info.classes) == 2 else None,
            "drift_starts": [start for start, _ in info.drifts],
            "drift_ends": [end for _, end in info.drifts],
            "notes": "\n".join(info.notes) or None,
            "config": json.dumps(config | names),
            "versions": library_versions(),
            "slot": fingerprint(method, stream_name, stream.settings),
            "code_key": facts.code_key,
            "code_digest": facts.code_digest,
            "data_key": fingerprint(info.source),
            "data_digest": info.origin,
        }
    )
    learner_recipe = Recipe.of(learner.settings, seeds.learner)
    if traits(stream.settings["_target_"]).is_generator:
        stream_recipe = replace(stream_recipe, content=info.origin)
    extras = job.config["run_timeout"], job.config["save_model"]
    run = Run(
        run_id, stream_recipe, info.fingerprint, learner_recipe, preparation, protocol, *extras
    )
    return run, row, info, _mismatch(facts, info)


def _protocol(
    job: Job, learner: _LearnerFacts, info: StreamInfo, first_chunk: int, name: str
) -> Protocol:
    config = job.config
    # A learner that ignores a swept key is computed once, as if the key were not set.
    by_chunk = _by_chunk(job, learner)
    chunk_size = config["chunk_size"] if by_chunk or "chunk_size" not in job.swept else None
    warmup = config["warmup"] if config["warmup"] is not None else chunk_size or first_chunk
    if warmup >= info.length:
        raise InputError(
            f"{name} has {info.length:,} examples, which leaves none to score after a warm-up of "
            f"{warmup:,}; set a smaller {'chunk_size' if config['warmup'] is None else 'warmup'}"
        )
    delay = 0 if learner.by_chunk and config["label_delay"] == "chunk" else config["label_delay"]
    size = chunk_size if by_chunk else info.block_size
    return Protocol(size, config["window_size"], warmup, noise_of(job, info), delay)


def _by_chunk(job: Job, learner: _LearnerFacts) -> bool:
    return bool(learner.by_chunk or job.config["label_delay"] == "chunk")


def noise_of(job: Job, info: StreamInfo) -> Noise:
    share, classes = job.config["noise"], len(info.classes)
    kind = job.config["noise_kind"] or ("balanced" if classes == 2 else "uniform")
    if share and kind == "balanced" and classes != 2:
        raise InputError(f"noise_kind=balanced needs two classes, not {classes}; use uniform")
    if share and kind == "features" and info.kind == "graphs":
        raise InputError("noise_kind=features needs a table stream")
    return Noise(share, kind, child_seeds(job.config["seed"]).noise)


def _mismatch(learner: _LearnerFacts, info: StreamInfo) -> str | None:
    if info.kind not in learner.takes:
        hint = "; learner.featuriser=wl turns graphs into rows" * (info.kind == "graphs")
        return f"it takes only {learner.takes[0]} streams".replace("graphs", "graph") + hint
    if len(info.classes) > learner.max_classes:
        return (
            f"it takes {learner.max_classes} classes, not {len(info.classes)}: check stream.label, "
            "or set one class against the rest with stream.positive"
        )
    return None


def _learner_facts(recipe: Recipe, name: str) -> _LearnerFacts:
    with blaming(f"learner {name}", TypeError, HydraException):
        learner = build_learner(recipe)
        learner.check_settings()
    parts = [learner, getattr(learner, "learner", learner)]
    modules = sorted({*modules_of(recipe.settings), *(type(part).__module__ for part in parts)})
    is_foreign = any(module.partition(".")[0] in OTHER_LIBRARIES for module in modules)
    return _LearnerFacts(
        learner.takes,
        learner.learns_by == "chunk",
        learner.max_classes,
        {kind: learner.preparation(kind) for kind in learner.takes},
        ",".join(modules),
        fingerprint(list(map(_code_digest, modules)), _release()),
        recipe.settings_json if is_foreign else "",
    )


def _code_digest(module: str) -> str:
    package = module.partition(".")[0]
    return (
        version(OTHER_LIBRARIES[package]) if package in OTHER_LIBRARIES else source_digest(module)
    )


def _stream_facts(recipe: Recipe, name: str) -> _StreamFacts:
    stream = open_stream(recipe)
    if len(stream.info.classes) < 2:
        found = f"only the class {stream.info.classes[0]}" if stream.info.classes else "no labels"
        raise InputError(f"{name} has {found}; name the label's column or field with stream.label")
    if recipe.settings.get("shuffle") is not False and not stream.info.generated:
        require_mixed_classes(stream, name)
    return _StreamFacts(stream.info, int(stream.cuts()[1]))


@cache
def child_seeds(seed: int) -> Seeds:
    children = np.random.SeedSequence(seed).spawn(len(Seeds._fields))
    return Seeds(*(int(child.generate_state(1)[0]) for child in children))


@cache
def _release() -> str:
    return version("skewstream")


@cache
def library_versions() -> str:
    return json.dumps({library: version(library) for library in LIBRARIES})
