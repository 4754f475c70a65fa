"""The adaptive random forest's test-then-train loop (Gomes et al. 2017).

Each member has two of the forest's trees: the one that votes, and one that a warning starts.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints, Record, Records, widened
from skewlearn.compiled import inlined, kernel, signed, subroutine, unsigned
from skewlearn.draws import uniform
from skewlearn.online.adwin import WINDOW, clear, has_risen
from skewlearn.table import Lesson, TableEncoder
from skewlearn.trees.forest import Forest, TreeSettings
from skewlearn.trees.hoeffding import Trees, add_vote, consult, count_steps, grow, learn, needs_room
from skewlearn.trees.nodes import discard, plant
from skewlearn.trees.statistics import majority_class

SUBSPACES = 256  # drawn once; each leaf takes one of them
UNPROVEN = 0.01  # the vote of a member with no right answer yet
ACTUAL, PREDICTED, RIGHT = range(3)

MEMBER = np.dtype([("tree", "i8"), ("has_successor", "i8"), ("strength", "f8")])


class Members(NamedTuple):
    records: Records
    windows: Records  # [member, for warnings and for drifts]
    tallies: Floats  # [member, ACTUAL to RIGHT, class], since it last started
    subspaces: Bools  # [subspace, feature]
    visible: Floats  # scratch space: a row as one leaf sees it
    warning_delta: float
    drift_delta: float
    votes_by_f1: bool
    salt: int


class Adaptation(NamedTuple):
    """MOA's defaults."""

    features: float = 0.6  # the share that a leaf sees
    warning_delta: float = 0.01
    drift_delta: float = 0.001
    votes_by_f1: bool = False  # otherwise by accuracy


class AdaptiveForest(Forest):
    def __init__(
        self,
        members: int,
        settings: TreeSettings,
        table: TableEncoder,
        classes: int,
        adaptation: Adaptation,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(2 * members, settings, table, classes)
        records = np.zeros(members, MEMBER)
        records["tree"], records["strength"] = 2 * np.arange(members), UNPROVEN
        visible = np.arange(table.width) < max(int(adaptation.features * table.width + 0.5), 1)
        self._members = Members(
            records,
            np.zeros((members, 2), WINDOW),
            np.zeros((members, 3, classes)),
            rng.permuted(np.tile(visible, (SUBSPACES, 1)), axis=1),
            np.zeros(table.width),
            *adaptation[1:],
            int(rng.integers(2**62)),
        )

    def run(self, lesson: Lesson, weights: Floats) -> Floats:
        votes = np.zeros((len(lesson.scored), len(self.trees.scores)))
        self.drive(_run_members, self._members, lesson, weights, votes)
        return votes

    def add_classes(self, old_places: Ints, classes: int) -> None:
        super().add_classes(old_places, classes)
        tallies = widened(self._members.tallies, old_places, classes, axis=2)
        self._members = self._members._replace(tallies=tallies)


@kernel
def _run_members(
    trees: Trees, members: Members, lesson: Lesson, weights: Floats, votes: Floats, start: int
) -> int:
    """As `run_trees`."""
    steps = count_steps(lesson)
    for member in range(start // steps, len(members.records)):
        for step in range(max(start - member * steps, 0), steps):
            if needs_room(trees, 2):
                return member * steps + step
            _step(trees, members, member, lesson, step, weights[member], votes)
    return -1


@inlined
def _step(
    trees: Trees,
    members: Members,
    member: int,
    lesson: Lesson,
    step: int,
    weights: Floats,
    votes: Floats,
) -> None:
    own, row = members.records[member], step - lesson.lag
    root, node, slot, best = (
        trees.pool.trees[own["tree"]]["root"],
        unsigned(0),
        unsigned(0),
        unsigned(0),
    )
    if step < len(lesson.scored):
        node, slot, best = consult(trees, root, lesson.scored[unsigned(step)])
        add_vote(trees, slot, best, votes[unsigned(step)], own["strength"])
    if not 0 <= row < len(lesson.labels):
        return
    values, label = lesson.taught[unsigned(row)], unsigned(lesson.labels[unsigned(row)])
    if not lesson.same_rows:
        node, slot, best = consult(trees, root, values)
    predicted = _prediction(trees, slot, best)
    own["strength"] = _tally(members.tallies[member], label, predicted, members.votes_by_f1)
    if weights[row] > 0:
        _teach(trees, members, node, values, label, weights[row], best)
        if own["has_successor"]:
            node, _, best = consult(trees, trees.pool.trees[own["tree"] ^ 1]["root"], values)
            _teach(trees, members, node, values, label, 1.0, best)
        _watch_errors(trees, members, member, 1.0 * (predicted != label))


@inlined
def _prediction(trees: Trees, slot: int, best: int) -> int:
    leaf = trees.stats.leaves[slot]
    trusts_bayes = leaf["seen"] > 0 and leaf["bayes_lead"] >= 0
    return best if trusts_bayes else unsigned(majority_class(trees.stats, slot))


@inlined
def _tally(tallies: Floats, label: int, predicted: int, by_f1: bool) -> float:
    """Count a prediction. Returns the accuracy, or the F1 of the mean precision and recall."""
    tallies[ACTUAL, label] += 1
    tallies[PREDICTED, predicted] += 1
    tallies[RIGHT, label] += label == predicted
    right = seen = precisions = recalls = 0.0
    for each in range(tallies.shape[1]):
        right, seen = right + tallies[RIGHT, each], seen + tallies[ACTUAL, each]
        if by_f1 and tallies[RIGHT, each]:
            precisions += tallies[RIGHT, each] / tallies[PREDICTED, each]
            recalls += tallies[RIGHT, each] / tallies[ACTUAL, each]
    if not right:
        return UNPROVEN
    return 2 * precisions * recalls / (precisions + recalls) if by_f1 else right / seen


@inlined
def _teach(
    trees: Trees, members: Members, node: int, values: Floats, label: int, weight: float, best: int
) -> None:
    """A leaf learns nothing of the features outside its subspace, so it never uses them."""
    leaf = trees.pool.nodes[node]
    # Its place in the pool depends on the blocks' sizes, but its birth and its side do not.
    name = (signed(leaf["tree"]) << 44) + 2 * leaf["born"] + signed(node) % 2
    subspace = members.subspaces[unsigned(SUBSPACES * uniform(members.salt + name))]
    for feature in range(len(values)):
        members.visible[feature] = values[feature] if subspace[feature] else np.nan
    trees.pool.trees[leaf["tree"]]["clock"] += 1
    learn(trees, unsigned(leaf["slot"]), members.visible, label, weight, best)
    grow(trees, node)


@inlined
def _watch_errors(trees: Trees, members: Members, member: int, error: float) -> None:
    own, warnings, drifts = (
        members.records[member],
        members.windows[member, 0],
        members.windows[member, 1],
    )
    if has_risen(warnings, error, members.warning_delta):
        _replant(trees, own["tree"] ^ 1)
        own["has_successor"] = True
        clear(warnings)
    if has_risen(drifts, error, members.drift_delta):
        _replace(trees, own)
        members.tallies[member] = 0.0
        clear(warnings)
        clear(drifts)


@inlined
def _replace(trees: Trees, own: Record) -> None:
    _replant(trees, own["tree"])
    own["tree"] ^= own["has_successor"]
    own["has_successor"], own["strength"] = False, UNPROVEN


@subroutine
def _replant(trees: Trees, tree: int) -> None:
    discard(trees.pool, trees.pool.trees[tree]["root"])
    trees.scores[:] = 0.0
    trees.pool.trees[tree]["root"] = plant(trees.pool, trees.stats, tree, trees.scores)
