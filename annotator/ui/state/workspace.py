"""An open project as the panels see it: edits go in, and signals come out."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from annotator.common.arrays import Ints, among
from annotator.common.errors import AnnotatorError
from annotator.common.memory import give_back_memory
from annotator.labels.edit import Edit
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates, Refit
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.labels.views.cells import Cells
from annotator.labels.views.field_cells import AnyCells, FieldCells, value_cells
from annotator.labels.views.filter import Filter
from annotator.labels.views.option_offer import OptionOffer
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project import ChangedElsewhere, NetworkUnavailable, OpenProject, StoredChange
from annotator.project.background import (
    ANALYSING,
    AnalysisProgress,
    Failure,
    SearchFailed,
    SearchResult,
    TuningEnded,
    TuningProgress,
    UnreadableImages,
)
from annotator.project.feed import Feed
from annotator.ui.state.notices import Notices
from annotator.ui.state.options import Options
from annotator.ui.state.pictures import Pictures
from annotator.ui.state.selection import Selection, index_of
from annotator.ui.widgets.threads import WorkQueue, painting_meanwhile, soon, when_free

P = ParamSpec("P")
# The first picture comes before the learners, which take every core as they load.
START_MS = 400
LAST_BACKUP_SECONDS = 0.3
FEW_CELLS = 10
# Replacing this many estimates frees enough memory to be worth giving back.
MANY_ESTIMATES = 30_000_000
ENOUGH_ANALYSED = 16
OTHER_ANSWERS = (operations.confirm, operations.sweep, operations.tag, field_answers.sweep_choices)
TICKS = (
    operations.answer,
    field_answers.choose,
    field_answers.answer_all,
    field_answers.confirm_all,
)


class Workspace(QObject):
    """An open project with its estimates, selection and background work, shared by all panels."""

    edited = Signal()
    """Sent after any edit. It follows `reshaped`, or `answered` if the edit only answered cells."""
    reshaped = Signal()
    answered = Signal(object, object)
    """Sent after an edit that only answered cells, with the sheet and the rows."""
    gave_answers = Signal()
    """Sent when a person has answered something here. Undo and redo do not count."""
    estimated = Signal(object)
    """Sent when new estimates arrive, with their sheet."""
    progressed = Signal()
    failed = Signal(str)
    lacks_network = Signal(str)
    """Sent when analysis has stopped, with the reason why a network cannot be loaded."""
    unsaved = Signal(object)
    """Sent with the error that kept an edit from being made."""
    found = Signal(object)
    """Sent with a search's result, or None if it failed."""
    tuning_heard = Signal(object)
    """Sent with each message about tuning, and with each failure of the process that does it."""
    _received = Signal(str, object)

    def __init__(self, project: OpenProject, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.closed = False
        self.last_folder = str(project.path.parent)
        """Where the dialogs for importing and exporting start."""
        project.expect_many_edits()
        self.notices = Notices(self)
        self.options = Options(self)
        self.pictures = Pictures(project, self)
        self.summaries = WorkQueue(self, 10)
        self.questions = WorkQueue(self, 10)
        """For what a person is waiting for, which must not queue behind the summaries."""
        self.chores = WorkQueue(self, 10)
        self.surveys = WorkQueue(self, 10)
        self.progress = AnalysisProgress("starting", 0, 0, {})
        self.failures = dict[str, str]()
        self.estimates = {
            what: project.saved_estimates(what, outdated_too=True) or Estimates()
            for what in SheetKind
        }
        self._unsaved = set[SheetKind]()
        self._warned = set[str]()
        self._versions = {what: dict[int, int]() for what in SheetKind}
        self._clock = 0
        self._kept = dict[Hashable, Any]()
        for what in SheetKind:
            self._touch(what, None)
        self._received.connect(self._arrive, Qt.ConnectionType.QueuedConnection)
        self.feed = Feed(project.path, self._received.emit)
        self.background = self.feed.background
        self.pictures.regions_wanted.connect(self.background.cut_regions)
        self.selection = Selection(project, self._passing, self)
        self.selection.moved.connect(self._hurry)
        self._tell_all()
        # Analysis starts at once: it has the most to load, and its priority is the lowest.
        self.background.analysis.start()
        soon(self, START_MS, lambda: None if self.closed else self.background.start())()

    def close(self, remembered: dict[str, dict[str, object]]) -> None:
        """Stop all work, keep the estimates and what is `remembered`, and close the project."""
        self.closed = True
        queues = self.summaries, self.questions, self.chores, self.surveys
        for part in (self.background, self.pictures, *queues):
            part.stop()
        # Neither holds anyone's work, so a read-only project closes without complaint.
        with suppress(AnnotatorError):
            for name, value in remembered.items():
                self.project.remember(name, value)
        with suppress(AnnotatorError):
            for what, estimates in self.estimates.items():
                fresh = self.up_to_date(what) and not self.progress.stage
                if what in self._unsaved and estimates.values.size:
                    self.project.save_estimates(what, estimates, fresh)
        self.project.close(backup_seconds=LAST_BACKUP_SECONDS)

    # Reading

    @property
    def labels(self) -> Labels:
        return self.project.labels

    @property
    def problems(self) -> dict[int, str]:
        """The reason why each unreadable image cannot be read, by image."""
        return self.pictures.problems

    def _passing(self, conditions: Filter) -> tuple[Ints, Ints]:
        return conditions.apply(self.labels, self.estimates, self.pictures.unreadable())

    def cells(self, what: SheetKind, rows: Ints, columns: Ints) -> Cells:
        return Cells(self.labels, what, self.estimates[what], rows, columns)

    def values(self, what: SheetKind, rows: Ints, keys: Ints) -> AnyCells:
        """Items × fields, or images × tags."""
        return value_cells(self.labels, what, self.estimates[what], rows, keys)

    def field_cells(self, items: Ints, keys: Ints) -> FieldCells:
        return FieldCells(self.labels, self.estimates[ATTRIBUTES], items, keys)

    def offer(self, field: Field | None, items: Ints) -> OptionOffer | None:
        """The options to put to a person for some items; None unless the field is a choice."""
        if not field or not field.is_choice or not len(items):
            return None
        return OptionOffer.for_items(self.labels, self.estimates[ATTRIBUTES], field, items)

    def scope(self, what: SheetKind, rows: Ints | None = None) -> SheetSlice:
        """A slice of a sheet for the summaries' thread to work on.

        It holds those of `rows`, by default all, that are learnt from.
        """
        versions = dict(self._versions[what])
        labels = self.labels
        learnt = labels.rows(what)
        columns = labels.terms(what).live()
        if rows is not None:
            learnt = learnt[among(learnt, rows, len(labels.sheets[what].values))]
        estimates = self.estimates[what]
        return SheetSlice(labels, what, estimates, learnt, columns, self._kept, versions)

    def showable(self, what: SheetKind, filtered: bool = True) -> Ints:
        """The rows to ask about: those with a picture, unless the project has none at all."""
        rows = self.labels.rows(what)
        size = len(self.labels.sheets[what].values)
        images = self.labels.items.image[rows] if what.has_items else rows
        pictured = ~self.pictures.unreadable()[images]
        rows = rows[pictured] if pictured.any() else rows
        if not filtered:
            return rows
        rows = rows[among(rows, self.selection.shown(what), size)]
        if self.progress.stage == ANALYSING:
            # The model can say nothing yet of the others, nor learn from them.
            analysed = self.estimates[what].likeness.at(rows).vectors.any(axis=1)
            rows = rows[analysed] if analysed.sum() >= ENOUGH_ANALYSED else rows
        return rows

    def nothing_to_ask(self, what: SheetKind, pinned: bool = False) -> str:
        """The message that says why there is no question to ask."""
        if not len(self.labels.value_keys(what)):
            return f"There are no {what.value_noun}s to ask about yet. F2 adds some."
        subject = "this one" if pinned else f"the {what.value_noun}s"
        scope = "" if self.selection.filter == Filter() else " under the current filter"
        return f"Nothing is left to ask about {subject}{scope}."

    def caught_up(self, what: SheetKind) -> bool:
        """Whether the estimates know of every answer, if only by a quick refit."""
        return self.estimates[what].revision >= self.feed.wanted[what]

    def up_to_date(self, what: SheetKind) -> bool:
        """Whether the estimates come from a complete fit that knows of every answer."""
        return self.estimates[what].settled and self.caught_up(what)

    # Editing

    def do(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Make one of `labels.edits`. Returns whether anything changed."""

        def store() -> StoredChange:
            return self.project.store(self.project.draft(operation, *args, **kwargs))

        # Handing a tick to a thread would take longer than the tick.
        sizes = [np.size(argument) for argument in args if isinstance(argument, np.ndarray)]
        sizes += [a.answers.size for a in args if isinstance(a, FieldCells)]
        quick = operation in TICKS and math.prod(sizes) <= FEW_CELLS
        # Rows keep their numbers, so the operation means the same after another program's edit.
        done = self.attempt(store, quick, repeatable=True)
        if done and operation in (*TICKS, *OTHER_ANSWERS):
            self.gave_answers.emit()
        return done

    def commit(self, edit: Edit) -> bool:
        """Store and apply a prepared edit. Returns whether anything changed."""
        return self.attempt(partial(self.project.store, edit))

    def commit_import(self, edit: Edit) -> bool:
        """Commit an import, and start using its vectors or its model if it has any."""
        done = self.commit(edit)
        if done and self.project.follow_import(edit):
            self.start_over()
        return done

    def undo(self) -> bool:
        return self.attempt(partial(self.project.store_step, undo=True))

    def redo(self) -> bool:
        return self.attempt(partial(self.project.store_step, undo=False))

    def reload(self) -> None:
        """Pick up what another program has written."""
        self.attempt(self.project.reread)

    def set_settings(self, settings: Settings) -> None:
        self.project.settings = settings
        self.project.save_settings()
        self.start_over()

    def start_over(self) -> None:
        """Analyse the images again, and fit the models again."""
        self._unsettle()
        self._tell_all()
        self.progressed.emit()

    def attempt(
        self, store: Callable[[], StoredChange], quick: bool = False, repeatable: bool = False
    ) -> bool:
        """Run `store` on another thread, unless it is `quick`, and apply its result on this one.

        Returns whether there was an edit. A failure goes to `unsaved`.
        """
        try:
            change = store() if quick else painting_meanwhile(store)
        except AnnotatorError as error:
            if repeatable and isinstance(error, ChangedElsewhere):
                self.reload()
                return self.attempt(store, quick)
            self.unsaved.emit(error)
            return False
        edit = self.project.apply(change)
        if change.fresh:
            self._tell_all()
            self._announce(None)
        elif edit:
            tell = partial(self.feed.tell, self.labels, self.project.revision, edit)
            if quick:
                tell()
            else:
                painting_meanwhile(tell)
            self._announce(edit)
        return edit is not None

    def _announce(self, edit: Edit | None) -> None:
        """Update the selection and send the signals for an edit; None means anything changed."""
        for what in SheetKind:
            known = edit and not edit.changes
            self._touch(what, edit.columns(what) if edit and known else None)
        if edit and edit.changes_any("images", "path", "width"):
            self.pictures.forget()
        if (
            not edit
            or edit.changes_any("items", "removed", "image")
            or any(
                edit.changes_any(table, "removed", "position") for table in ("images", ATTRIBUTES)
            )
            or not np.array_equal(self.selection.columns, self.labels.fields.keys)
        ):
            self.selection.relist()
        if not edit or edit.changes:
            self.selection.forget_lists()
            self.reshaped.emit()
        else:
            for what in filter(edit.columns, SheetKind):
                self.answered.emit(
                    what, np.concatenate([r.rows for r in edit.records if r.what == what])
                )
        self.edited.emit()

    def _touch(self, what: SheetKind, columns: list[int] | None, category: bool = False) -> None:
        """Mark the summaries of these columns, or of all, as out of date."""
        ties = np.arange(count := len(self.labels.terms(what)))
        if what.has_items:
            ties = self.labels.rule_set.ties(count)
            # One field's answers and estimates decide where another applies.
            columns = None if self.labels.fields.has_conditions else columns
        touched = (
            range(count)
            if columns is None
            else np.flatnonzero(np.isin(ties, ties[columns])).tolist()
        )
        self._clock += 1
        if columns is None or category:
            self._versions[what][CATEGORY_FIELD] = self._clock
        self._versions[what] |= dict.fromkeys(touched, self._clock)

    # The background processes

    def _tell_all(self) -> None:
        project = self.project
        painting_meanwhile(
            lambda: self.feed.tell_all(project.labels, project.revision, project.settings)
        )

    def _unsettle(self) -> None:
        for what in filter(self.background.learns, SheetKind):
            self.estimates[what] = self.estimates[what].unsettled()

    def _hurry(self) -> None:
        if self.progress.stage:
            shown = self.selection.shown_images
            after = shown[index_of(shown, self.selection.image) + 1 :][:8].tolist()
            self.background.look_at([self.selection.image, *after])

    def _arrive(self, sender: str, message: object) -> None:
        when_free(partial(self._receive, sender, message))

    def _receive(self, sender: str, message: object) -> None:
        if self.closed:
            return
        if sender == "analysis" and isinstance(message, TuningProgress | TuningEnded | Failure):
            self.tuning_heard.emit(message)
        if isinstance(message, SearchFailed):
            self.failed.emit(message.reason)
            self.found.emit(None)
            return
        if isinstance(message, NetworkUnavailable):
            self.lacks_network.emit(str(message))
        if isinstance(message, Failure):
            self.failures[sender] = message.text
            self.failed.emit(message.text)
        else:
            self.failures.pop(sender, None)
        if isinstance(message, Estimates | Refit):
            self._take_estimates(SheetKind(sender), message)
        elif isinstance(message, SearchResult):
            self.found.emit(message)
        elif isinstance(message, UnreadableImages):
            self.pictures.set_problems(message.by_image)
        elif isinstance(message, AnalysisProgress):
            # A project that cannot be written to pins its networks another time.
            with suppress(AnnotatorError):
                self.project.keep_commits(message.commits)
            if self.progress.total and message.stage != self.progress.stage:
                self._unsettle()
            self.progress = message
        self.progressed.emit()

    def _take_estimates(self, what: SheetKind, news: Estimates | Refit) -> None:
        old = self.estimates[what]
        if isinstance(news, Estimates) and news.is_rough and old.values.size:
            # Those from the last time are better.
            return
        self._unsaved.add(what)
        if isinstance(news, Refit) and not old.covers(news):
            estimates = painting_meanwhile(partial(old.updated, news))
        else:
            estimates = old.updated(news)
        self.estimates[what] = estimates
        if isinstance(news, Refit):
            self._touch(what, news.columns.tolist(), news.category_chances is not None)
        else:
            self._touch(what, None)
            if news.values.size >= MANY_ESTIMATES:
                self.chores.submit("memory", give_back_memory, lambda _: None)
        self.estimated.emit(what)
        # What analysis is about to supply is not worth a warning.
        for warning in estimates.warnings if estimates.settled and not self.progress.stage else ():
            if warning not in self._warned:
                self._warned.add(warning)
                self.failed.emit(warning)
