"""The field's standard drifting streams: SEA, the rotating hyperplane and LED digits."""

from functools import cached_property

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.settings import require_count, require_number
from skewstream.streams.generators.generated import GeneratedStream, concept_at, even_drifts
from skewstream.streams.tables import numbered_features

SEA_THRESHOLDS = np.array([8, 9, 7, 9.5])
HYPERPLANE_STEP = 1000  # examples between chances for a weight to turn round
SEGMENTS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
LED_DIGITS = np.array([list(digit) for digit in SEGMENTS.split()], int)


class Sea(GeneratedStream):
    """Class 1 if x1 + x2 is above a threshold that jumps at each drift (Street and Kim 2001).

    The other features are irrelevant. `flips` is the share of labels that are wrong in the stream
    itself, unlike `noise`, which touches only what is taught.
    """

    def __init__(
        self,
        length: int = 100_000,
        features: int = 3,
        drifts: int = 3,
        flips: float = 0.1,
        seed: int = 0,
    ) -> None:
        require_number("flips", flips, high=1)
        self._flips = flips
        changes = even_drifts(length, drifts)
        self._describe_table(
            [changes, flips], length, seed, numbered_features(features), drifts=changes
        )

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        values = 10 * rng.random((len(times), len(self.info.features)))
        thresholds = SEA_THRESHOLDS.take(concept_at(times, self.info.drifts, rng), mode="wrap")
        return values, _flipped(values[:, 0] + values[:, 1] > thresholds, self._flips, rng)


class Hyperplane(GeneratedStream):
    """Class 1 above a plane through the cube's centre (Hulten, Spencer and Domingos 2001).

    The first `drifting` weights move by `change` in 1,000 examples, and then each turns round with
    a chance of 10%. The drift never pauses, so the stream lists none. For `flips`, see `Sea`.
    """

    def __init__(
        self,
        length: int = 100_000,
        features: int = 10,
        drifting: int = 5,
        change: float = 0.1,
        flips: float = 0.05,
        seed: int = 0,
    ) -> None:
        require_count("drifting", drifting, low=0)
        require_number("change", change)
        require_number("flips", flips, high=1)
        self._drifting, self._change, self._flips = drifting, change, flips
        self._describe_table([drifting, change, flips], length, seed, numbered_features(features))

    @cached_property
    def _waypoints(self) -> tuple[Floats, Floats]:
        """The first weights, and how far the drifting ones have moved at each step."""
        rng, features = np.random.default_rng([self.seed, 0]), len(self.info.features)
        first = rng.random(features)
        turns = rng.random((len(self) // HYPERPLANE_STEP + 2, min(self._drifting, features))) < 0.1
        steps = self._change * np.where(turns, -1, 1).cumprod(axis=0)
        return first, steps.cumsum(axis=0) - steps

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        (first, moved), (step, into) = self._waypoints, np.divmod(times, HYPERPLANE_STEP)
        shifts = moved[step] + (moved[step + 1] - moved[step]) * (into / HYPERPLANE_STEP)[:, None]
        values = rng.random((len(times), len(first)))
        heights = (values - 0.5) @ first + ((values[:, : shifts.shape[1]] - 0.5) * shifts).sum(
            axis=1
        )
        return values, _flipped(heights > 0, self._flips, rng)


class Led(GeneratedStream):
    """A digit on seven segments, each wrong with the chance `flips`, among irrelevant lights.

    At each drift, `swapped` segments trade places with other lights (Breiman et al. 1984).
    """

    def __init__(
        self,
        length: int = 100_000,
        features: int = 24,
        drifts: int = 3,
        swapped: int = 3,
        flips: float = 0.1,
        seed: int = 0,
    ) -> None:
        require_count("swapped", swapped, low=0, high=7)
        require_count("features", features, low=7 + swapped)
        require_number("flips", flips, high=1)
        changes, lights = even_drifts(length, drifts), numbered_features(features, ("off", "on"))
        self._describe_table(
            [changes, swapped, flips],
            length,
            seed,
            lights,
            classes=tuple(range(10)),
            drifts=changes,
        )
        rng, self._flips = np.random.default_rng([seed, 0]), flips
        self._places = np.tile(np.arange(7), (drifts + 1, 1))
        for before, after in zip(self._places, self._places[1:], strict=False):
            after[:] = before
            free = np.setdiff1d(np.arange(features), before)
            after[rng.choice(7, swapped, replace=False)] = rng.choice(free, swapped, replace=False)

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        digits = rng.integers(10, size=len(times))
        values = rng.integers(2, size=(len(times), len(self.info.features))).astype(float)
        places = self._places[concept_at(times, self.info.drifts, rng)]
        np.put_along_axis(values, places, _flipped(LED_DIGITS[digits], self._flips, rng), axis=1)
        return values, digits


def _flipped(bits: Array, share: float, rng: np.random.Generator) -> Ints:
    return np.asarray(bits != (rng.random(bits.shape) < share), np.int32)
