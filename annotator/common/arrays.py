"""Names for the array types that cross module borders."""

from collections.abc import Callable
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
# Past this many rows, a number's fourth digit is not worth its memory.
MANY_ROWS = 50_000


def kept_type(rows: int) -> type[np.floating]:
    """The type in which a fit keeps its numbers for this many rows."""
    return np.float16 if rows > MANY_ROWS else np.float32


def padded(array: Array, shape: tuple[int, ...], fill: float) -> Array:
    """`array` grown to `shape`; the array itself if it has that shape already."""
    if array.shape == shape:
        return array
    grown = np.full(shape, fill, array.dtype, order="F")
    grown[tuple(slice(size) for size in array.shape)] = array
    return grown


def block(array: Array, rows: Ints, columns: Ints) -> Array:
    """`array[np.ix_(rows, columns)]`, several times faster for a tall array stored by column."""
    if len(rows) < 1000 or not array.flags.f_contiguous:
        return array[np.ix_(rows, columns)]
    taken = np.empty((len(rows), len(columns)), array.dtype, order="F")
    for place, column in enumerate(columns):
        taken[:, place] = array[:, column].take(rows)
    return taken


def among(rows: Ints, others: Ints, size: int) -> Bools:
    """`np.isin` for row numbers below `size`, or NONE."""
    marked = np.zeros(size + 1, bool)
    marked[others] = True
    return marked[rows]


def batches(count: int, size_each: int, most: int = 1_000_000) -> list[slice]:
    """Slices that cut `count` rows or columns into batches of about `most` cells."""
    step = max(1, most // max(size_each, 1))
    return [slice(start, start + step) for start in range(0, count, step)]


def with_constant(columns: Floats) -> Floats:
    """The matrix with a last column of ones added."""
    return np.hstack([columns, np.ones((len(columns), 1), np.float32)])


def filled_by_rows(
    rows: Ints, width: int, compute: Callable[[Ints], tuple[Array, ...]]
) -> list[Array]:
    """Arrays of rows × `width`, computed a batch of rows at a time so that little else is held."""
    first, *rest = batches(len(rows), width) or [slice(None)]
    blocks = compute(rows[first])
    if not rest:
        return list(blocks)
    whole = [np.empty((len(rows), width), own.dtype, order="F") for own in blocks]
    for part in (first, *rest):
        for array, own in zip(whole, blocks if part is first else compute(rows[part]), strict=True):
            array[part] = own
    return whole
