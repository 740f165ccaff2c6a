"""NumPy archives: matrices out, and the user's own vectors in. Nothing is unpickled."""

import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from annotator.labels.arrays import Floats
from annotator.labels.errors import AnnotatorError, some
from annotator.labels.matrix import Matrix


def write_npz(path: Path, matrix: Matrix) -> None:
    texts: dict[str, Any] = {"ids": matrix.row_names, matrix.what: matrix.column_names}
    arrays: dict[str, Any] = {
        "values": matrix.values.astype(np.float32),
        "answered": matrix.answered,
        "ruled": matrix.ruled,
    }
    if matrix.what == "attributes":
        texts["images"] = matrix.labels.image_names(matrix.rows)
        texts["categories"] = matrix.labels.category_names(matrix.rows)
        arrays["boxes"] = matrix.labels.items.boxes()[matrix.rows]
    arrays |= {name: np.array(list(values), str) for name, values in texts.items()}
    with open(path, "wb") as file:
        np.savez_compressed(file, **arrays)


def read_vectors(path: Path) -> tuple[list[str], Floats]:
    def refusal(problem: str) -> AnnotatorError:
        return AnnotatorError(f"{path}: {problem}.")

    with open(path, "rb") as file:
        if not zipfile.is_zipfile(file):
            raise refusal("not an NPZ archive")
    try:
        with np.load(path) as archive:
            if not {"ids", "vectors"} <= set(archive):
                raise refusal(
                    f"needs the arrays “ids” and “vectors”, and has {some(list(archive))}"
                )
            ids, vectors = archive["ids"].astype(str), archive["vectors"].astype(np.float32)
    except (ValueError, zipfile.BadZipFile) as error:
        raise refusal(f"“ids” must be a plain text array and “vectors” numbers ({error})") from None
    if ids.ndim != 1 or vectors.ndim != 2 or len(ids) != len(vectors) or not vectors.size:
        raise refusal(f"“vectors” {vectors.shape} must have one row for each of “ids” {ids.shape}")
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise refusal(f"NaN or infinity in the vector of {some(ids[~finite].tolist())}")
    if repeated := [name for name, count in Counter(ids.tolist()).items() if count > 1]:
        raise refusal(f"more than one vector for {some(repeated)}")
    return ids.tolist(), vectors
