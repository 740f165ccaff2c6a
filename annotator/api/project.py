"""A project, for scripts and notebooks."""

import dataclasses
import os
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from annotator.api.frames import data_frame
from annotator.api.remedies import naming_remedies
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import no_report
from annotator.labels.clues.hints import remove_hints
from annotator.labels.edits import field_answers, operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Method, Tagger
from annotator.labels.tables import folded
from annotator.labels.views.batches import batch_rows
from annotator.labels.views.corrected import learnt_names
from annotator.labels.views.outgoing.matrix import Matrix, Values
from annotator.labels.views.outgoing.withheld import withheld
from annotator.project import AskOptions, ExportOptions, ImportOptions, OpenProject, shown_estimates
from annotator.project.file_kinds import Defaults
from annotator.project.hints.accuracy import accuracy_columns, source_accuracies
from annotator.project.hints.guessing import GuesserAddress, Guessing
from annotator.project.quality import quality_json

if TYPE_CHECKING:
    import pandas


SheetName: TypeAlias = Literal["attributes", "tags"]


def _check(name: str, value: object, kind: Any) -> None:
    if value not in get_args(kind):
        raise AnnotatorError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}.")


def _sheet(what: str) -> SheetKind:
    _check("what", what, SheetName)
    return SheetKind(what)


def _refuse_slip(name: str, known: list[str]) -> None:
    """Names that differ only in their digits are a series, and no slip."""
    letters = {re.sub(r"\d", "", folded(own)): own for own in known}
    given = re.sub(r"\d", "", folded(name))
    if given not in letters and (close := get_close_matches(given, letters, 1, cutoff=0.85)):
        raise AnnotatorError(
            f"There is no “{name}”. The nearest is “{letters[close[0]]}”. To add it, pass "
            "extend=True."
        )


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

    @naming_remedies()
    def add(
        self,
        source: str | os.PathLike[str],
        *,
        images: str | os.PathLike[str] | None = None,
        absent_is_no: bool = False,
        extend: bool = False,
        replace: bool = False,
        defaults: Defaults = "auto",
        encoding: str | None = None,
        accept_estimates: bool = False,
        only_changes: bool = False,
        hints: bool = False,
    ) -> list[str]:
        """Import annotations, a schema, a folder, a model or vectors. Returns warnings.

        The arguments mean what the flags of `annotator import` do.
        """
        _check("defaults", defaults, Defaults)
        options = ImportOptions(
            images=Path(images) if images else None,
            absent_is_no=absent_is_no,
            extend=extend,
            replace=replace,
            defaults=defaults,
            encoding=encoding,
            accept_estimates=accept_estimates,
            only_changes=only_changes,
            hints=hints,
        )
        edit, notes = self._current.read_source(Path(source), options)
        self._project.commit_import(edit)
        self._project.check_images()
        return notes

    def merge(self, *others: str | os.PathLike[str]) -> list[str]:
        """Bring other projects' work into this one, as one edit. They are only read.

        Returns warnings: of disagreements, names that clash, and answers on something deleted.
        """
        edit, notes = self._current.plan_merge([Path(other) for other in others])
        self._project.commit(edit)
        return notes

    @naming_remedies()
    def analyse(
        self,
        *,
        encoder: str | None = None,
        scheduler: str | None = None,
        range: Sequence[float] | None = None,
        bands: Sequence[int] | None = None,
    ) -> list[str]:
        """Embed the images that are not embedded yet, here or on a Dask cluster. Returns warnings.

        A given encoder is saved as the project's. One that cannot be loaded raises an error.
        The `range` and `bands` by which deep pictures are shown are saved too; `()` is automatic.
        """
        project = self._current
        project.set_levels(project.settings.levels.changed(range, bands))
        return project.analyse_with(encoder, None, scheduler or "", no_report)[1]

    @naming_remedies()
    def ask(
        self,
        count: int,
        out: str | os.PathLike[str] | None = None,
        *,
        what: SheetName | None = None,
        second_looks: bool = False,
        batch: str | None = None,
        overwrite: bool = False,
    ) -> "pandas.DataFrame":
        """The next questions, with checks among them. `out` gets them too, to fill in and `add`.

        By default they are on the fields and, once those are done, on the tags.
        """
        sheet = _sheet(what) if what else None
        if not isinstance(count, Integral) or count < 1:
            raise AnnotatorError(f"count must be a number from 1 up, not {count!r}.")
        project = self._current
        only = batch_rows(project.labels, batch) if batch else None
        options = AskOptions(sheet, count, second_looks, only)
        table = (
            project.ask(Path(out), options, overwrite=overwrite)[0]
            if out
            else project.questions(options)
        )
        return data_frame(table.columns)

    def quality(self) -> dict[str, Any]:
        """What to do `next`, and the score of the `table` and of each of its `fields`."""
        project = self._current
        return quality_json(project.quality())

    @naming_remedies()
    def guess(
        self, *, server: str | None = None, model: str | None = None, count: int | None = None
    ) -> list[str]:
        """Have a vision-language model give hints, as `annotator guess` does. Returns warnings."""
        if count is not None and (not isinstance(count, Integral) or count < 1):
            raise AnnotatorError(f"count must be a number from 1 up, not {count!r}.")
        guessing = Guessing(self._current, GuesserAddress.of(server, model), count)
        if server:
            print(guessing.announcement, file=sys.stderr)
        return guessing.run(no_report).warnings

    def hints(self) -> "pandas.DataFrame":
        """How good each source of hints is on each field, in percent, with 95 % intervals."""
        return data_frame(accuracy_columns(source_accuracies(self._current)))

    def remove_hints(self, source: str) -> None:
        self._current.edit(remove_hints, source)

    def rates(self, by: str | None = None) -> "pandas.DataFrame":
        """How common each option is in each group, with 95 % intervals.

        `by` is a field, a detail, "split", "batch" or "all". By default it is the category.
        """
        return data_frame(self._current.rates(by))

    def answer(
        self,
        row: str,
        column: str,
        value: bool | str | None,
        *,
        what: SheetName = "attributes",
        extend: bool = False,
    ) -> None:
        """Answer a field for an item's id: with an option's name, or True or False. None clears.

        A yes/no field is added if it is new, but one that looks like a slip for another only with
        `extend`. Options come from a schema, or from the window.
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
            if not extend:
                _refuse_slip(
                    column, [labels.value_name(sheet, key) for key in labels.value_keys(sheet)]
                )
            project.edit(operations.add_terms, sheet, [column])
        columns = np.array([labels.terms(sheet).find(column)])
        said = OPEN if value is None else YES if value else NO
        project.edit(operations.answer, sheet, rows, columns, said)

    def complete(
        self,
        *,
        method: Method | None = None,
        tagger: Tagger | None = None,
        tune: bool = False,
        ignore_details: Iterable[str] | None = None,
    ) -> None:
        """Estimate the open cells. A given method or tagger is saved as the project's setting.

        So are the details to ignore. `tune` first tunes the encoder on the answers.
        """
        project = self._current
        method = method or project.settings.method
        tagger = tagger or project.settings.tagger
        _check("method", method, Method)
        _check("tagger", tagger, Tagger)
        project.settings = dataclasses.replace(project.settings, method=method, tagger=tagger)
        if ignore_details is not None:
            project.ignore_details(
                [ignore_details] if isinstance(ignore_details, str) else ignore_details
            )
        if tune:
            list(project.tune(project.tuning_job()))
            project.analyse_all(no_report)
        for what in SheetKind:
            project.estimates(what)
        project.save_settings()

    def array(
        self, values: Values = "completed", *, what: SheetName = "attributes", fill: bool = False
    ) -> NDArray[np.float32]:
        """The up-to-date matrix of `answers` (NaN where open), `completed` or `probabilities`.

        It has a column for each option. Without `fill`, what is not learnt is not completed.
        """
        return self._matrix(values, _sheet(what), fill, by_field=False).values.astype(np.float32)

    def frame(
        self,
        values: Values = "completed",
        *,
        what: SheetName = "attributes",
        fields: bool = True,
        fill: bool = False,
    ) -> "pandas.DataFrame":
        """The same as `array`, with ids as the index and a column for each field or tag.

        A field holds an option's name, or 1 and 0, and for `probabilities` is followed by
        `FIELD confidence`. Without `fields`, each option has a column, as in `array`.
        """
        import pandas

        sheet = _sheet(what)
        shown = self._matrix(values, sheet, fill, fields)
        labels = shown.labels
        if shown.by_field:
            columns = (pair for place in range(len(shown.fields)) for pair in shown.columns(place))
            frame = data_frame(columns, labels.items.id[shown.rows])
        else:
            index = pandas.Index(shown.row_names, name=sheet.row_header)
            frame = pandas.DataFrame(shown.values.astype(np.float32), index, shown.column_names)
        headers = [str(frame.index.name), *frame.columns]
        self._project.note_frame(shown, headers, learnt_names(labels, {sheet: shown.estimates}))
        return frame

    @naming_remedies()
    def export(
        self,
        out: str | os.PathLike[str],
        values: Values = "completed",
        *,
        what: SheetName | None = None,
        fields: bool = True,
        format: str | None = None,
        sources: bool = True,
        batch: str | None = None,
        fill: bool = False,
        overwrite: bool = False,
    ) -> list[str]:
        """Write a file as `annotator export` does. Returns warnings."""
        _check("values", values, Values)
        project = self._current
        only = batch_rows(project.labels, batch) if batch else None
        options = ExportOptions(
            _sheet(what) if what else None,
            values,
            format,
            sources=sources,
            overwrite=overwrite,
            only=only,
            fields=fields,
            fill=fill,
        )
        return project.export(Path(out), options).warnings

    @naming_remedies()
    def train(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> list[str]:
        """Save what was learnt as `NAME.model`, or as `NAME.onnx`. Returns warnings."""
        return self._current.train(Path(out), no_report, overwrite)[1]

    def _matrix(self, values: Values, what: SheetKind, fill: bool, by_field: bool) -> Matrix:
        """The values to show. Warns of the cells that the estimates leave empty."""
        _check("values", values, Values)
        project = self._current
        rows = project.labels.rows(what)
        estimates = Estimates()
        if values != "answers":
            estimates = shown_estimates(project.estimates_to_export(what), values, fill)
        if sentences := withheld(project.labels, what, estimates, rows):
            warnings.warn(" ".join([*sentences, "fill=True guesses anyway."]), stacklevel=3)
        return Matrix.of(project.labels, what, values, estimates, rows, by_field)

    @property
    def _current(self) -> OpenProject:
        """The project, read again if another program, such as the window, has changed it."""
        if self._project.changed_elsewhere():
            self._project.reload()
        return self._project
