"""SMOTE (Chawla et al. 2002), for rows that may hold nominal features and missing values."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from skewlearn.arrays import Floats, Ints

NEIGHBOURS = 5


def balanced_by_smote(
    values: Floats, codes: Ints, numeric: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Add rows to each class until it is as large as the largest. Nominal values are copied."""
    counts, rows, labels = np.bincount(codes), [values], [codes]
    known = np.ma.masked_invalid(values[:, :numeric])
    scaled = ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())):
        members = np.flatnonzero(codes == label)
        seeds = rng.integers(len(members), size=counts.max() - len(members))
        new = values[members[seeds]]
        if numeric and len(members) > 1:
            search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(members) - 1)).fit(
                scaled[members]
            )
            nearest = search.kneighbors(return_distance=False)
            partners = members[nearest[seeds, rng.integers(nearest.shape[1], size=len(seeds))]]
            towards = np.nan_to_num(values[partners, :numeric] - new[:, :numeric])
            new[:, :numeric] += rng.random((len(new), 1)) * towards
        rows.append(new)
        labels.append(np.full(len(new), label))
    return np.vstack(rows), np.concatenate(labels)
