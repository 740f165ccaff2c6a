"""The thread that computes figures for the tables and plots, and its cache of them by column."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from PySide6.QtCore import Signal

from annotator.common.arrays import Ints, among
from annotator.labels.edit import Edit
from annotator.labels.estimates import Estimates, Refit
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import SheetKind
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.widgets.threads import WorkQueue


class Summaries(WorkQueue):
    """Gives each column a version, so that a tick recomputes only the columns that it affects."""

    outdated = Signal()
    """Sent after an edit, and after new estimates."""

    def __init__(self, document: Document, estimates: LiveEstimates) -> None:
        super().__init__(document, 10)
        self._document = document
        self._estimates = estimates
        self._versions = {what: dict[int, int]() for what in SheetKind}
        self._clock = 0
        self._kept = dict[Hashable, Any]()
        self.follow_edit(None)
        estimates.received.connect(self._follow_estimates)
        for signal in (document.edited, estimates.changed):
            signal.connect(self.outdated)

    def scope(self, what: SheetKind, rows: Ints | None = None) -> SheetSlice:
        """A slice of a sheet to summarise: those of `rows`, by default all, not excluded."""
        versions = dict(self._versions[what])
        labels = self._document.labels
        learnt = labels.rows(what)
        columns = labels.terms(what).live()
        if rows is not None:
            learnt = learnt[among(learnt, rows, len(labels.sheets[what].values))]
        estimates = self._estimates[what]
        return SheetSlice(labels, what, estimates, learnt, columns, self._kept, versions)

    def follow_edit(self, edit: Edit | None) -> None:
        for what in SheetKind:
            self._invalidate(what, edit.columns(what) if edit and edit.only_ticks else None)

    def _follow_estimates(self, what: SheetKind, news: Estimates | Refit) -> None:
        if isinstance(news, Refit):
            self._invalidate(what, news.columns.tolist(), news.category_chances is not None)
        else:
            self._invalidate(what, None)

    def _invalidate(
        self, what: SheetKind, columns: list[int] | None, category: bool = False
    ) -> None:
        """Mark the summaries of these columns, or of all, as out of date."""
        count = len(self._document.labels.terms(what))
        ties = self._document.labels.rules_of(what).ties(count)
        if what.has_items:
            # One field's answers and estimates decide where another applies.
            columns = None if self._document.labels.fields.has_conditions else columns
        touched = (
            range(count)
            if columns is None
            else np.flatnonzero(np.isin(ties, ties[columns])).tolist()
        )
        self._clock += 1
        if columns is None or category:
            self._versions[what][CATEGORY_FIELD] = self._clock
        self._versions[what] |= dict.fromkeys(touched, self._clock)
