"""The Python API. Everything public here is kept in every later release."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from annotator import project as inner
from annotator.labels import operations
from annotator.labels.answers import WHATS
from annotator.labels.edit import ROWS_OF
from annotator.labels.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.matrix import Matrix, Values
from annotator.labels.records import NO, OPEN, YES, What
from annotator.labels.settings import Method, Tagger

if TYPE_CHECKING:
    import pandas


def _check(name: str, value: object, kind: Any) -> None:
    if value not in get_args(kind):
        raise AnnotatorError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}.")


class Project:
    """A project file. Every change is saved at once, and can be undone in the window.

    Rows are items and columns attributes; with `what="tags"`, rows are images and columns tags.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, create: bool = False, author: str | None = None
    ) -> None:
        """`create` makes the file if it is missing. `author` signs the answers."""
        self._project = inner.Project(Path(path), create)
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
        """Import an annotation file, a folder or an NPZ of vectors. Returns the warnings."""
        options = inner.ImportOptions(
            images=Path(images) if images else None, absent_is_no=absent_is_no
        )
        edit, warnings = self._current.read_source(Path(source), options)
        self._project.commit(edit)
        self._project.check_images()
        return warnings

    def answer(
        self, row: str, column: str, value: bool | None, *, what: What = "attributes"
    ) -> None:
        """Say yes or no for an item's id and an attribute, which is added if new. None clears."""
        _check("what", what, What)
        if value is not None and value not in (True, False):
            raise AnnotatorError(f"An answer is True, False or None, not {value!r}.")
        labels = self._current.labels
        table = labels.table(ROWS_OF[what])
        if not len(rows := np.flatnonzero((labels.row_names(what) == row) & ~table.removed)):
            raise AnnotatorError(
                f"{self._project.path}: no {'item' if what == 'attributes' else 'image'} “{row}”."
            )
        if labels.terms(what).find(column) is None:
            self._project.edit(operations.add_terms, what, [column])
        said = OPEN if value is None else YES if value else NO
        self._project.edit(
            operations.answer, what, rows, np.array([labels.terms(what).find(column)]), said
        )

    def complete(self, *, method: Method | None = None, tagger: Tagger | None = None) -> None:
        """Estimate the open cells. What is given is saved as the project's setting."""
        project = self._current
        _check("method", method := method or project.settings.method, Method)
        _check("tagger", tagger := tagger or project.settings.tagger, Tagger)
        project.settings = replace(project.settings, method=method, tagger=tagger)
        for what in WHATS:
            project.estimates(what)
        project.save_settings()

    def array(
        self, values: Values = "completed", *, what: What = "attributes"
    ) -> NDArray[np.float32]:
        """`answers` (NaN where open), `completed` or `probabilities`, brought up to date."""
        return self._matrix(values, what).values.astype(np.float32)

    def frame(
        self, values: Values = "completed", *, what: What = "attributes"
    ) -> "pandas.DataFrame":
        """The same as `array`, with ids as the index and names as the columns."""
        import pandas

        matrix = self._matrix(values, what)
        index = pandas.Index(matrix.row_names, name="id" if what == "attributes" else "image")
        return pandas.DataFrame(matrix.values.astype(np.float32), index, matrix.column_names)

    def _matrix(self, values: Values, what: What) -> Matrix:
        _check("values", values, Values)
        _check("what", what, What)
        project = self._current
        estimates = Estimates() if values == "answers" else project.estimates(what)
        return Matrix.of(project.labels, what, values, estimates, project.labels.rows(what))

    @property
    def _current(self) -> inner.Project:
        """A notebook often has the window open beside it."""
        if self._project.file.changed_elsewhere():
            self._project.reload()
        return self._project
