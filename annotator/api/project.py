"""A project, for scripts and notebooks."""

import os
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from annotator.api.frames import data_frame
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_report
from annotator.labels.edits import field_answers, operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Method, Tagger
from annotator.labels.views.batches import batch_rows
from annotator.labels.views.field_table import FieldTable
from annotator.labels.views.matrix import Matrix, Values
from annotator.project import AskOptions, ExportOptions, ImportOptions, OpenProject

if TYPE_CHECKING:
    import pandas


SheetName: TypeAlias = Literal["attributes", "tags"]


def _check(name: str, value: object, kind: Any) -> None:
    if value not in get_args(kind):
        raise AnnotatorError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}.")


def _sheet(what: str) -> SheetKind:
    _check("what", what, SheetName)
    return SheetKind(what)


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
        """Import annotations, a schema, a folder, a model or vectors. Returns warnings."""
        options = ImportOptions(images=Path(images) if images else None, absent_is_no=absent_is_no)
        edit, warnings = self._current.read_source(Path(source), options)
        self._project.commit_import(edit)
        self._project.check_images()
        return warnings

    def analyse(self, *, encoder: str | None = None, scheduler: str | None = None) -> list[str]:
        """Embed the images that are not embedded yet, here or on a Dask cluster. Returns warnings.

        A given encoder is saved as the project's, if it loads.
        """
        return self._current.analyse_with(encoder, None, scheduler or "", no_report)[1]

    def ask(
        self,
        count: int,
        out: str | os.PathLike[str] | None = None,
        *,
        what: SheetName = "attributes",
        second_looks: bool = False,
        batch: str | None = None,
    ) -> "pandas.DataFrame":
        """The fields or tags most worth answering. `out` gets them too, to fill in and `add`."""
        sheet = _sheet(what)
        if not isinstance(count, Integral) or count < 1:
            raise AnnotatorError(f"count must be a number from 1 up, not {count!r}.")
        project = self._current
        only = batch_rows(project.labels, batch)[sheet] if batch else None
        options = AskOptions(sheet, count, sheet.has_items or second_looks, second_looks, only)
        table = project.ask(Path(out), options)[0] if out else project.questions(options)
        return data_frame(table.columns)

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

    def complete(
        self, *, method: Method | None = None, tagger: Tagger | None = None, tune: bool = False
    ) -> None:
        """Estimate the open cells. A given method or tagger is saved as the project's setting.

        `tune` first tunes the encoder on the answers.
        """
        project = self._current
        method = method or project.settings.method
        tagger = tagger or project.settings.tagger
        _check("method", method, Method)
        _check("tagger", tagger, Tagger)
        project.settings = replace(project.settings, method=method, tagger=tagger)
        if tune:
            list(project.tune(project.tuning_job()))
            project.analyse_all(no_report)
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
            columns = (pair for place in range(len(table.fields)) for pair in table.columns(place))
            return data_frame(columns, table.labels.items.id[table.rows])
        matrix = self._matrix(values, what)
        index = pandas.Index(matrix.row_names, name=matrix.what.row_header)
        return pandas.DataFrame(matrix.values.astype(np.float32), index, matrix.column_names)

    def export(
        self,
        out: str | os.PathLike[str],
        values: Values = "completed",
        *,
        what: SheetName = "attributes",
        fields: bool = False,
        format: str | None = None,
        sources: bool = False,
        batch: str | None = None,
    ) -> list[str]:
        """Write a file as `annotator export` does. Returns warnings."""
        _check("values", values, Values)
        project = self._current
        only = batch_rows(project.labels, batch) if batch else None
        options = ExportOptions(
            _sheet(what), values, format, sources=sources, only=only, fields=fields
        )
        return project.export(Path(out), options).warnings

    def train(self, out: str | os.PathLike[str]) -> list[str]:
        """Save what was learnt as `NAME.model`, or as `NAME.onnx`. Returns warnings."""
        return self._current.train(Path(out), no_report)[1]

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
