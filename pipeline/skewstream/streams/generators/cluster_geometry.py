"""The shape and placement of the difficulty generator's minority clusters.

The shapes are those of the published generator, oddities included, since its results depend on
them: distance is the L-d norm, and cones along the later axes belong to no cluster.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel
from skewlearn.draws import new_counter, next_uniform

MAX_DRAWS = 500_000  # of coordinates for one point; then the best point so far is taken


class Clusters(NamedTuple):
    radii: Floats  # [cluster, feature]
    borders: Floats
    path: (
        Floats  # [waypoint, cluster, feature]: the centres at the start, middle and end of a drift
    )


@inlined
def directional_radius(offset: Floats, radii: Floats, margin: float) -> float:
    """ρ for the radii plus `margin`, or NaN in the missing cones."""
    squared, q = (radii[0] + margin) ** 2, offset[0] ** 2 + offset[1] ** 2
    for axis in range(1, len(offset)):
        if offset[axis] ** 2 > q:
            return np.nan
        s, radius = offset[axis] ** 2 / q, (radii[axis] + margin) ** 2
        squared *= radius / (radius * (1 - s) + squared * s)
        q += offset[axis] ** 2
    return float(np.sqrt(squared))


@inlined
def relative_size(offset: Floats, radius: float) -> float:
    """(‖offset‖ / radius)^d: below 1 within the radius, and NaN if the radius is."""
    size, inverse = 0.0, 1 / radius
    for value in offset:
        size += abs(value * inverse) ** len(offset)
    return size


@inlined
def is_inside(offset: Floats, radii: Floats, margin: float) -> bool:
    return relative_size(offset, directional_radius(offset, radii, margin)) < 1


def draw_clusters(count: int, features: int, movement: str, rng: np.random.Generator) -> Clusters:
    cap = (0.25 / count) ** (1 / features)
    radii = rng.uniform(cap / 2, cap, (count, features))
    clusters = Clusters(
        radii, rng.uniform(0.3, 0.6, count) * radii.mean(axis=1), np.zeros((3, count, features))
    )
    counter, everyone, middle = new_counter(rng), np.arange(count), np.full(features, 0.5)

    def place(movers: Ints, others: Ints, centres: Floats, reach: Floats) -> Floats:
        best = np.zeros(features)
        _find_place(
            clusters, movers, others, centres, reach, counter, np.zeros((2, features)), best
        )
        return best

    start = np.zeros((count, features))
    for cluster in everyone:
        start[cluster] = place(np.full(cluster, cluster), everyone[:cluster], start, middle)
    meeting = np.tile(place(everyone, everyone, start, middle), (count, 1))
    merged = movement in ("none", "split") and count > 1
    clusters.path[:] = meeting if merged else start
    if movement == "join":
        clusters.path[1:] = (start + meeting) / 2, meeting
    elif movement != "none":
        for leg in (1, 2):
            for cluster in everyone:
                others = np.append(everyone, everyone[:cluster])
                taken = np.vstack([clusters.path[leg - 1], clusters.path[leg]])
                reach = 1 - radii[cluster] - clusters.borders[cluster]
                clusters.path[leg, cluster] = place(
                    np.full(len(others), cluster), others, taken, reach
                )
    return clusters


@kernel
def _find_place(
    clusters: Clusters,
    movers: Ints,
    others: Ints,
    centres: Floats,
    reach: Floats,
    counter: Ints,
    scratch: Floats,
    best: Floats,
) -> None:
    """Draw a point at which no movers[i] collides with others[i], whose centre is centres[i]."""
    point, offset, fewest = scratch[0], scratch[1], len(others) + 1
    for _ in range(MAX_DRAWS // len(point)):
        for axis in range(len(point)):
            point[axis] = (2 * next_uniform(counter) - 1) * reach[axis]
        collisions = 0
        for pair in range(len(others)):
            for axis in range(len(point)):
                offset[axis] = point[axis] - centres[pair, axis]
            touching = _extent(clusters, movers[pair], offset) + _extent(
                clusters, others[pair], offset
            )
            collisions += relative_size(offset, touching) < 1
            if collisions >= fewest:
                break
        if collisions < fewest:
            fewest = collisions
            for axis in range(len(point)):
                best[axis] = point[axis]
        if not fewest:
            return


@inlined
def _extent(clusters: Clusters, cluster: int, offset: Floats) -> float:
    return float(
        directional_radius(offset, clusters.radii[cluster], 0.0) + clusters.borders[cluster]
    )
