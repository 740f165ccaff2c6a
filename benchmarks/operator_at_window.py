"""A simulated person at the real window, who follows the blue button and knows every true value."""

from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget
from screen import Screen, rest, until

from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import YES
from annotator.labels.suggestions import Suggestions
from annotator.labels.views.option_offer import OptionOffer
from annotator.ui.app.next_step import EXPORT
from annotator.ui.guided.page_view import PageView

SECONDS_A_SCREEN = 0.15
ENTER = "\r"
# A drag has two points to aim at.
INPUTS_A_DRAG = 2


def keys_for(offer: OptionOffer, value: int) -> str:
    """Enter for a right guess, or a digit, or else the fewest letters and Enter."""
    if value == offer.likeliest:
        return ENTER
    name = offer.field.options[value].lower()
    starts = (name[:length] for length in range(1, len(name) + 1))
    typed = next(own for own in starts if offer.matching(own)[0] == value)
    return offer.key_of(value) or typed + ENTER


class Operator:
    """`counts` has the keys and clicks, the screens, and those that change both row and subject."""

    def __init__(
        self,
        screen: Screen,
        true_value: Callable[[SheetKind, int, int], int] | None = None,
        true_tags: Callable[[int], list[str]] | None = None,
        true_objects: Suggestions | None = None,
    ) -> None:
        self._window = screen.window
        self._parts = screen.window.parts
        self._labels = screen.workspace.document.labels
        self._true_value = true_value
        self._true_tags = true_tags
        self._true_objects = true_objects
        self.counts = Counter[str]()
        self._last: tuple[Hashable, Hashable] | None = None

    @property
    def is_done(self) -> bool:
        return self._parts.next_step.step is EXPORT and not self._parts.views.task

    def act(self) -> None:
        """Deal with what is on screen."""
        parts = self._parts
        views = parts.views
        if views.checks.asked:
            self._answer(*views.checks.asked)
        elif parts.guide.asked:
            self._answer(ATTRIBUTES, *parts.guide.asked)
        elif isinstance(views.task, PageView) and views.task.tiles.page:
            self._correct_page(views.task)
        elif parts.canvas.tool_name == "box" and self._last != (self._image, "boxes"):
            self._draw_missed()
        elif parts.tag_panel.adder.hasFocus() and not self._labels.is_tagged()[self._image]:
            self._see(self._image, "tags")
            self.type(",".join(self._true_tags(self._image)) + ENTER)
        elif not (views.task or parts.guide.is_waiting) or self._has_run_dry:
            self._window.menus.trigger("continue")
            self.counts["inputs"] += 1
        rest(SECONDS_A_SCREEN)

    @property
    def _has_run_dry(self) -> bool:
        return self._parts.views.name == "review" and not self._parts.finder.needs_review

    @property
    def _image(self) -> int:
        return self._parts.selection.image

    def type(self, keys: str) -> None:
        for key in keys:
            QTest.keyClick(self._window.focusWidget(), Qt.Key.Key_Return if key == ENTER else key)
        self.counts["inputs"] += len(keys)

    def _click(self, widget: QWidget, point: QPoint) -> None:
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)
        self.counts["inputs"] += 1

    def _see(self, row: Hashable, subject: Hashable, cells: int = 1) -> None:
        self.counts["screens"] += 1
        self.counts["looks"] += cells
        self.counts["jumps"] += bool(
            self._last and self._last[0] != row and self._last[1] != subject
        )
        self._last = row, subject

    def _answer(self, what: SheetKind, row: int, key: int) -> None:
        self._see(row, key)
        value = self._true_value(what, row, key)
        offer = self._parts.answering.picker.offer
        if self._parts.guide.earlier_answer == value:
            self.type(ENTER)
        else:
            self.type(keys_for(offer, value) if offer else "ny"[value])

    def _correct_page(self, view: PageView) -> None:
        tiles = view.tiles
        page = tiles.page
        until(lambda: view.is_ready)
        if tiles.page is not page:
            return
        self._see(object(), view.title.text(), len(page.rows))
        views = self._parts.views
        if view is views.review:
            truth = tiles.suggestions.hits(self._true_objects.waiting(self._labels))
        elif view is views.missed:
            truth = np.isin(page.rows, self._true_objects.waiting(self._labels).images)
        else:
            truth = np.array([self._true_value(page.what, row, page.key) for row in page.rows])
        if tiles.choice:
            self._give_options(view, truth)
        for place in [] if tiles.choice else np.flatnonzero(truth != (tiles.marks == YES)):
            self._click(tiles.viewport(), tiles.tile(place).center())
        self.type(ENTER)

    def _give_options(self, view: PageView, truth: np.ndarray) -> None:
        """Strays are selected and given their option. The rest of a cluster takes one key."""
        tiles = view.tiles
        expected = tiles.marks.copy()
        blocks = np.split(np.arange(len(truth)), np.cumsum(tiles.page.blocks)[:-1])
        for block in blocks if tiles.page.alike else ():
            expected[block] = np.bincount(truth[block]).argmax()
        for value in np.unique(truth[truth != expected]).tolist():
            for place in np.flatnonzero((truth == value) & (truth != expected)):
                self._click(tiles.viewport(), tiles.tile(place).center())
            self._choose(view, value)
        while (tiles.marks != truth).any():
            assert tiles.marks[tiles.current] != truth[tiles.current]
            self._choose(view, truth[tiles.current])

    def _choose(self, view: PageView, value: int) -> None:
        self._click(view.picker.chips, view.picker.chips.rects[value].center())

    def _draw_missed(self) -> None:
        canvas = self._parts.canvas
        until(lambda: self._image in self._parts.workspace.pictures.sizes)
        self._see(self._image, "boxes")
        missed = self._true_objects.waiting(self._labels)
        missed = missed.take(missed.images == self._image)
        for (x, y, width, height), kind in sorted(
            zip(missed.boxes.tolist(), missed.kinds, strict=True), key=lambda own: own[1]
        ):
            corners = QPointF(x, y), QPointF(x + width, y + height)
            start, end = (canvas.viewpoint.transform().map(own).toPoint() for own in corners)
            QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
            QTest.mouseMove(canvas, end)
            QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)
            self.counts["inputs"] += INPUTS_A_DRAG
            if canvas.scene.category != kind:
                self.type("c" * bool(canvas.scene.category) + kind[:3] + ENTER)
