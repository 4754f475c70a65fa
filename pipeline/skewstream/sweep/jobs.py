"""From Hydra overrides to one plain config for each job of a sweep.

Hydra composes once for each choice of config groups. Values are then set on copies, which is
about a hundred times faster than composing every job.
"""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from skewlearn.settings import require, require_choice, require_count, require_flag, require_number
from skewstream.errors import InputError, blaming, choices_hint
from skewstream.streams.generators.scenarios import scenario_sets
from skewstream.sweep.catalogue import GROUPS, PACKAGE, options, own_folders, own_settings

MAX_JOBS = 1_000_000
NOISE_KINDS = ("balanced", "uniform", "features")
KEYS = (
    "noise",
    "noise_kind",
    "chunk_size",
    "ensemble_size",
    "window_size",
    "warmup",
    "label_delay",
    "seed",
    "out",
    "data_dir",
    "report",
    "run_timeout",
    "fail_fast",
    "save_model",
)

Config = dict[str, Any]
Grid = dict[str, list[Any]]


@dataclass(frozen=True)
class Job:
    config: Config
    choices: Mapping[str, str | None]  # the option taken from each group
    files: Mapping[str, Config]  # what the learner's and the stream's own files set
    typed: frozenset[str]  # the keys on the command line
    swept: frozenset[str]  # the keys that have several values


def expand(overrides: Sequence[str], config_dirs: Sequence[Path] = ()) -> list[Job]:
    """Every job that the overrides and their experiment call for."""
    faults = HydraException, OmegaConfBaseException, YAMLError
    with blaming("", *faults), initialize_config_module(PACKAGE, version_base="1.3"):
        composer = _Composer(own_folders(config_dirs))
        given = composer.grid(overrides)
        jobs: list[Job] = []
        for experiment in given.pop("experiment", [None]):
            for declared in composer.declared_grids(experiment):
                jobs += composer.jobs(
                    {"experiment": [experiment]} | declared | given, frozenset(given)
                )
    for key in ("out", "cluster", "fail_fast"):
        if any(job.config[key] != jobs[0].config[key] for job in jobs):
            raise InputError(f"{key} cannot be swept: a sweep has one {key}")
    return jobs


class _Composer:
    def __init__(self, config_dirs: Sequence[Path]) -> None:
        self._config_dirs = config_dirs
        self._options = {group: options(group, config_dirs) for group in GROUPS}
        places = ",".join(repr(f"file://{folder.absolute().as_posix()}") for folder in config_dirs)
        self._search_path = [f"hydra.searchpath=[{places}]"]
        self._composed: dict[tuple[tuple[str, str], ...], tuple[Config, Config]] = {}

    def grid(self, overrides: Sequence[str]) -> Grid:
        grid = {}
        for text in overrides:
            override = _parse(text)
            key = override.key_or_group
            group, _, setting = key.partition(".")
            if key not in (*KEYS, *GROUPS) and not (setting and group in GROUPS):
                raise InputError(f"unknown key {key}. {choices_hint(key, [*GROUPS, *KEYS])}")
            grid[key] = self._values(override)
            if not grid[key]:
                raise InputError(f"{text} gives no values")
        return grid

    def declared_grids(self, experiment: str | None) -> list[Grid]:
        """An experiment's `hydra.sweeper.params`, crossed with each of its `grids`."""
        if experiment is None:
            return [{}]
        config, hydra = self._compose({"experiment": experiment})
        shared = hydra["params"] or {}
        return [
            self.grid([f"{key}={values}" for key, values in (shared | grid).items()])
            for grid in config["grids"] or [{}]
        ]

    def jobs(self, grid: Grid, typed: frozenset[str]) -> Iterator[Job]:
        if (count := math.prod(map(len, grid.values()))) > MAX_JOBS:
            raise InputError(f"the sweep has {count:,} runs, and the limit is {MAX_JOBS:,}")
        swept = frozenset(key for key, values in grid.items() if len(values) > 1)
        for values in product(*grid.values()):
            settings = dict(zip(grid, values, strict=True))
            base, hydra = self._compose({group: settings.pop(group, None) for group in GROUPS})
            config = copy.deepcopy(base)
            del config["grids"]
            for key, value in settings.items():
                _assign(config, key, value)
            if "${" in repr(config):
                config = _plain(OmegaConf.create(config), resolve=True)
            _check(config)
            yield Job(config, hydra["choices"], hydra["files"], typed, swept)

    def _values(self, override: Override) -> list[Any]:
        key = override.key_or_group
        if override.is_delete():
            return [None]
        if override.is_interval_sweep():
            raise InputError(f"{key}: list the values or use range(), since interval() has no end")
        value, known = override.value(), list(self._options.get(key, ()))
        if isinstance(value, Glob):
            return value.filter(known)
        names = list(override.sweep_iterator()) if override.is_sweep_override() else [value]
        names = [name.text if isinstance(name, QuotedString) else name for name in names]
        if key == "stream.scenario":
            sets = scenario_sets()
            return [name for given in names for name in sets.get(str(given), [given])]
        if key not in GROUPS:
            return names
        for name in names:
            if name not in known and not (key == "experiment" and name is None):
                raise InputError(f"unknown {key} {name}. {choices_hint(name, known)}")
        return names

    def _compose(self, choices: Mapping[str, str | None]) -> tuple[Config, Config]:
        chosen = tuple((group, name) for group, name in choices.items() if name)
        if chosen not in self._composed:
            overrides = [f"{group}={name}" for group, name in chosen] + self._search_path
            composed = compose("config", overrides, return_hydra_config=True)
            config = _plain(composed)
            hydra = config.pop("hydra")
            for key in config.keys() - {*KEYS, *GROUPS, "grids"}:
                raise InputError(f"unknown key {key} in a config file. {choices_hint(key, KEYS)}")
            facts = {
                "params": hydra["sweeper"].get("params"),
                "choices": hydra["runtime"]["choices"],
            }
            facts["files"] = {
                group: own_settings(group, facts["choices"][group], self._config_dirs)
                for group in ("learner", "stream")
            }
            self._composed[chosen] = config, facts
        return self._composed[chosen]


def _parse(text: str) -> Override:
    try:
        return OverridesParser.create().parse_override(text)
    except HydraException:
        raise InputError(
            f"cannot read {text!r}. Write KEY=VALUE, and quote a value that has unusual "
            """characters, as in "stream.path='my data (2).csv'\""""
        ) from None


def _plain(config: Any, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve)


def _assign(config: Config, key: str, value: Any) -> None:
    *parents, name = key.split(".")
    for parent in parents:
        config = config.setdefault(parent, {})
        if not isinstance(config, dict):
            raise InputError(f"unknown key {key}: {parent} has no settings of its own")
    config[name] = value


def _check(config: Config) -> None:
    require_number("noise, a share such as 0.15,", config["noise"], high=1)
    for key in ("report", "fail_fast", "save_model"):
        require_flag(key, config[key])
    if config["run_timeout"] is not None:
        require_number("run_timeout, in seconds,", config["run_timeout"], low=0.001, high=10**8)
    if config["noise_kind"] is not None:
        require_choice("noise_kind", config["noise_kind"], NOISE_KINDS)
    lowest = {"chunk_size": 1, "ensemble_size": 1, "window_size": 1, "warmup": 0, "seed": 0}
    if config["label_delay"] != "chunk":
        lowest["label_delay"] = 0
    for key, low in lowest.items():
        if isinstance(config[key], float) and config[key].is_integer():
            config[key] = int(config[key])
        if config[key] is not None or key in ("seed", "label_delay"):
            require_count(key, config[key], low)
            require(key, config[key], config[key] < 2**53, "below 2**53")
