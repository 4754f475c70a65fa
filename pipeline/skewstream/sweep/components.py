"""Learners and streams as recipes: plain settings from which any process can build the same one."""

import inspect
import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from hydra.utils import get_object, instantiate

from skewlearn.base import StreamClassifier
from skewstream.errors import InputError, blaming
from skewstream.streams.arrangement import arrange
from skewstream.streams.reading import ReadingNote
from skewstream.streams.stream import Stream

Settings = dict[str, Any]

# Any stream takes these. Where its `_target_` has an argument of the same name, that one is meant.
ARRANGEMENTS = dict.fromkeys(["shuffle", "positive_rate", "length", "period"])
SEED_ARGUMENTS = ("seed", "random_state")


@cache
def target(name: str) -> Callable[..., Any]:
    try:
        found: Callable[..., Any] = get_object(name)
    except ImportError as fault:
        raise InputError(f"cannot import {name}: {fault.__cause__ or fault}") from fault
    return found


@cache
def parameters(name: str) -> Settings:
    """A target's named arguments with their defaults. One without a default gets `???`."""
    return {
        key: "???" if parameter.default is parameter.empty else parameter.default
        for key, parameter in inspect.signature(target(name)).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


def modules_of(settings: Any) -> list[str]:
    """The module of each `_target_` in the settings, however deep."""
    if isinstance(settings, dict):
        own = [target(settings["_target_"]).__module__] if "_target_" in settings else []
        return own + modules_of(list(settings.values()))
    return (
        [name for item in settings for name in modules_of(item)] if type(settings) is list else []
    )


@dataclass(frozen=True)
class Recipe:
    settings_json: str  # text, so that a recipe is hashable and cheap to send
    seed: int

    @classmethod
    def of(cls, settings: Mapping[str, Any], seed: int) -> "Recipe":
        return cls(json.dumps(settings, sort_keys=True), seed)

    @property
    def settings(self) -> Settings:
        settings: Settings = json.loads(self.settings_json)
        return settings


def build_learner(recipe: Recipe) -> StreamClassifier:
    learner: StreamClassifier = _build(recipe.settings, recipe.seed)
    return learner


@lru_cache(maxsize=4)
def open_stream(recipe: Recipe) -> Stream:
    settings = recipe.settings
    own = parameters(settings["_target_"])
    asked = {key: settings.pop(key, None) for key in ARRANGEMENTS if key not in own}
    seeded = any(key in own for key in SEED_ARGUMENTS)
    with blaming("stream"):
        stream = _source(Recipe.of(settings, recipe.seed if seeded else 0))
        return arrange(stream, **asked, seed=recipe.seed)


def forget_streams() -> None:
    """A file may have changed since an earlier sweep of this process opened it."""
    open_stream.cache_clear()
    _source.cache_clear()


@lru_cache(maxsize=4)
def _source(recipe: Recipe) -> Stream:
    with warnings.catch_warnings(action="ignore", category=ReadingNote):  # the sweep prints notes
        stream: Stream = _build(recipe.settings, recipe.seed)
    return stream


def _build(settings: Settings, seed: int) -> Any:
    name = settings.pop("_target_")
    settings |= {key: seed for key in SEED_ARGUMENTS if key in parameters(name)}
    nested = {key: value for key, value in settings.items() if "_target_" in repr(value)}
    return target(name)(**settings | (instantiate(nested, _convert_="all") if nested else {}))
