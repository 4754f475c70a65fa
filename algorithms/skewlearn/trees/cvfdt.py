"""CVFDT (Hulten, Spencer and Domingos 2001): a Hoeffding tree kept true to a sliding window.

Every tested node keeps its statistics, and forgets examples as they leave the window. When another
split has become clearly better, the node grows an alternate subtree, which takes its place once it
makes fewer errors.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel, signed, subroutine
from skewlearn.settings import require_count
from skewlearn.table import Categorical, Lesson
from skewlearn.trees.forest import probabilities
from skewlearn.trees.hoeffding import (
    Trees,
    add_vote,
    attempt_split,
    consult,
    count_steps,
    learn,
    needs_room,
)
from skewlearn.trees.learners import HoeffdingTree
from skewlearn.trees.nodes import (
    NO_SLOT,
    child,
    discard,
    is_leaf,
    plant,
    split,
    threshold_of,
    transplant,
)
from skewlearn.trees.splits import entropy_of, fill_branches, hoeffding_bound, rank_features
from skewlearn.trees.statistics import forget, majority_class, observe

MAX_TRIALS = 10  # an alternate that has lost this many times is dropped


class Window(NamedTuple):
    rows: Floats  # a ring
    labels: Ints
    check_period: int


class CVFDT(HoeffdingTree):
    """`window` is the number of examples remembered. After each `check_period` of its examples, a
    node checks its split or judges its alternate. The rest is as for `HoeffdingTree`."""

    def __init__(
        self,
        window: int = 10_000,
        check_period: int = 500,
        grace_period: float = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        memory_mb: float = 256,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            grace_period, delta, tie_threshold, memory_mb, categorical_features, random_state
        )
        self.window = window
        self.check_period = check_period

    def check_settings(self) -> None:
        super().check_settings()
        require_count("window", self.window, high=10**7)
        require_count("check_period", self.check_period)

    def _start(self) -> None:
        super()._start()
        rows = np.zeros((self.window, self.table_.width))
        self.window_ = Window(rows, np.zeros(self.window, np.int64), self.check_period)

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.window_ = self.window_._replace(labels=old_places[self.window_.labels])

    def _run(self, lesson: Lesson) -> Floats:
        votes = np.zeros((len(lesson.scored), len(self.classes_)))
        self.forest_.drive(_run_cvfdt, self.window_, lesson, votes)
        return probabilities(votes)


@kernel
def _run_cvfdt(trees: Trees, window: Window, lesson: Lesson, votes: Floats, start: int) -> int:
    tree = trees.pool.trees[0]
    for step in range(start, count_steps(lesson)):
        if needs_room(trees, 1):
            return step
        if step < len(lesson.scored):
            _, slot, best = consult(trees, tree["root"], lesson.scored[step])
            add_vote(trees, slot, best, votes[step], 1.0)
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels):
            place, oldest = tree["clock"] % len(window.labels), tree["clock"] - len(window.labels)
            if oldest >= 0:
                _forget(trees, window.rows[place], window.labels[place], oldest)
            for feature in range(window.rows.shape[1]):
                window.rows[place, feature] = lesson.taught[row, feature]
            window.labels[place] = lesson.labels[row]
            tree["clock"] += 1
            _teach(trees, window, window.rows[place], window.labels[place])
    return -1


@subroutine
def _forget(trees: Trees, values: Floats, label: int, time: int) -> None:
    pool = trees.pool
    node = pool.trees[0]["root"]
    while node >= 0:
        branch = node if pool.nodes[node]["alternate"] < 0 else pool.nodes[node]["alternate"]
        while branch != node and branch >= 0:
            branch = _forget_at(trees, branch, values, label, time)
        node = _forget_at(trees, node, values, label, time)


@subroutine
def _forget_at(trees: Trees, node: int, values: Floats, label: int, time: int) -> int:
    """Returns the next node on the example's path, or −1."""
    here = trees.pool.nodes[node]
    if here["slot"] != NO_SLOT:
        forget(trees.stats, here["slot"], values, label, here["born"] <= time)
    return (
        -1
        if is_leaf(trees.pool, node)
        else signed(child(trees.pool, node, values[here["feature"]]))
    )


@subroutine
def _teach(trees: Trees, window: Window, values: Floats, label: int) -> None:
    """The tree's shape changes at most once for an example, so the pool always has room."""
    pool = trees.pool
    node, due = pool.trees[0]["root"], -1
    was_right, _ = _predict(trees, node, values, label)
    while True:
        here = pool.nodes[node]
        if here["alternate"] >= 0:
            here["alternate_lead"] += (
                _predict(trees, here["alternate"], values, label)[0] - was_right
            )
            branch = signed(here["alternate"])
            while not is_leaf(pool, branch):
                _learn_at(trees, window, branch, values, label)
                branch = signed(child(pool, branch, values[pool.nodes[branch]["feature"]]))
            due = branch if _learn_at(trees, window, branch, values, label) and due < 0 else due
        due = node if _learn_at(trees, window, node, values, label) and due < 0 else due
        if is_leaf(pool, node):
            break
        node = signed(child(pool, node, values[here["feature"]]))
    if due >= 0:
        _review(trees, due)


@subroutine
def _predict(trees: Trees, root: int, values: Floats, label: int) -> tuple[int, int]:
    """1 if a subtree gets the example right, and its leaf's naive Bayes class."""
    _, slot, best = consult(trees, root, values)
    leaf = trees.stats.leaves[slot]
    uses_bayes = leaf["seen"] > 0 and leaf["bayes_lead"] >= 0
    return int((signed(best) if uses_bayes else majority_class(trees.stats, slot)) == label), best


@subroutine
def _learn_at(trees: Trees, window: Window, node: int, values: Floats, label: int) -> bool:
    """Returns whether the node is due for a review."""
    slot = signed(trees.pool.nodes[node]["slot"])
    if slot == NO_SLOT:
        return False
    period = float(window.check_period)
    if is_leaf(trees.pool, node):
        period = trees.growth.grace_period
        learn(trees, slot, values, label, 1.0, signed(_predict(trees, node, values, label)[1]))
    else:
        observe(trees.stats, slot, values, label, 1.0)
    return bool(
        trees.stats.leaves[slot]["weight"] - trees.stats.leaves[slot]["weight_at_attempt"] >= period
    )


@subroutine
def _review(trees: Trees, node: int) -> None:
    pool, here = trees.pool, trees.pool.nodes[node]
    leaf = trees.stats.leaves[here["slot"]]
    leaf["weight_at_attempt"] = leaf["weight"]
    if is_leaf(pool, node):
        attempt_split(trees, node)
    elif here["alternate"] < 0:
        _start_alternate(trees, node)
    elif here["alternate_lead"] > 0:
        transplant(pool, node)
    else:
        here["alternate_lead"], here["trials"] = 0, here["trials"] + 1
        if here["trials"] == MAX_TRIALS:
            discard(pool, signed(here["alternate"]))
            here["alternate"] = -1


@inlined
def _start_alternate(trees: Trees, node: int) -> None:
    pool, stats, branches, here = trees.pool, trees.stats, trees.branches, trees.pool.nodes[node]
    slot = signed(here["slot"])
    bound, best = (
        hoeffding_bound(stats, slot, trees.growth.delta),
        rank_features(stats, slot, branches)[0],
    )
    if best < 0:
        return
    lead = (
        entropy_of(stats, slot, signed(here["feature"]), threshold_of(pool, node), branches)
        - branches.entropies[best]
    )
    tie = trees.growth.tie_threshold
    if lead > bound or (bound < tie and lead >= tie / 2):
        count = fill_branches(stats, slot, best, branches.thresholds[best], branches)
        if count < trees.growth.max_slots - pool.trees[0]["slots"]:
            trees.scores[:] = 0.0
            here["alternate"], here["alternate_lead"], here["trials"] = (
                plant(pool, stats, 0, trees.scores),
                0,
                0,
            )
            split(pool, stats, signed(here["alternate"]), best, branches, count)
