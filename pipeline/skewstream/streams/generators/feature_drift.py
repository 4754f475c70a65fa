"""A stream in which the features that matter change at known times."""

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.settings import require_count, require_number
from skewstream.streams.generators.generated import GeneratedStream, concept_at, even_drifts
from skewstream.streams.tables import numbered_features


class FeatureDrift(GeneratedStream):
    """All features are standard normal. The `relevant` ones have a pairwise `correlation`, and the
    class is 1 if their sum is positive. Each drift moves them to other columns."""

    def __init__(
        self,
        length: int = 100_000,
        features: int = 200,
        relevant: int = 6,
        correlation: float = 0.7,
        drifts: int = 9,
        seed: int = 0,
    ) -> None:
        columns, changes = numbered_features(features), even_drifts(length, drifts)
        require_count("relevant", relevant, high=features // 2)
        require_number("correlation", correlation, high=1)
        self._describe_table(
            [changes, relevant, correlation], length, seed, columns, drifts=changes
        )
        rng, self._correlation = np.random.default_rng([seed, 0]), correlation
        self.relevant: list[Ints] = []  # the columns of each concept
        for _ in range(drifts + 1):
            free = np.setdiff1d(np.arange(features), self.relevant[-1:])
            self.relevant.append(np.sort(rng.choice(free, relevant, replace=False)))

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        values = rng.standard_normal((len(times), len(self.info.features)))
        places = np.array(self.relevant)[concept_at(times, self.info.drifts, rng)]
        own, common = (
            np.take_along_axis(values, places, axis=1),
            rng.standard_normal((len(times), 1)),
        )
        mixed = np.sqrt(self._correlation) * common + np.sqrt(1 - self._correlation) * own
        np.put_along_axis(values, places, mixed, axis=1)
        return values, (mixed.sum(axis=1) > 0).astype(np.int32)
