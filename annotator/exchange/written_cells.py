"""The values that an export held, by name, so that a person's changes to it can be told."""

import io
import json
import zipfile
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.tasks import checkpoint
from annotator.formats.shared.export_job import ExportJob
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, member_name, option_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import OPEN
from annotator.labels.views.outgoing.matrix import Matrix


class WrittenColumn(NamedTuple):
    """One field, attribute or tag of an export. Arrays are by the rows of its sheet."""

    what: SheetKind
    name: str
    options: Sequence[str]
    """Empty for yes and no."""
    values: Ints
    """A place among the options, YES or NO; OPEN for an empty cell."""
    guessed: Bools

    @property
    def is_category(self) -> bool:
        return self.name == CATEGORY_NAME and bool(self.options)


class WrittenCells(NamedTuple):
    rows: dict[SheetKind, list[str]]
    """The items' ids, and the images' names."""
    columns: list[WrittenColumn]

    @classmethod
    def of(cls, job: ExportJob, sheets: Collection[SheetKind]) -> "WrittenCells":
        """What a job has written of these sheets."""
        matrices = [matrix for matrix in (job.attributes, job.tags) if matrix.what in sheets]
        columns = list(_of_items(job)) if ATTRIBUTES in sheets else []
        columns += _of_matrix(job.tags) if TAGS in sheets else ()
        columns = [column for column in columns if column.name != job.flag]
        return cls({matrix.what: matrix.row_names for matrix in matrices}, columns)

    @classmethod
    def of_frame(cls, shown: Matrix) -> "WrittenCells":
        return cls({shown.what: shown.row_names}, list(_of_matrix(shown)))

    @property
    def holds_estimates(self) -> bool:
        return any(column.guessed.any() for column in self.columns)

    def packed(self) -> bytes:
        names = [(column.what, column.name, column.options) for column in self.columns]
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            put = partial(archive.writestr, compress_type=zipfile.ZIP_DEFLATED, compresslevel=1)
            # Without a date, the same export gives the same bytes.
            put(zipfile.ZipInfo("names"), json.dumps([self.rows, names]))
            for place, column in enumerate(self.columns):
                checkpoint()
                codes = 2 * column.values.astype(_code_type(column.options)) + column.guessed
                put(zipfile.ZipInfo(str(place)), codes.tobytes())
        return data.getvalue()

    @classmethod
    def unpacked(cls, data: bytes) -> "WrittenCells":
        columns = []
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            rows, names = json.loads(archive.read("names"))
            for place, (what, name, options) in enumerate(names):
                codes = np.frombuffer(archive.read(str(place)), _code_type(options))
                columns.append(
                    WrittenColumn(SheetKind(what), name, options, codes >> 1, codes & 1 == 1)
                )
        return cls({SheetKind(what): names for what, names in rows.items()}, columns)


def _code_type(options: Sequence[str]) -> str:
    return "<i2" if options else "i1"


def _of_items(job: ExportJob) -> Iterator[WrittenColumn]:
    if not job.by_field and (category := job.labels.fields.get(CATEGORY_FIELD)):
        values = category.values_of(job.categories)
        guessed = job.estimated_categories
        yield WrittenColumn(ATTRIBUTES, category.name, category.options, values, guessed)
    yield from _of_matrix(job.table if job.by_field else job.attributes)


def _of_matrix(matrix: Matrix) -> Iterator[WrittenColumn]:
    """A probability stands for its likelier value, to which a spreadsheet may round it."""
    groups = matrix.labels.terms(matrix.what).group
    for place, name in enumerate(matrix.column_names):
        options = matrix.options(place)
        values = np.maximum(matrix.shown[:, place], OPEN).astype(_code_type(options))
        if matrix.holds_probabilities:
            values = np.where(values == OPEN, values, matrix.chances[:, place] >= 0.5)
        group = "" if matrix.by_field else groups[matrix.keys[place]]
        # Most formats name an option after its field, even if its attribute is not.
        as_option = member_name(group, option_name(group, name)) if group else name
        for spelt in dict.fromkeys([name, as_option]):
            yield WrittenColumn(matrix.what, spelt, options, values, matrix.unanswered(place))
