"""Matrices in NPZ and MATLAB files. Nothing is unpickled."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from sys import intern
from typing import Any

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.formats.files.context import refuse_large
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.source import Entry, Source, SourceColumn
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import OPEN, YES


def _arrays(export: ExportJob) -> dict[str, Any]:
    matrix = export.matrix
    texts: dict[str, Any] = {"ids": matrix.row_names, matrix.what: matrix.column_names}
    arrays: dict[str, Any] = {
        "values": matrix.values.astype(np.float32),
        "answered": matrix.answered,
        "ruled": matrix.ruled,
    }
    if matrix.what.has_items:
        texts["images"] = matrix.labels.image_names(matrix.rows)
        texts["categories"] = export.category_names
        arrays["category_estimated"] = export.estimated_categories
        texts["splits"] = matrix.labels.items.split[matrix.rows]
        arrays["boxes"] = matrix.labels.items.boxes()[matrix.rows]
        export.lose_shapes()
        export.lose((export.tags.values == YES).sum(), "tag")
    return arrays | {name: np.array(list(values), str) for name, values in texts.items()}


def write_npz(path: Path, export: ExportJob) -> None:
    with open(path, "wb") as file:
        np.savez_compressed(file, **_arrays(export))


def write_mat(path: Path, export: ExportJob) -> None:
    from scipy.io import savemat

    # As objects, texts become cell arrays instead of padded rows of characters.
    arrays = {k: v.astype(object) if v.dtype.kind == "U" else v for k, v in _arrays(export).items()}
    with open(path, "wb") as file:
        savemat(file, arrays, do_compression=True, oned_as="column")
        # In place of the header's date, so that the same matrix gives the same bytes.
        file.seek(0)
        file.write(b"MATLAB 5.0 MAT-file, written by annotator".ljust(116))


def read_npz(dataset: Dataset) -> Source:
    """Read an archive as `write_npz` writes it.

    Only `ids`, `attributes` or `tags`, and `values` are needed.
    """
    path = dataset.path
    source = Source(path.name, files=[path])
    try:
        with np.load(path) as archive:
            refuse_large(path, sum(member.file_size for member in archive.zip.infolist()))
            arrays = dict(archive)
        what: SheetKind = TAGS if TAGS in arrays else ATTRIBUTES
        if not {"ids", what, "values"} <= set(arrays):
            raise ValueError(
                f"it needs “ids”, “attributes” or “tags”, and “values”, "
                f"not {first_few(list(arrays))}"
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
        is_estimated = arrays.pop("category_estimated", np.zeros(len(ids))).reshape(len(ids))
        boxes = arrays.pop("boxes", np.full((len(ids), 4), np.nan)).reshape(len(ids), 4)
        for id, box, image, category, split in zip(
            ids, boxes.astype(float).tolist(), *texts, strict=True
        ):
            place = tuple(box) if np.isfinite(box).all() else None
            source.entries.append(
                Entry(id, image, place, category, split) if what.has_items else Entry(image=id)
            )
    except (ValueError, IndexError, zipfile.BadZipFile) as error:
        raise AnnotatorError(f"{path}: {str(error).rstrip('.')}.") from None
    if dataset.context.accept_estimates:
        answered |= np.isin(values, (0, 1))
        if chances := int((~answered & ~np.isnan(values)).sum()):
            source.warnings.append(f"{counted(chances, 'cell')} skipped, which are not 1 or 0.")
    else:
        for row in np.flatnonzero(is_estimated).tolist():
            source.marks.values[ATTRIBUTES, CATEGORY_NAME][row] = source.entries[row].category
            source.entries[row].category = ""
    for name, column, given in zip(names, values.T, answered.T, strict=True):
        listed = np.flatnonzero(given | ~np.isnan(column))
        source.columns[what].append(
            SourceColumn(name, listed, np.where(given, column, OPEN)[listed].astype(np.int8))
        )
        # No row counts as wholly marked, since each of the two arrays of marks may be deleted.
        if len(guessed := listed[~given[listed]]):
            spelt = (intern(f"{value:.6g}") for value in column[guessed].tolist())
            source.marks.values[what, name] |= zip(guessed.tolist(), spelt, strict=True)
    if unused := sorted(set(arrays) - {"ruled"}):
        source.warnings.append(f"Not imported: the arrays {first_few(unused)}.")
    return source


def _writer(write: Callable[[Path, ExportJob], None], suffix: str, caption: str) -> Writer:
    return Writer(
        write, {suffix: caption}, (suffix,), holds_fields="no", sheets="either", lacks=("note",)
    )


NPZ = Format(
    "npz",
    "NPZ",
    Reader(read_npz, lambda file: file.holds_arrays),
    _writer(write_npz, ".npz", "NumPy archive"),
)
MATLAB = Format("mat", "MATLAB", writer=_writer(write_mat, ".mat", "MATLAB"))
