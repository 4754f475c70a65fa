"""What a `_target_` is, and which keys it takes."""

import inspect
import pickle
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from hydra.utils import get_object

from skewstream.build import OWN_PACKAGES, this_build
from skewstream.disk_cache import cached_bytes
from skewstream.errors import InputError
from skewstream.fingerprints import fingerprint

Settings = dict[str, Any]

# Any stream takes these. Where its `_target_` has an argument of the same name, that one is meant.
ARRANGEMENTS = dict.fromkeys(["shuffle", "positive_rate", "length", "period"])
ADAPTATIONS = ("featuriser", "featuriser_size", "refit_window")  # likewise, for learners
SEED_ARGUMENTS = ("seed", "random_state")
NO_DEFAULT = "???"


class Traits(NamedTuple):
    parameters: Settings  # with their defaults; `_args_` stands for *args and `**` for **kwargs
    takes: tuple[str, ...]  # kinds of stream, if it is a skewlearn learner
    is_like_river: bool
    is_generator: bool


@cache
def target(name: str) -> Callable[..., Any]:
    try:
        found: Callable[..., Any] = get_object(name)
    except (ImportError, ValueError) as fault:
        raise InputError(f"cannot import {name}: {fault.__cause__ or fault}") from fault
    if not callable(found):
        raise InputError(f"_target_ must name a class or a function, and {name} is neither")
    return found


@cache
def traits(name: str) -> Traits:
    """Those of a built-in target are kept on disk, so a mistyped key waits for no import."""
    if name.partition(".")[0] not in OWN_PACKAGES:
        return _inspected(name)
    kept = cached_bytes(
        "traits", fingerprint(name, this_build()), lambda: pickle.dumps(_inspected(name))
    )
    found: Traits = pickle.loads(kept)
    return found


def parameters(name: str) -> Settings:
    return traits(name).parameters


def modules_of(settings: Any) -> list[str]:
    """The module of each `_target_` in the settings, however deep."""
    if isinstance(settings, list):
        return [name for item in settings for name in modules_of(item)]
    if not isinstance(settings, dict):
        return []
    own = [target(settings["_target_"]).__module__] if "_target_" in settings else []
    return own + modules_of(list(settings.values()))


def _inspected(name: str) -> Traits:
    found, defaults = target(name), Settings()
    for key, parameter in inspect.signature(found).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            defaults["_args_" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = ()
        else:
            defaults[key] = (
                NO_DEFAULT if parameter.default is parameter.empty else parameter.default
            )
    kind = hasattr(found, "learn_one"), inspect.isgeneratorfunction(found)
    return Traits(defaults, getattr(found, "takes", ()), *kind)
