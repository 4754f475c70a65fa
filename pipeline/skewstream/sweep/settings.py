"""Settles a job's learner and stream settings, and gives each a readable name.

The keys of a learner or stream are the arguments of its `_target_`, which also hold the defaults.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skewlearn.folders import cache_folder
from skewstream.errors import InputError, choices_hint
from skewstream.fingerprints import whole_numbers
from skewstream.streams.files import locate
from skewstream.sweep.jobs import Job
from skewstream.sweep.targets import (
    ADAPTATIONS,
    ARRANGEMENTS,
    NO_DEFAULT,
    SEED_ARGUMENTS,
    Settings,
    modules_of,
    parameters,
    traits,
)

ENSEMBLE_SIZE = "n_estimators"
FILE_READER = "skewstream.read_stream"
RESERVED = {"learner": ("_target_",), "stream": ("_target_", "suggests")}


class Settled(NamedTuple):
    settings: Settings  # every key that has a plain value, with `_target_`
    changed: Settings  # those that differ from their defaults


def require_sound(jobs: Sequence[Job]) -> None:
    """The checks that need no learner imported and no data read."""
    # Jobs that differ only in values have the same keys.
    kinds = {_keys_of(job): job for job in jobs}.values()
    _require_known_keys(kinds)
    cluster = jobs[0].config["cluster"]
    known = parameters(cluster["_target_"])
    for key in cluster.keys() - {*known, "_target_"}:
        raise InputError(f"unknown key cluster.{key}. {choices_hint(key, known)}")
    for key, value in (known | cluster).items():
        if value == NO_DEFAULT:
            raise InputError(f"cluster={jobs[0].choices['cluster']} needs cluster.{key}")
    for job in kinds:
        stream = settle_stream(job).settings
        for path in paths_of(stream) if stream["_target_"] == FILE_READER else ():
            locate(Path(path))


def _keys_of(job: Job) -> str:
    parts = [job.config[group] for group in RESERVED]
    return repr([*job.choices.values(), *((part.get("_target_"), *part) for part in parts)])


def _require_known_keys(jobs: Iterable[Job]) -> None:
    """A key may be for only some of a sweep's learners or streams, but must be for one."""
    for group, reserved in RESERVED.items():
        given, known = dict[str, None](), dict[str, Any]()
        for job in jobs:
            # An experiment's keys may be for choices that the command line has replaced.
            own = {
                *job.files[group],
                *(key.split(".")[1] for key in job.typed if key.startswith(f"{group}.")),
            }
            given |= {
                key: None for key in job.config[group] if group not in job.typed or key in own
            }
            known |= _defaults(group, job)
        for key in given:
            if key in SEED_ARGUMENTS:
                raise InputError(f"{group}.{key} cannot be set: `seed` fixes it")
            if key not in known and key not in reserved:
                raise InputError(f"unknown key {group}.{key}. {choices_hint(key, known)}")


def settle_learner(job: Job, featurised: bool = True) -> Settled:
    defaults, given = _defaults("learner", job), dict(job.config["learner"])
    for key in () if featurised else ("featuriser", "featuriser_size"):
        if key not in parameters(given["_target_"]):
            given.pop(key, None)
    suggested = job.config["stream"].get("suggests") or {}
    defaults |= {key: value for key, value in suggested.items() if key in defaults}
    if job.config["ensemble_size"] is not None:
        if given.get(ENSEMBLE_SIZE) != job.files["learner"].get(ENSEMBLE_SIZE):
            raise InputError(
                f"ensemble_size and learner.{ENSEMBLE_SIZE} are one setting; use the first"
            )
        given[ENSEMBLE_SIZE] = job.config["ensemble_size"]
    return _settle("learner", job, defaults, given)


def settle_stream(job: Job) -> Settled:
    settled = _settle("stream", job, _defaults("stream", job), job.config["stream"])
    if "path" in settled.settings:
        paths = [str(Path(str(path)).expanduser().resolve()) for path in paths_of(settled.settings)]
        settled.settings["path"] = paths[0] if len(paths) == 1 else paths
        if labels := settled.settings.get("labels"):
            settled.settings["labels"] = str(Path(str(labels)).expanduser().resolve())
    return settled


def paths_of(stream: Settings) -> list[Any]:
    path = stream.get("path", [])
    return path if isinstance(path, list) else [path]


def located(job: Job, stream: Settled) -> Settings:
    """The settings with `data_dir`, which says where the data is but not what it is."""
    folder = job.config["data_dir"] or cache_folder() / "data"
    if "data_dir" not in parameters(stream.settings["_target_"]):
        return stream.settings
    return stream.settings | {"data_dir": str(Path(str(folder)).expanduser().resolve())}


def learner_name(job: Job, learner: Settled) -> str:
    shown = {"ensemble_size" if k == ENSEMBLE_SIZE else k: v for k, v in learner.changed.items()}
    return _with_settings(option_name(job, "learner"), shown)


def option_name(job: Job, group: str) -> str:
    """The chosen file's name, unless its `_target_` has been replaced."""
    name = job.config[group]["_target_"]
    is_replaced = name != job.files[group].get("_target_", name)
    return name if is_replaced else str(job.choices[group])


def stream_name(job: Job, stream: Settled) -> str:
    shown, name = dict(stream.changed), option_name(job, "stream")
    if shown.pop("path", None) is not None:
        name = "+".join(Path(path).name for path in paths_of(stream.settings))
    name = str(shown.pop("scenario", name))
    return _with_settings(name, shown)


def _defaults(group: str, job: Job) -> Settings:
    if "_target_" not in job.config[group]:
        raise InputError(f"{group}/{job.choices[group]}.yaml names no _target_")
    name = job.config[group]["_target_"]
    defaults = (_adaptations(name) if group == "learner" else _arrangements(name)) | parameters(
        name
    )
    if "**" in defaults:
        defaults = dict.fromkeys(job.config[group].keys() - RESERVED[group], ()) | defaults
    hidden = (*SEED_ARGUMENTS, "data_dir", "**")
    return {key: value for key, value in defaults.items() if key not in hidden}


def _arrangements(name: str) -> Settings:
    return ARRANGEMENTS | ({"positive": None} if traits(name).is_generator else {})


def _adaptations(name: str) -> Settings:
    """Those that can apply. The default, (), keeps them out of the settings until given."""
    _, takes, is_like_river, _ = traits(name)
    keys = [key for key in ADAPTATIONS if key != "refit_window" or not (takes or is_like_river)]
    return {} if "graphs" in takes else dict.fromkeys(keys, ())


def _settle(group: str, job: Job, defaults: Settings, given: Mapping[str, Any]) -> Settled:
    settings, changed = {"_target_": given["_target_"]}, {}
    for key, default in defaults.items():
        value = given.get(key, default)
        if isinstance(value, str) and value == NO_DEFAULT:
            raise InputError(f"{group}={job.choices[group]} needs {group}.{key}")
        if key not in given and not isinstance(value, str | int | float | None):
            continue
        if value is None and key in ADAPTATIONS and default == ():
            continue
        # 5.0 may stand for 5, but as a support 1.0 is every graph and 1 is one.
        is_exact = (value == 1 and not isinstance(default, int)) or modules_of(value)
        settings[key] = value if is_exact else whole_numbers(value)
        usual = job.files[group].get(key, default)
        if settings[key] is not usual and settings[key] != usual:  # a default may be NaN
            changed[key] = settings[key]
    return Settled(settings, changed)


def _with_settings(name: str, settings: Mapping[str, Any]) -> str:
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in settings.items()}
    return f"{name}({', '.join(f'{k}={v}' for k, v in texts.items())})" if texts else name
