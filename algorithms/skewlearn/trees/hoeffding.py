"""The Hoeffding tree's test-then-train loop (Domingos and Hulten 2000), for a whole forest.

Trees do not depend on each other, so each goes through the block in turn and stays in the cache.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel, signed, subroutine, unsigned
from skewlearn.quick_math import exp
from skewlearn.table import Lesson
from skewlearn.trees.nodes import Pool, descend, descend_together, plant, release_slot, split
from skewlearn.trees.splits import Branches, fill_branches, hoeffding_bound, rank_features
from skewlearn.trees.statistics import Statistics, bayes_scores, majority_class, observe

ROUTED_TOGETHER = 64


class Growth(NamedTuple):
    grace_period: float
    delta: float
    tie_threshold: float
    max_slots: int  # for each tree
    always_bayes: bool  # otherwise a leaf uses naive Bayes only while that beats its majority class


class Trees(NamedTuple):
    pool: Pool
    stats: Statistics
    growth: Growth
    branches: Branches  # this and the next two are scratch space
    scores: Floats
    reached: Ints


@kernel
def plant_trees(trees: Trees) -> None:
    trees.scores[:] = 0.0
    for tree in range(len(trees.pool.trees)):
        trees.pool.trees[tree]["root"] = plant(trees.pool, trees.stats, tree, trees.scores)


@kernel
def run_trees(trees: Trees, lesson: Lesson, weights: Floats, votes: Floats, start: int) -> int:
    """Add each tree's votes, and teach it with weights[tree, row].

    Returns −1, or the `start` to go on from once the pool has been enlarged.
    """
    steps = count_steps(lesson)
    for tree in range(start // steps, len(trees.pool.trees)):
        root = trees.pool.trees[tree]["root"]
        for first in range(max(start - tree * steps, 0), steps, ROUTED_TOGETHER):
            last = min(first + ROUTED_TOGETHER, steps)
            descend_together(trees.pool, root, lesson.scored[first:last], trees.reached)
            for step in range(first, last):
                if needs_room(trees, 1):
                    return tree * steps + step
                above_leaf = trees.reached[0, unsigned(step - first)]  # it may have split since
                _step(trees, root, above_leaf, lesson, step, weights[tree], votes)
    return -1


@inlined
def count_steps(lesson: Lesson) -> int:
    return max(len(lesson.scored), len(lesson.taught))


@inlined
def _step(
    trees: Trees,
    root: int,
    above_leaf: int,
    lesson: Lesson,
    step: int,
    weights: Floats,
    votes: Floats,
) -> None:
    node = slot = best = unsigned(0)
    if step < len(lesson.scored):
        node, slot, best = consult(trees, above_leaf, lesson.scored[unsigned(step)])
        add_vote(trees, slot, best, votes[unsigned(step)], 1.0)
    row = unsigned(max(step - lesson.lag, 0))
    if 0 <= step - lesson.lag < len(lesson.labels) and weights[row] > 0:
        if trees.growth.always_bayes and not lesson.same_rows:  # no one asks how well it would do
            node = descend(trees.pool, unsigned(root), lesson.taught[row])
            slot = unsigned(trees.pool.nodes[node]["slot"])
        elif not lesson.same_rows:
            node, slot, best = consult(trees, root, lesson.taught[row])
        learn(trees, slot, lesson.taught[row], unsigned(lesson.labels[row]), weights[row], best)
        grow(trees, node)


@inlined
def needs_room(trees: Trees, splits: int) -> bool:
    """For one split or two."""
    widest = len(trees.branches.bounds)
    return bool(min(trees.pool.free_slots[0], trees.pool.free_pairs[0]) < splits * widest)


@inlined
def consult(trees: Trees, root: int, values: Floats) -> tuple[int, int, int]:
    """A row's leaf, its slot and naive Bayes's class. The scores are left in `trees.scores`."""
    node = descend(trees.pool, unsigned(root), values)
    slot = unsigned(trees.pool.nodes[node]["slot"])
    return node, slot, unsigned(bayes_scores(trees.stats, slot, values, trees.scores))


@inlined
def add_vote(trees: Trees, slot: int, best: int, votes: Floats, strength: float) -> None:
    """Add a leaf's probabilities. If it gives no class a chance, it abstains."""
    leaf, scores, top = trees.stats.leaves[slot], trees.scores, trees.scores[best]
    if leaf["seen"] <= 0 or (leaf["bayes_lead"] < 0 and not trees.growth.always_bayes):
        if leaf["weight"] > 0:
            for label in range(len(scores)):
                votes[label] += trees.stats.classes[slot, label]["weight"] * (
                    strength / leaf["weight"]
                )
    elif top > -np.inf:
        total = 0.0
        for label in range(len(scores)):
            scores[label] = exp(scores[label] - top)
            total += scores[label]
        for label in range(len(scores)):
            votes[label] += scores[label] * (strength / total)


@inlined
def learn(trees: Trees, slot: int, values: Floats, label: int, weight: float, best: int) -> None:
    """`best` is naive Bayes's class for the row, from before it is learned."""
    leaf = trees.stats.leaves[slot]
    if leaf["seen"] > 0:
        majority = majority_class(trees.stats, slot)
        leaf["bayes_lead"] += weight * (int(best == label) - int(unsigned(majority) == label))
    observe(trees.stats, slot, values, label, weight)


@inlined
def grow(trees: Trees, node: int) -> None:
    leaf = trees.stats.leaves[trees.pool.nodes[node]["slot"]]
    if leaf["weight"] - leaf["weight_at_attempt"] >= trees.growth.grace_period:
        leaf["weight_at_attempt"] = leaf["weight"]
        if attempt_split(trees, node):
            release_slot(trees.pool, node)


@subroutine
def attempt_split(trees: Trees, node: int) -> bool:
    pool, stats, growth, branches = trees.pool, trees.stats, trees.growth, trees.branches
    slot = signed(pool.nodes[node]["slot"])
    room = growth.max_slots - pool.trees[pool.nodes[node]["tree"]]["slots"]
    bound = hoeffding_bound(stats, slot, growth.delta)
    if bound == np.inf or room < 2:
        return False
    feature, lead = rank_features(stats, slot, branches)
    if feature < 0 or (lead <= bound and bound >= growth.tie_threshold):
        return False
    count = fill_branches(stats, slot, feature, branches.thresholds[feature], branches)
    if count <= room:
        split(pool, stats, signed(node), feature, branches, count)
    return bool(count <= room)
