"""Arrays to and from the project file's blobs. zlib's checksum shows damage to any of them."""

import json
import zlib
from typing import Any

import numpy as np

from annotator.common.arrays import Array, Ints


def pack(values: Array) -> bytes:
    """Compress an array: texts as JSON, numbers as raw bytes; one value if all are the same."""
    if len(values) and (values.strides == (0,) or (values == values[0]).all()):
        values = values[:1]
    if values.dtype == object:
        return zlib.compress(json.dumps(values.tolist()).encode(), 1)
    return zlib.compress(values.astype(values.dtype.newbyteorder("<")).tobytes(), 1)


def unpack(packed: bytes, dtype: Any, count: int) -> Array:
    data = zlib.decompress(packed)
    kind = np.dtype(dtype).newbyteorder("<")
    values = np.array(json.loads(data), object) if kind.hasobject else np.frombuffer(data, kind)
    return values if len(values) == count else np.broadcast_to(values, count)


def pack_rows(rows: Ints) -> bytes:
    # Differences between neighbouring rows are mostly 1, which compresses to almost nothing.
    return zlib.compress(np.diff(rows, prepend=0).astype("<i4").tobytes(), 3)


def unpack_rows(packed: bytes) -> Ints:
    steps = np.frombuffer(zlib.decompress(packed), "<i4")
    return steps if len(steps) == 1 else steps.cumsum(dtype=np.int32)
