"""Finds near-copies, and lets a person exclude them or answer them together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Ints, among
from annotator.common.wording import counted
from annotator.labels import copies
from annotator.labels.edits.draft import Draft
from annotator.project.workers.background import Failure
from annotator.project.workers.jobs import Job, copy_search
from annotator.ui.panels.copy_tiles import CopyTiles
from annotator.ui.state import Document, Notices, Pictures, Processes, Selection
from annotator.ui.widgets.basic import ElidedLabel, button, column, row
from annotator.ui.widgets.docks import LazyPanel, bring_forward, is_on_screen
from annotator.ui.widgets.threads import Inbox, painting_meanwhile
from annotator.ui.widgets.tiles import Keys


@dataclass(eq=False)
class CopiesPanel(LazyPanel):
    """Searches when it is first shown, or by itself where copies could straddle splits."""

    document: Document
    processes: Processes
    selection: Selection
    pictures: Pictures
    notices: Notices

    def __post_init__(self) -> None:
        super().__init__()
        self.search = Job(Inbox(self, self._receive).deliver)
        self._groups: list[Ints] = []
        self._searched = -1
        """How many item rows the last search was started on."""
        self._checked = -1
        self.tiles = CopyTiles(self.document, self.selection, self.pictures)
        self.status = ElidedLabel(faint=True)
        self._buttons = (
            button(
                "Keep this one",
                "Exclude the group's other items. Space or a click chooses the one to keep.",
                self.keep_current,
            ),
            button(
                "Keep one of each", "In every group, keep only the best answered", self.keep_best
            ),
            button(
                "Share answers",
                "Give open cells the answers that their copies agree on",
                self.share,
            ),
        )
        self.setLayout(column(row((self.status, 1), *self._buttons), (self.tiles, 1), margin=4))
        self.selection.listed.connect(self._list)
        self.awaited.connect(self._list)
        self.document.edited.connect(self._say)
        self.processes.progressed.connect(self._check_splits)

    def keep_current(self) -> None:
        if (index := self.tiles.current()) < 0:
            self.notices.flash("Click the picture to keep first.", 3000)
            return
        kept = self.selection.items.current
        self.document.do(copies.exclude_copies, [self.tiles.groups[index]], kept)
        self.tiles.setFocus()
        self.tiles.pick(min(index + 1, self.tiles.count() - 1), Keys.NoModifier)

    def keep_best(self) -> None:
        self._do_for_all(
            copies.exclude_copies, "Kept one of each group.", "Only one of each is left."
        )

    def share(self) -> None:
        self._do_for_all(copies.share_answers, "Shared the answers.", "There is nothing to share.")

    def _do_for_all(
        self, operation: Callable[[Draft, list[Ints]], None], done: str, needless: str
    ) -> None:
        changed = self.document.do(operation, self.tiles.groups)
        self.notices.flash(f"{done} Undo takes it back." if changed else needless, 4000)

    def _search_if_stale(self) -> None:
        if self._searched != (count := len(self.document.labels.items)):
            self._searched = count
            self.search.start(copy_search(self.document.project), niceness=15)

    def _check_splits(self) -> None:
        labels = self.document.labels
        if not self.processes.progress.stage and self._checked != len(labels.items):
            self._checked = len(labels.items)
            if painting_meanwhile(lambda: copies.worth_checking_splits(labels)):
                self._search_if_stale()

    def _receive(self, message: object) -> None:
        end = self.search.receive(message)
        if isinstance(end, Failure):
            self.notices.warn(end.text)
        elif end:
            self._groups = end.value
            self.set_content(bool(self._groups))
            warning = copies.straddle_warning(self.document.labels, self._groups)
            if warning and not is_on_screen(self):
                self.notices.warn(warning, ("Show them", lambda: bring_forward(self.tiles)))
            self._list()
        self._say()

    def _list(self) -> None:
        if not is_on_screen(self):
            return
        self._search_if_stale()
        items = self.document.labels.items
        shown = among(np.arange(len(items)), self.selection.shown_items, len(items))
        groups = (group[~items.removed[group]] for group in self._groups)
        self.tiles.show_groups([group for group in groups if len(group) > 1 and shown[group].any()])
        self._say()

    def _say(self) -> None:
        if not is_on_screen(self):
            return
        labels = self.document.labels
        groups = self.tiles.groups
        for action in self._buttons:
            action.setEnabled(bool(groups))
        if progress := self.search.progress:
            share = f" {100 * progress.done // progress.total} %" if progress.total else "…"
            self.tiles.empty_text = "Looking for pictures that are copies of each other."
            self.status.say(progress.stage.capitalize() + share)
        else:
            scope = " under the current filter" if self._groups else ""
            self.tiles.empty_text = f"No picture{scope} is a near-copy of another."
            straddling = sum(len(copies.splits_of(labels, group)) > 1 for group in groups)
            across = f", {straddling:,} across splits" if straddling else ""
            advice = ". Keys answer a whole group." if groups else ""
            self.status.say(f"{counted(len(groups), 'group')}{across}{advice}")
        self.tiles.repaint_soon()
