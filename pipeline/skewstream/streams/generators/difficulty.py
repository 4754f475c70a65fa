"""Imbalanced streams with data difficulty factors, after Brzezinski et al.

"The impact of data difficulty factors on classification of imbalanced and concept drifting data
streams". The minority lives in clusters; its examples are safe, borderline, rare or outliers.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel, subroutine
from skewlearn.draws import new_counter, next_uniform
from skewlearn.settings import require, require_choice, require_count, require_flag, require_number
from skewstream.streams.generators.cluster_geometry import (
    MAX_DRAWS,
    Clusters,
    directional_radius,
    draw_clusters,
    is_inside,
    relative_size,
)
from skewstream.streams.generators.generated import GeneratedStream
from skewstream.streams.generators.scenarios import factors_of
from skewstream.streams.tables import numbered_features

SAFE, BORDERLINE, RARE, OUTLIER, MAJORITY = range(5)
RARE_GROUP, RARE_STEP = 3, 0.02
EXACT_FEATURES = 8  # with more, so few draws would land in a cluster that they are moved into it
FIRST_ODDS = 1e-6


class Factors(NamedTuple):
    positive_rate: float = 0.5
    final_positive_rate: float | None = None
    clusters: int = 1
    movement: str = "none"
    borderline: float = 0
    rare: float = 0
    outlier: float = 0
    post_drift: bool = False


class Difficulty(GeneratedStream):
    """A published scenario by name, or any mix of factors. A factor that is set beats the name's.

    Parameters
    ----------
    scenario : such as `StaticIm10_Split5+Im1+Rare80`.
    positive_rate, final_positive_rate : the minority's share before and after the drift.
    clusters : how many the minority has. Unless they move or join, they start at one place.
    movement : `none`, `split`, `move` or `join`.
    borderline, rare, outlier : each type's share of the minority after the drift.
    post_drift : the drift is over by the fifth example, instead of taking 35% to 50% of the stream.
    """

    def __init__(
        self,
        scenario: str | None = None,
        length: int = 200_000,
        features: int = 5,
        positive_rate: float | None = None,
        final_positive_rate: float | None = None,
        clusters: int | None = None,
        movement: str | None = None,
        borderline: float | None = None,
        rare: float | None = None,
        outlier: float | None = None,
        post_drift: bool | None = None,
        seed: int = 0,
    ) -> None:
        given = (
            positive_rate,
            final_positive_rate,
            clusters,
            movement,
            borderline,
            rare,
            outlier,
            post_drift,
        )
        chosen: dict[str, Any] = {} if scenario is None else factors_of(str(scenario))
        chosen |= {k: v for k, v in zip(Factors._fields, given, strict=True) if v is not None}
        self.factors = factors = _checked(Factors(**chosen))
        require_count("length", length)
        self._span = (2, 4) if factors.post_drift else (0.35 * length, 0.5 * length)
        drifts = (
            factors._replace(positive_rate=0.5, clusters=1) != Factors() and not factors.post_drift
        )
        span = round(self._span[0]), round(self._span[1])
        self._describe_table(
            factors, length, seed, numbered_features(features), drifts=(span,) * drifts
        )

    @cached_property
    def clusters(self) -> Clusters:
        """Streams with equal seeds and numbers of clusters share their shapes and first places."""
        rng, features = np.random.default_rng([self.seed, 0]), len(self.info.features)
        return draw_clusters(self.factors.clusters, features, self.factors.movement, rng)

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        factors, radii = self.factors, self.clusters.radii
        progress = np.interp(times, self._span, [0, 1])
        final_rate = (
            factors.positive_rate
            if factors.final_positive_rate is None
            else factors.final_positive_rate
        )
        codes = rng.random(len(times)) < np.interp(
            progress, [0, 1], [factors.positive_rate, final_rate]
        )
        types, members = np.full(len(times), MAJORITY), np.zeros(len(times), np.int64)
        types[codes] = self._minority_types(progress[codes], rng)
        members[codes] = rng.choice(len(radii), codes.sum(), p=radii.sum(axis=1) / radii.sum())
        values = np.empty((len(times), radii.shape[1]))
        _draw_examples(
            self.clusters,
            progress,
            types,
            members,
            new_counter(rng),
            np.empty(radii.shape),
            np.empty(radii.shape[1]),
            values,
        )
        return values, codes.astype(np.int32)

    def _minority_types(self, progress: Floats, rng: np.random.Generator) -> Ints:
        """It is each type's odds against the safe type that drift linearly, not its share."""
        shares = np.array([self.factors.borderline, self.factors.rare, self.factors.outlier])
        first, last = FIRST_ODDS * (shares > 0), shares / max(1 - shares.sum(), FIRST_ODDS)
        edges = (
            1
            + np.cumsum([0, *first])[:, None]
            + np.cumsum([0, *(last - first)])[:, None] * progress
        )
        return np.asarray((rng.random(len(progress)) * edges[-1] >= edges[:-1]).sum(axis=0))


def _checked(factors: Factors) -> Factors:
    for name in ("positive_rate", "final_positive_rate", "borderline", "rare", "outlier"):
        require_number(name, getattr(factors, name) or 0, high=1)
    unsafe = factors.borderline + factors.rare + factors.outlier
    require("borderline + rare + outlier", unsafe, unsafe <= 1 + 1e-9, "at most 1")
    require_count("clusters", factors.clusters, high=20)
    require_choice("movement", factors.movement, ("none", "split", "move", "join"))
    require_flag("post_drift", factors.post_drift)
    return factors


@kernel
def _draw_examples(
    clusters: Clusters,
    progress: Floats,
    types: Ints,
    members: Ints,
    counter: Ints,
    centres: Floats,
    offset: Floats,
    out: Floats,
) -> None:
    rare_count = last_rare = 0
    for row in range(len(out)):
        if row == 0 or progress[row] != progress[row - 1]:
            _move_centres(clusters.path, progress[row], centres)
        if types[row] in (SAFE, BORDERLINE):
            _draw_offset(clusters, members[row], types[row] == BORDERLINE, counter, offset)
            for axis in range(len(offset)):
                out[row, axis] = centres[members[row], axis] + offset[axis]
        elif types[row] == RARE and rare_count % RARE_GROUP:
            for axis in range(len(offset)):
                out[row, axis] = out[last_rare, axis] + RARE_STEP * next_uniform(counter)
        else:
            _draw_outside(
                clusters, centres, 0 if types[row] == MAJORITY else 2, counter, offset, out[row]
            )
        if types[row] == RARE:
            rare_count, last_rare = rare_count + 1, row


@inlined
def _move_centres(path: Floats, progress: float, centres: Floats) -> None:
    leg = int(progress > 0.5)
    for cluster in range(centres.shape[0]):
        for axis in range(centres.shape[1]):
            start, end = path[leg, cluster, axis], path[leg + 1, cluster, axis]
            centres[cluster, axis] = start + (end - start) * (2 * progress - leg)


@subroutine
def _draw_offset(
    clusters: Clusters, cluster: int, borderline: bool, counter: Ints, offset: Floats
) -> None:
    """A point of a cluster's core, or of the border around it."""
    radii, border = clusters.radii[cluster], clusters.borders[cluster] * borderline
    widest = min(_largest(radii) + border, 1.0)
    for _ in range(MAX_DRAWS // len(offset)):
        for axis in range(len(offset)):
            offset[axis] = (2 * next_uniform(counter) - 1) * (widest if borderline else radii[axis])
        if len(offset) > EXACT_FEATURES:
            _move_into_zone(offset, radii, border, counter)
        if is_inside(offset, radii, border) and not (borderline and is_inside(offset, radii, 0.0)):
            return


@inlined
def _move_into_zone(offset: Floats, radii: Floats, border: float, counter: Ints) -> None:
    """Keep the direction, and draw the distance so that the zone's volume is filled evenly."""
    outer, power = directional_radius(offset, radii, border), len(offset)
    inner = (directional_radius(offset, radii, 0.0) / outer) ** power if border else 0.0
    size, largest = inner + (1 - inner) * next_uniform(counter), _largest(offset)
    stretch = outer / largest * (size / relative_size(offset, largest)) ** (1 / power)
    for axis in range(power):
        offset[axis] *= stretch


@subroutine
def _draw_outside(
    clusters: Clusters, centres: Floats, borders: int, counter: Ints, offset: Floats, point: Floats
) -> None:
    """A point of the cube [−1, 1]^d that is not within this many border widths of any core."""
    for _ in range(MAX_DRAWS // len(offset)):
        for axis in range(len(point)):
            point[axis] = 2 * next_uniform(counter) - 1
        covered = False
        for cluster in range(len(centres)):
            radii, margin = clusters.radii[cluster], borders * clusters.borders[cluster]
            for axis in range(len(point)):
                offset[axis] = point[axis] - centres[cluster, axis]
            if _largest(offset) < _largest(radii) + margin:
                covered = covered or is_inside(offset, radii, margin)
        if not covered:
            return


@inlined
def _largest(values: Floats) -> float:
    largest = 0.0
    for axis in range(len(values)):
        largest = max(largest, abs(values[axis]))
    return largest
