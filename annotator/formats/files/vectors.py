"""The user's own vectors, in an NPZ file. Nothing is unpickled."""

import zipfile
from collections import Counter
from pathlib import Path

import numpy as np

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few


def holds_vectors(path: Path) -> bool:
    """Whether a file is an NPZ archive of vectors rather than of a matrix of labels."""
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {"vectors.npy", "values.npy"} & set(archive.namelist()) == {"vectors.npy"}


def read_vectors(path: Path) -> tuple[list[str], Floats]:
    """The ids in an NPZ file, and a vector for each."""

    def refusal(problem: str) -> AnnotatorError:
        return AnnotatorError(f"{path}: {problem}.")

    with open(path, "rb") as file:
        if not zipfile.is_zipfile(file):
            raise refusal("not an NPZ archive")
    try:
        with np.load(path) as archive:
            if not {"ids", "vectors"} <= set(archive):
                raise refusal(
                    f"needs the arrays “ids” and “vectors”, and has {first_few(list(archive))}"
                )
            ids = archive["ids"].astype(str)
            vectors = archive["vectors"].astype(np.float32)
    except (ValueError, zipfile.BadZipFile) as error:
        raise refusal(f"“ids” must be a plain text array and “vectors” numbers ({error})") from None
    if ids.ndim != 1 or vectors.ndim != 2 or len(ids) != len(vectors) or not vectors.size:
        raise refusal(f"“vectors” {vectors.shape} must have one row for each of “ids” {ids.shape}")
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise refusal(f"NaN or infinity in the vector of {first_few(ids[~finite].tolist())}")
    if repeated := [name for name, count in Counter(ids.tolist()).items() if count > 1]:
        raise refusal(f"more than one vector for {first_few(repeated)}")
    return ids.tolist(), vectors
