"""Groups of near-copies, each with its pictures side by side."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from annotator.common.arrays import Ints
from annotator.labels import copies
from annotator.labels.kinds import ATTRIBUTES
from annotator.ui.state import Document, Pictures, Selection, index_of
from annotator.ui.state.explain import item_name
from annotator.ui.widgets.theme import ACCENT, NOTICE, faded
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text, draw_thumbnail

MOST_SHOWN = 4
CAPTION = 18


class CopyTiles(Tiles):
    """A tile for each group. Picking one selects all its items, so that keys answer them all."""

    def __init__(self, document: Document, selection: Selection, pictures: Pictures) -> None:
        super().__init__("Near-copies", QSize(250, 122))
        self._document = document
        self._selection = selection
        self._pictures = pictures
        self.groups: list[Ints] = []
        self.empty_text = ""
        for signal in (document.edited, pictures.thumbnail_ready):
            signal.connect(self.repaint_soon)
        selection.moved.connect(self._check)

    def count(self) -> int:
        return len(self.groups)

    def hint(self) -> str:
        return "" if self.groups else self.empty_text

    def show_groups(self, groups: list[Ints]) -> None:
        self.groups = groups
        self.start_again()

    def pick(self, index: int, keys: Keys) -> None:
        self._select(index, copies.best_answered(self._document.labels, self.groups[index]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (index := self.index_at(point)) >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self._select(index, self._item_at(index, point))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self._current >= 0:
            group = self.groups[self._current]
            place = index_of(group, self._selection.items.current)
            self._select(self._current, int(group[(place + 1) % len(group)]))
        else:
            super().keyPressEvent(event)

    def tip_at(self, point: QPoint) -> str:
        if (index := self.index_at(point)) < 0:
            return ""
        items = self._document.labels.items
        item = self._item_at(index, point)
        return " · ".join(filter(None, [items.id[item], items.split[item], items.batch[item]]))

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        labels = self._document.labels
        for index in reversed(visible):
            tile = self.tile(index).adjusted(7, 4, -7, -4)
            painter.fillRect(tile, faded(painter.pen().color(), 0.13))
            for item, rect in self._members(index).items():
                self._paint_member(painter, item, rect, index == self._current)
            group = self.groups[index]
            notes = [f"{len(group):,} copies"] if len(group) > MOST_SHOWN else []
            if len(splits := copies.splits_of(labels, group)) > 1:
                notes.append(f"in {' and '.join(splits)}")
            if notes:
                banner = QRect(tile.topLeft(), QSize(tile.width(), CAPTION))
                painter.fillRect(banner, self.palette().base())
                painter.fillRect(banner, faded(QColor(NOTICE), 0.35))
                draw_text(painter, banner.adjusted(4, 0, -4, 0), ", ".join(notes))

    def _paint_member(self, painter: QPainter, item: int, rect: QRect, is_picked: bool) -> None:
        items = self._document.labels.items
        if is_picked and item == self._selection.items.current:
            painter.fillRect(rect, faded(ACCENT, 0.45))
        crop = self._pictures.crop(ATTRIBUTES, item)
        painter.save()
        painter.setOpacity(0.3 if items.excluded[item] else 1)
        draw_thumbnail(painter, rect.adjusted(2, 2, -2, -CAPTION), crop, "")
        painter.restore()
        line = QRect(rect.left() + 2, rect.bottom() - CAPTION + 1, rect.width() - 4, CAPTION)
        draw_text(
            painter,
            line,
            "✗ " * bool(items.excluded[item]) + item_name(self._document.labels, item),
            middle=True,
        )

    def _members(self, index: int) -> dict[int, QRect]:
        """The items that a tile has room for, with their places. The current one is among them."""
        group = self.groups[index]
        place = index_of(group, self._selection.items.current)
        shown = group[max(0, place + 1 - MOST_SHOWN) :][:MOST_SHOWN].tolist()
        tile = self.tile(index).adjusted(10, 7, -10, -6)
        width = tile.width() // len(shown)
        return {
            item: QRect(tile.left() + place * width, tile.top(), width, tile.height())
            for place, item in enumerate(shown)
        }

    def _item_at(self, index: int, point: QPoint) -> int:
        members = self._members(index)
        return min(members, key=lambda item: abs(members[item].center().x() - point.x()))

    def _select(self, index: int, item: int) -> None:
        selection = self._selection
        group = self.groups[index]
        selection.pick((group, index_of(group, item)))
        selection.pick_all(group)
        self._current = index
        self.follow()

    def _check(self) -> None:
        current = self._selection.items.current
        if self._current >= 0 and current not in self.groups[self._current]:
            self._current = -1
        self.repaint_soon()
