"""The Python API. Everything public here is kept in every later release."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from annotator.common.arrays import Array
from annotator.common.errors import AnnotatorError
from annotator.labels.edits import field_answers, operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Method, Tagger
from annotator.labels.views.field_table import FieldTable
from annotator.labels.views.matrix import Matrix, Values
from annotator.project import ImportOptions, OpenProject

if TYPE_CHECKING:
    import pandas


SheetName: TypeAlias = Literal["attributes", "tags"]


def _check(name: str, value: object, kind: Any) -> None:
    if value not in get_args(kind):
        raise AnnotatorError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}.")


def _sheet(what: str) -> SheetKind:
    _check("what", what, SheetName)
    return SheetKind(what)


def _with_none(column: Array) -> Array:
    """A column of options has None where it is empty, as pandas expects."""
    if column.dtype == object:
        column[column == ""] = None
    return column


class Project:
    """A project file. Every change is saved at once, and can be undone in the window.

    Rows are items and columns attributes; with `what="tags"`, rows are images and columns tags.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, create: bool = False, author: str | None = None
    ) -> None:
        """Open a project. `create` makes the file if it is missing; `author` signs the answers."""
        self._project = OpenProject(Path(path), create)
        self._project.author = author or self._project.author

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._project.close()

    def add(
        self,
        source: str | os.PathLike[str],
        *,
        images: str | os.PathLike[str] | None = None,
        absent_is_no: bool = False,
    ) -> list[str]:
        """Import an annotation file, a schema, a folder or an NPZ of vectors. Returns warnings."""
        options = ImportOptions(images=Path(images) if images else None, absent_is_no=absent_is_no)
        edit, warnings = self._current.read_source(Path(source), options)
        self._project.commit_import(edit)
        self._project.check_images()
        return warnings

    def answer(
        self, row: str, column: str, value: bool | str | None, *, what: SheetName = "attributes"
    ) -> None:
        """Answer a field for an item's id: with an option's name, or True or False. None clears.

        A yes/no field is added if it is new. Options come from a schema, or from the window.
        """
        sheet = _sheet(what)
        project = self._current
        labels = project.labels
        choice = labels.fields.find_choice(column) if sheet.has_items else None
        if (
            choice
            and not isinstance(value, str)
            and (value is not None or labels.attributes.find(column) is not None)
        ):
            choice = None
        if not choice and value is not None and value not in (True, False):
            raise AnnotatorError(
                f"“{column}” is no field with options, so an answer is True, False or None, "
                f"not {value!r}."
            )
        live = ~labels.table(sheet.row_table).removed
        rows = np.flatnonzero((labels.row_names(sheet) == row) & live)
        if not len(rows):
            raise AnnotatorError(f"{project.path}: no {sheet.row_noun} “{row}”.")
        if choice:
            chosen = choice.value_named(value) if isinstance(value, str) else OPEN
            project.edit(field_answers.choose, choice, rows, chosen)
            return
        if labels.terms(sheet).find(column) is None:
            project.edit(operations.add_terms, sheet, [column])
        columns = np.array([labels.terms(sheet).find(column)])
        said = OPEN if value is None else YES if value else NO
        project.edit(operations.answer, sheet, rows, columns, said)

    def complete(self, *, method: Method | None = None, tagger: Tagger | None = None) -> None:
        """Estimate the open cells. A given method or tagger is saved as the project's setting."""
        project = self._current
        method = method or project.settings.method
        tagger = tagger or project.settings.tagger
        _check("method", method, Method)
        _check("tagger", tagger, Tagger)
        project.settings = replace(project.settings, method=method, tagger=tagger)
        for what in SheetKind:
            project.estimates(what)
        project.save_settings()

    def array(
        self, values: Values = "completed", *, what: SheetName = "attributes"
    ) -> NDArray[np.float32]:
        """The up-to-date matrix of `answers` (NaN where open), `completed` or `probabilities`."""
        return self._matrix(values, what).values.astype(np.float32)

    def frame(
        self, values: Values = "completed", *, what: SheetName = "attributes", fields: bool = False
    ) -> "pandas.DataFrame":
        """The same as `array`, with ids as the index and names as the columns.

        With `fields`, there is one column for each field, holding an option's name, or 1 and 0.
        For `probabilities`, each is then followed by `FIELD confidence`.
        """
        import pandas

        if fields:
            table = self._field_table(values, what)
            columns = {
                header: _with_none(column)
                for place in range(len(table.fields))
                for header, column in table.columns(place)
            }
            return pandas.DataFrame(
                columns, pandas.Index(table.labels.items.id[table.rows], name="id")
            )

        matrix = self._matrix(values, what)
        index = pandas.Index(matrix.row_names, name=matrix.what.row_header)
        return pandas.DataFrame(matrix.values.astype(np.float32), index, matrix.column_names)

    def _field_table(self, values: Values, what: SheetName) -> FieldTable:
        _check("values", values, Values)
        sheet = _sheet(what)
        if not sheet.has_items:
            raise AnnotatorError("Fields belong to items, so tags have no frame of fields.")
        project = self._current
        estimates = Estimates() if values == "answers" else project.estimates(sheet)
        return FieldTable.of(project.labels, values, estimates, project.labels.rows(sheet))

    def _matrix(self, values: Values, what: SheetName) -> Matrix:
        _check("values", values, Values)
        sheet = _sheet(what)
        project = self._current
        estimates = Estimates() if values == "answers" else project.estimates(sheet)
        return Matrix.of(project.labels, sheet, values, estimates, project.labels.rows(sheet))

    @property
    def _current(self) -> OpenProject:
        """The project, read again if another program, such as the window, has changed it."""
        if self._project.changed_elsewhere():
            self._project.reload()
        return self._project
