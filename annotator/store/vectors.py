"""The user's vectors, left in the project file until a model needs them."""

import sqlite3
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.store.failures import explaining


@dataclass(frozen=True)
class StoredVectors:
    """A reference to one block of vectors in the project file.

    It is small to hand to another process, and `np.asarray` reads it there.
    """

    path: Path
    number: int
    shape: tuple[int, int]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        # SQLite would make an empty file in its place.
        if not self.path.exists():
            raise AnnotatorError(f"{self.path}: it was moved or deleted.")
        with explaining(self.path), closing(sqlite3.connect(self.path, timeout=60)) as db:
            query = "SELECT data FROM vectors WHERE id = ?"
            ((data,),) = db.execute(query, (self.number,)).fetchall()
            return np.frombuffer(zlib.decompress(data), "<f4").reshape(self.shape)


def pack_vectors(vectors: Floats) -> bytes:
    # They hardly compress, so this is for the checksum alone.
    return zlib.compress(vectors.astype("<f4").tobytes(), 0)
