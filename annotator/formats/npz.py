"""Arrays: matrices in NPZ and MATLAB files, and the user's own vectors. Nothing is unpickled."""

import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from annotator.formats.export import Export
from annotator.formats.reading import refuse_large
from annotator.labels.arrays import Floats
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.records import OPEN, YES, What
from annotator.labels.source import Column, Entry, Source


def _arrays(export: Export) -> dict[str, Any]:
    matrix = export.matrix
    texts: dict[str, Any] = {"ids": matrix.row_names, matrix.what: matrix.column_names}
    arrays: dict[str, Any] = {
        "values": matrix.values.astype(np.float32),
        "answered": matrix.answered,
        "ruled": matrix.ruled,
    }
    if matrix.what == "attributes":
        texts["images"] = matrix.labels.image_names(matrix.rows)
        texts["categories"] = matrix.labels.category_names(matrix.rows)
        texts["splits"] = matrix.labels.items.split[matrix.rows]
        arrays["boxes"] = matrix.labels.items.boxes()[matrix.rows]
        export.lose_shapes()
        export.lose((export.tags.values == YES).sum(), "tag")
    return arrays | {name: np.array(list(values), str) for name, values in texts.items()}


def write_npz(path: Path, export: Export) -> None:
    with open(path, "wb") as file:
        np.savez_compressed(file, **_arrays(export))


def write_mat(path: Path, export: Export) -> None:
    from scipy.io import savemat

    # As objects, texts become cell arrays instead of padded rows of characters.
    arrays = {k: v.astype(object) if v.dtype.kind == "U" else v for k, v in _arrays(export).items()}
    with open(path, "wb") as file:
        savemat(file, arrays, do_compression=True, oned_as="column")
        # In place of the header's date, so that the same matrix gives the same bytes.
        file.seek(0)
        file.write(b"MATLAB 5.0 MAT-file, written by annotator".ljust(116))


def read_npz(path: Path) -> Source:
    """As `write_npz` writes them. Only `ids`, `attributes` or `tags`, and `values` are needed."""
    source = Source(path.name, "npz", files=[path])
    try:
        with np.load(path) as archive:
            refuse_large(path, sum(member.file_size for member in archive.zip.infolist()))
            arrays = dict(archive)
        what: What = "tags" if "tags" in arrays else "attributes"
        if not {"ids", what, "values"} <= set(arrays):
            raise ValueError(
                f"it needs “ids”, “attributes” or “tags”, and “values”, not {some(list(arrays))}"
            )
        ids, names = (arrays.pop(key).astype(str).tolist() for key in ("ids", what))
        values = arrays.pop("values").astype(np.float32)
        if values.shape != (len(ids), len(names)) or len(set(ids)) < len(ids):
            raise ValueError(f"“values” {values.shape} must be distinct ids × names")
        answered = arrays.pop("answered", ~np.isnan(values)).astype(bool)
        if not np.isin(values[answered], (0, 1)).all():
            raise ValueError("“values” must be 1, 0 or NaN where they are answers")
        texts = [
            arrays.pop(key, np.full(len(ids), "")).astype(str).tolist()
            for key in ("images", "categories", "splits")
        ]
        boxes = (
            arrays.pop("boxes", np.full((len(ids), 4), np.nan)).astype(float).reshape(len(ids), 4)
        )
        for id, box, image, category, split in zip(ids, boxes.tolist(), *texts, strict=True):
            place = tuple(box) if np.isfinite(box).all() else None
            source.entries.append(
                Entry(image=id) if what == "tags" else Entry(id, image, place, category, split)
            )
    except (ValueError, IndexError, zipfile.BadZipFile) as error:
        raise AnnotatorError(f"{path}: {str(error).rstrip('.')}.") from None
    for name, column, given in zip(names, values.T, answered.T, strict=True):
        listed = np.flatnonzero(given | ~np.isnan(column))
        source.columns[what].append(
            Column(name, listed, np.where(given, column, OPEN)[listed].astype(np.int8))
        )
    if guesses := int((~answered & ~np.isnan(values)).sum()):
        source.warnings.append(f"{counted(guesses, 'cell')} skipped, which are not answers.")
    if unused := sorted(set(arrays) - {"ruled"}):
        source.warnings.append(f"Not imported: the arrays {some(unused)}.")
    return source


def holds_vectors(path: Path) -> bool:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {"vectors.npy", "values.npy"} & set(archive.namelist()) == {"vectors.npy"}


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
            ids = archive["ids"].astype(str)
            vectors = archive["vectors"].astype(np.float32)
    except (ValueError, zipfile.BadZipFile) as error:
        raise refusal(f"“ids” must be a plain text array and “vectors” numbers ({error})") from None
    if ids.ndim != 1 or vectors.ndim != 2 or len(ids) != len(vectors) or not vectors.size:
        raise refusal(f"“vectors” {vectors.shape} must have one row for each of “ids” {ids.shape}")
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise refusal(f"NaN or infinity in the vector of {some(ids[~finite].tolist())}")
    if repeated := [name for name, count in Counter(ids.tolist()).items() if count > 1]:
        raise refusal(f"more than one vector for {some(repeated)}")
    return ids.tolist(), vectors
