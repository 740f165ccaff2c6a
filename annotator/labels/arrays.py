"""Names for the array types that cross module borders."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[Any]
Box: TypeAlias = tuple[float, float, float, float]
"""x, y, width and height, in pixels of the upright image."""


def padded(array: Array, shape: tuple[int, ...], fill: float) -> Array:
    """`array` grown to `shape`; the array itself if it has that shape already."""
    if array.shape == shape:
        return array
    grown = np.full(shape, fill, array.dtype, order="F")
    grown[tuple(slice(size) for size in array.shape)] = array
    return grown
