"""Learners and streams as recipes: plain settings from which any process can build the same one."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from hydra.utils import instantiate

import skewlearn
from skewlearn.base import StreamClassifier
from skewstream.errors import InputError, blaming
from skewstream.streams.arrangement import arrange
from skewstream.streams.formats.records import ReadOptions
from skewstream.streams.python_source import python_source
from skewstream.streams.reading import ReadingNote
from skewstream.streams.spooled import SpooledStream
from skewstream.streams.stream import Stream
from skewstream.sweep.targets import (
    ADAPTATIONS,
    ARRANGEMENTS,
    SEED_ARGUMENTS,
    Settings,
    modules_of,
    parameters,
    target,
    traits,
)


@dataclass(frozen=True)
class Recipe:
    settings_json: str  # text, so that a recipe is hashable and cheap to send
    seed: int
    content: str = ""  # of a stream, once it is known

    @classmethod
    def of(cls, settings: Mapping[str, Any], seed: int) -> "Recipe":
        return cls(json.dumps(settings, sort_keys=True), seed)

    @property
    def settings(self) -> Settings:
        settings: Settings = json.loads(self.settings_json)
        return settings


def build_learner(recipe: Recipe) -> StreamClassifier:
    settings = recipe.settings
    own = parameters(settings["_target_"])
    asked = {key: settings.pop(key) for key in ADAPTATIONS if key in settings and key not in own}
    learner: StreamClassifier = _build(settings, recipe.seed)
    window = asked.pop("refit_window", None)
    if not isinstance(learner, StreamClassifier):  # the adapters are imported only if needed
        learner = skewlearn.as_learner(learner, window, recipe.seed)
    if "featuriser" in asked and "graphs" not in learner.takes:
        learner = skewlearn.Featurised(learner, **asked)
    return learner


@lru_cache(maxsize=4)
def open_stream(recipe: Recipe) -> Stream:
    settings = recipe.settings
    own = parameters(settings["_target_"])
    asked = {key: settings.pop(key, None) for key in ARRANGEMENTS if key not in own}
    seed = recipe.seed if any(key in own for key in SEED_ARGUMENTS) else 0
    is_only_cut = not asked.get("shuffle") and asked.get("positive_rate") is None
    needed = (
        asked.get("length") if is_only_cut and traits(settings["_target_"]).is_generator else None
    )
    with blaming("stream"):
        stream = _source(replace(Recipe.of(settings, seed), content=recipe.content), needed)
        return arrange(stream, **asked, seed=recipe.seed)


def forget_streams() -> None:
    """A file may have changed since an earlier sweep of this process opened it."""
    open_stream.cache_clear()
    _source.cache_clear()


@lru_cache(maxsize=4)
def _source(recipe: Recipe, length: int | None) -> Stream:
    settings = recipe.settings
    name = settings["_target_"]
    if traits(name).is_generator:
        positive = None if "positive" in parameters(name) else settings.pop("positive", None)
        source = python_source(partial(_build, settings, recipe.seed), name, length, recipe.content)
        stream = SpooledStream(source, ReadOptions(), positive).usable_part()
        stream.info = replace(stream.info, source=f"{recipe.settings} {recipe.seed} {length}")
        return stream
    with warnings.catch_warnings(action="ignore", category=ReadingNote):  # the sweep prints notes
        made = _build(settings, recipe.seed)
    if not isinstance(made, Stream):
        raise InputError(
            f"{name} must yield its examples or return a Stream, not a {type(made).__name__}"
        )
    return made


def _build(settings: Settings, seed: int) -> Any:
    arguments = _seeded(settings, seed)
    name = arguments.pop("_target_")
    nested = {key: value for key, value in arguments.items() if modules_of(value)}
    arguments |= instantiate(nested, _convert_="all") if nested else {}
    return target(name)(*arguments.pop("_args_", ()), **arguments)


def _seeded(settings: Any, seed: int) -> Any:
    """A copy in which every target that takes a seed has one."""
    if isinstance(settings, list):
        return [_seeded(item, seed + 1 + place) for place, item in enumerate(settings)]
    if not isinstance(settings, dict):
        return settings
    own = parameters(settings["_target_"]) if "_target_" in settings else ()
    seeds = {key: seed % 2**32 for key in SEED_ARGUMENTS if key in own}
    return seeds | {key: _seeded(value, seed + 1) for key, value in settings.items()}
