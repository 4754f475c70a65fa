"""Names for the array types that appear in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Records = NDArray[Any]  # a structured array, whose dtype is declared beside its use
Record = Any  # one element of such an array


def widened(array: Array, old_places: Ints, classes: int, blank: float = 0, axis: int = 0) -> Array:
    """The array with room for new classes along an axis."""
    wider = np.full((*array.shape[:axis], classes, *array.shape[axis + 1 :]), blank, array.dtype)
    wider[(slice(None),) * axis + (old_places,)] = array
    return wider
