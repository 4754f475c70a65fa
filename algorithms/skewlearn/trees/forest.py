"""Owns a forest's arrays, and enlarges them as trees grow and new classes and categories appear."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.lanes import WIDTH
from skewlearn.settings import require_number, require_share
from skewlearn.table import Lesson, TableEncoder
from skewlearn.trees.hoeffding import ROUTED_TOGETHER, Growth, Trees, plant_trees, run_trees
from skewlearn.trees.nodes import NODE, TREE, Pool
from skewlearn.trees.splits import Branches
from skewlearn.trees.statistics import Statistics, empty_statistics

FIRST_SPARE_SLOTS = 3  # enough that a tree grown on one chunk seldom has to be moved


class TreeSettings(NamedTuple):
    """MOA's defaults. `memory_mb` is for the statistics of the whole forest."""

    grace_period: float = 200
    delta: float = 1e-7
    tie_threshold: float = 0.05
    memory_mb: float = 256
    always_bayes: bool = False

    def check(self) -> None:
        require_number("grace_period", self.grace_period, low=1)
        require_share("delta", self.delta)
        require_number("tie_threshold", self.tie_threshold)
        require_number("memory_mb", self.memory_mb, high=10**6)


NAIVE_BAYES = TreeSettings(grace_period=np.inf, always_bayes=True)  # a root that never splits


class Forest:
    def __init__(
        self, size: int, settings: TreeSettings, table: TableEncoder, classes: int
    ) -> None:
        self.size, self._settings, self._table = size, settings, table
        stats = empty_statistics(0, classes, len(table.numeric), len(table.nominal), 1)
        nothing = np.zeros(1, np.int64)
        self._assemble(Pool(np.zeros(0, NODE), np.zeros(size, TREE), nothing, nothing), stats)
        self._make_room(size + FIRST_SPARE_SLOTS)
        plant_trees(self.trees)

    def run(self, lesson: Lesson, weights: Floats) -> Floats:
        """The sum of the trees' votes for each scored row."""
        votes = np.zeros((len(lesson.scored), len(self.trees.scores)))
        self.drive(run_trees, lesson, weights, votes)
        return votes

    def drive(self, loop: Callable[..., int], *arguments: Any) -> None:
        """Call a kernel until it is done, making room whenever it asks."""
        if len(self._table.owners) >= self.trees.stats.counts.shape[2]:
            stats = self.trees.stats
            added = len(self._table.owners) + 1 - stats.counts.shape[2]
            counts = np.pad(stats.counts, [(0, 0), (0, 0), (0, added)])
            self._assemble(self.trees.pool, stats._replace(counts=counts))
        start = 0
        while (start := loop(self.trees, *arguments, start)) >= 0:
            self._make_room(len(self.trees.branches.bounds))

    def add_classes(self, old_places: Ints, classes: int) -> None:
        old = self.trees.stats
        new = empty_statistics(
            len(old.leaves),
            classes,
            len(self._table.numeric),
            old.denominators.shape[2],
            old.counts.shape[2],
        )
        new.classes["log_prior"] = -np.inf
        for target, source in zip(new[1:], old[1:], strict=True):
            target[:, old_places] = source
        self._assemble(self.trees.pool, new._replace(leaves=old.leaves))

    @property
    def leaf_counts(self) -> Ints:
        return self.trees.pool.trees["slots"].copy()

    def _make_room(self, least: int) -> None:
        pool, stats = self.trees.pool, self.trees.stats
        slots, pairs = len(stats.leaves), len(pool.nodes) // 2
        if pool.free_slots[0] < 2 * least:
            added = 2 * least + max(
                min(slots // 2, self.size * self.trees.growth.max_slots - slots), 0
            )
            stats = Statistics(*(_longer(array, added) for array in stats))
            pool = pool._replace(
                free_slots=_with_free(pool.free_slots, np.arange(slots, slots + added))
            )
        if pool.free_pairs[0] < 2 * least:
            added = 2 * least + pairs
            free_pairs = _with_free(pool.free_pairs, 2 * np.arange(pairs, pairs + added))
            pool = pool._replace(nodes=_longer(pool.nodes, 2 * added), free_pairs=free_pairs)
        self._assemble(pool, stats)

    def _assemble(self, pool: Pool, stats: Statistics) -> None:
        settings, classes = self._settings, stats.classes.shape[1]
        slot_bytes = sum(array.itemsize * math.prod(array.shape[1:]) for array in stats)
        growth = Growth(
            float(settings.grace_period),
            float(settings.delta),
            float(settings.tie_threshold),
            int(settings.memory_mb * 1e6 / self.size / slot_bytes),
            settings.always_bayes,
        )
        owners = np.array(self._table.owners[: stats.counts.shape[2] - 1], np.int64)
        categories = np.argsort(owners, kind="stable")
        first = np.searchsorted(owners[categories], np.arange(len(self._table.nominal) + 1))
        widest = np.diff(first).max(initial=2) + 1
        branches = Branches(
            np.zeros((widest, classes)),
            np.zeros(widest),
            categories,
            first,
            *np.zeros((2, self._table.width + WIDTH)),
        )
        scratch = np.zeros(classes), np.zeros((2, ROUTED_TOGETHER), np.uint32)
        self.trees: Trees = Trees(pool, stats, growth, branches, *scratch)


def probabilities(votes: Floats) -> Floats:
    """Votes scaled to sum to 1. Where there are none, all classes are equal."""
    totals = votes @ np.ones(votes.shape[1])
    if not totals.all():
        votes, totals = (
            votes + (totals == 0)[:, None],
            np.where(totals == 0, votes.shape[1], totals),
        )
    return np.asarray(votes / totals[:, None])


def _longer(array: Array, added: int) -> Array:
    longer = np.zeros((len(array) + added, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _with_free(stack: Ints, items: Ints) -> Ints:
    """A stack that also holds `items`, and has room for all that may be given back."""
    height = stack[0]
    return np.concatenate(
        [[height + len(items)], stack[1 : height + 1], items[::-1], stack[height + 1 :]]
    )
