"""The view in which suggested objects are accepted or rejected, a page of one kind at a time."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from annotator.common.arrays import Bools, Box, Texts
from annotator.labels.edits.field_operations import swap_options
from annotator.labels.edits.shape_operations import review_suggestions
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, Field
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.suggestions import LIKELY, Suggestions
from annotator.labels.tables import NONE
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import PAGE_SIZE
from annotator.ui.guided.objects.suggestion_tiles import SuggestionTiles, surrounded
from annotator.ui.guided.page_view import PageView
from annotator.ui.guided.question_bar import key_button
from annotator.ui.state import Document, Pictures, Selection
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.widgets.basic import column, described, row


class ObjectReview(PageView):
    """Shows pages of suggested objects. Its picker corrects their categories."""

    box_to_fix = Signal()
    """Sent when the selected item's box is to be fixed on the picture."""

    ran_out = Signal()
    """Sent when a page has been recorded, and what is left is not worth another."""
    tiles: SuggestionTiles

    def __init__(
        self, document: Document, selection: Selection, pictures: Pictures, finder: Finder
    ) -> None:
        super().__init__(document, pictures, SuggestionTiles(document, pictures))
        self._selection = selection
        self._finder = finder
        self._is_open = False
        self._kind = ""
        self._skipped: list[str] = []
        self._postponed = set[tuple[int, Box]]()
        self.kinds = described(QComboBox(), "The kind to review")
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        skip = key_button("Next kind", "Q", "Move on, confirming nothing", self.skip)
        record = key_button(
            "Record page", "Enter", "Rejects those marked no for good", self.confirm
        )
        self._page_buttons = skip, record
        self._bottom.addLayout(row(skip, record))
        top = row((self.title, 1), self.kinds)
        self.setLayout(column(top, self.picker, (self._layers, 1), self._bottom, margin=6))
        self.picker.chosen.connect(self._choose_category)
        self.picker.added.connect(self.tiles.accept_as)
        self.picker.typed.connect(self.setFocus)
        self.picker.key_wanted.connect(self._give_key)
        self.picker.hide()
        self.kinds.activated.connect(self._choose_kind)
        for signal in (finder.changed, finder.progressed):
            signal.connect(self._follow_finder)

    def begin(self) -> None:
        self._is_open = True
        self._skipped.clear()
        self._postponed.clear()
        self._recorded.clear()
        self._turn()

    def end(self) -> None:
        self._record(self.tiles.touched)
        self._is_open = False
        self._kind = ""
        self.tiles.show_suggestions(Suggestions())

    def answer(self, value: int) -> None:
        self.tiles.mark(OPEN if value == CANNOT_TELL else value)

    def confirm(self) -> None:
        tiles = self.tiles
        if tiles.page and self.is_ready and self._record(tiles.touched | tiles.seen):
            self._postponed.update(_identities(tiles.suggestions))
            self._turn()
            if not self._finder.needs_review:
                self.ran_out.emit()

    def skip(self) -> None:
        if self._record(self.tiles.touched):
            self._skipped = [*(kind for kind in self._skipped if kind != self._kind), self._kind]
            self._kind = ""
            self._turn()

    def fix_box(self) -> None:
        """Accept the current one, and leave it selected on its picture."""
        tiles = self.tiles
        if not tiles.page:
            return
        tiles.mark(YES)
        count = len(self._document.labels.items)
        if self._record(np.arange(len(tiles.marks)) == tiles.current):
            self.finished.emit()
            if len(self._document.labels.items) > count:
                self._selection.reveal(count)
                self.box_to_fix.emit()

    def _choose_category(self, value: int) -> None:
        if offer := self.picker.offer:
            self.tiles.accept_as(offer.field.options[value])

    def _give_key(self, field: Field, value: int, place: int) -> None:
        self._document.do(swap_options, field, value, place)
        self._offer_categories(has_page=True)

    def _record(self, chosen: Bools) -> bool:
        """Save the `chosen` marks. Returns False if that fails; the page then stays."""
        tiles = self.tiles
        # A redo may have dealt with some of them.
        waiting = set(_identities(tiles.suggestions.waiting(self._document.labels)))
        is_waiting = np.array([own in waiting for own in _identities(tiles.suggestions)], bool)
        chosen = chosen & is_waiting & np.isin(tiles.marks, (YES, NO))
        if not chosen.any():
            return True
        is_yes = tiles.marks == YES
        named = replace(
            tiles.suggestions, kinds=np.where(is_yes, tiles.kinds, tiles.suggestions.kinds)
        )
        verdicts = named.take(chosen), is_yes[chosen], tiles.touched[chosen]
        if not self._document.do(review_suggestions, *verdicts):
            return False
        self._recorded.record(
            (partial(self._show_again, tiles.suggestions, tiles.kinds), tiles.markings)
        )
        return True

    def _show_again(self, page: Suggestions, kinds: Texts) -> None:
        self._postponed.difference_update(_identities(page))
        self._show(page)
        self.tiles.kinds = kinds

    def _offered(self) -> Suggestions:
        """The suggestions under the filter that have not been on a recorded page."""
        waiting = self._finder.waiting
        waiting = waiting.take(np.isin(waiting.images, self._selection.shown_images))
        is_new = [own not in self._postponed for own in _identities(waiting)]
        return waiting.take(np.array(is_new, bool))

    def _turn(self, is_chosen: bool = False) -> None:
        """Show the next page: of this kind while it has likely objects, else of the best kind."""
        offered = self._offered()
        own = offered.scores[offered.kinds == self._kind]
        if not (len(own) and (is_chosen or own[0] >= LIKELY)):
            gains = {
                kind: offered.scores[offered.kinds == kind][:PAGE_SIZE].sum()
                for kind in set(offered.kinds)
            }
            places = {kind: place for place, kind in enumerate(self._skipped)}
            self._kind = min(
                gains, key=lambda kind: (places.get(kind, -1), -gains[kind]), default=""
            )
        following = offered.take(np.flatnonzero(offered.kinds == self._kind)[: 2 * PAGE_SIZE])
        for image, box in _identities(following)[PAGE_SIZE:]:
            self._pictures.thumbnail(image, surrounded(box))
        self._show(following.take(slice(PAGE_SIZE)))

    def _show(self, page: Suggestions) -> None:
        self._kind = page.kinds[0] if len(page) else ""
        self.closeup.hide()
        self.tiles.show_suggestions(page)
        self.tiles.setFocus()
        self.title.say(f"{self._kind}, well boxed?" if self._kind else "")
        self._list_kinds()
        self._offer_categories(len(page) > 0)
        for page_button in self._page_buttons:
            page_button.setEnabled(len(page) > 0)
        if self._finder.progress:
            self.tiles.empty_text = "Looking for objects…"
        elif self._recorded:
            self.tiles.empty_text = "All are reviewed. Esc goes back."
        else:
            self.tiles.empty_text = "No suggestion is waiting. Shift+J looks for some."

    def _offer_categories(self, has_page: bool) -> None:
        """Until there are two, another can only be typed."""
        field = self._document.labels.fields.get(CATEGORY_FIELD)
        field = field or Field(CATEGORY_FIELD, CATEGORY_NAME, (self._kind,), np.array([NONE]), True)
        self.picker.show_offer(OptionOffer.of(field) if has_page else None)

    def _list_kinds(self) -> None:
        self.kinds.clear()
        for kind, count in Counter(self._offered().kinds).most_common():
            self.kinds.addItem(f"{kind} ({count:,})", kind)
        self.kinds.setCurrentIndex(self.kinds.findData(self._kind))
        self.kinds.setVisible(self.kinds.count() > 0)

    def _choose_kind(self) -> None:
        kind = self.kinds.currentData()
        if self._record(self.tiles.touched):
            self._kind = kind
            self._turn(is_chosen=True)

    def _follow_finder(self) -> None:
        if self._is_open and not self.tiles.page:
            self._turn()


def _identities(suggestions: Suggestions) -> list[tuple[int, Box]]:
    boxes = map(tuple, suggestions.boxes.tolist())
    return list(zip(suggestions.images.tolist(), boxes, strict=True))
