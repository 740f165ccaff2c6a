"""Thumbnails of the images, under the project's filter."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotator.labels.settings import reads_text
from annotator.labels.views.filter import SHOWS, Filter
from annotator.project.background import SearchResult
from annotator.ui.state.selection import index_of
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import (
    ElidedLabel,
    button,
    choice,
    column,
    line_edit,
    narrow,
    row,
    tooltip,
)
from annotator.ui.widgets.theme import ACCENT, NOTICE, faded
from annotator.ui.widgets.threads import soon
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text, draw_thumbnail


class ImageTiles(Tiles):
    """A thumbnail for each image that passes the filter."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Images", QSize(84, 92))
        self._workspace = workspace
        self._selection = workspace.selection
        workspace.selection.moved.connect(self.follow)
        workspace.pictures.thumbnail_ready.connect(self.repaint_soon)

    def count(self) -> int:
        return len(self._selection.shown_images)

    def current(self) -> int:
        return index_of(self._selection.shown_images, self._selection.image)

    def pick(self, index: int, keys: Keys) -> None:
        self._selection.show_image(int(self._selection.shown_images[index]))

    def hint(self) -> str:
        if self.count():
            return ""
        has_images = len(self._workspace.labels.images.live())
        return "No image passes the filter." if has_images else "Add images with File ▸ Import."

    def tip_at(self, point: QPoint) -> str:
        if (index := self.index_at(point)) < 0:
            return ""
        image = self._selection.shown_images[index]
        problem = self._workspace.problems.get(image, "")
        return f"{self._workspace.labels.images.name[image]}\n{problem}".strip()

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        pictures = self._workspace.pictures
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        # Backwards, since the newest request for a thumbnail is served first.
        for index in reversed(visible):
            image = int(self._selection.shown_images[index])
            rect = self.tile(index)
            if image == self._selection.image:
                painter.fillRect(rect, faded(ACCENT, 0.25))
            problem = pictures.problems.get(image, "")
            draw_thumbnail(
                painter, rect.adjusted(4, 4, -4, -18), pictures.thumbnail(image), problem
            )
            caption = QRect(rect.left() + 4, rect.bottom() - 17, rect.width() - 8, 16)
            name = self._workspace.labels.images.name[image].rpartition("/")[2]
            draw_text(painter, caption, name, middle=True)


class ImagePanel(QWidget):
    """The Images panel: the thumbnails, with the filter and the search above them."""

    more_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._selection = workspace.selection
        self.more = button(
            "More…",
            "Filter by split, author, an attribute and more (Ctrl+Shift+F)",
            self.more_wanted.emit,
        )
        self.conditions = button("", "", self._drop_conditions)
        self.conditions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.conditions.setStyleSheet(f"text-align: left; padding: 3px; background: {NOTICE}")
        self.more.setFixedWidth(self.fontMetrics().horizontalAdvance("More…") + 16)
        self.search = line_edit("Filter", "A category or tag, or part of a file name, id or note")
        self.search.setClearButtonEnabled(True)
        self.shows = narrow(choice("Which images to show", SHOWS))
        self.tiles = ImageTiles(workspace)
        self._count = ElidedLabel(faint=True)
        self.looks = line_edit(
            "Looks like…", "Describe a picture and press Enter: the most like it come first (/)"
        )
        self.looks.setClearButtonEnabled(True)
        self.looks.returnPressed.connect(self._look)
        self.looks.textChanged.connect(
            lambda text: None if text else self._selection.set_search(None)
        )
        workspace.found.connect(self._found)
        workspace.progressed.connect(self._offer_search)
        self._workspace = workspace
        self.setLayout(
            column(
                self.search,
                self.looks,
                row((self.shows, 1), self.more),
                self.conditions,
                (self.tiles, 1),
                self._count,
                margin=4,
            )
        )
        self.search.textEdited.connect(soon(self, 150, self._filter))
        self.search.returnPressed.connect(self._filter)
        self.search.returnPressed.connect(self.tiles.setFocus)
        self.shows.activated.connect(lambda: self.tiles.setFocus())
        self.shows.activated.connect(self._filter)
        workspace.selection.listed.connect(self._show_filter)
        workspace.selection.moved.connect(self._show_count)
        self._show_filter()
        self._show_count()
        self._offer_search()

    def _offer_search(self) -> None:
        able = reads_text(self._workspace.project.settings.encoder)
        self.looks.setVisible(able)
        if not able:
            self.looks.clear()

    def _look(self) -> None:
        if text := self.looks.text().strip():
            self._count.say("Searching…")
            self._workspace.background.search(text)
        self.tiles.setFocus()

    def _found(self, found: SearchResult | None) -> None:
        if not found:
            self._show_count()
        elif found.text == self.looks.text().strip():
            self._selection.set_search(found)

    def _filter(self) -> None:
        self._selection.set_filter(
            replace(self._selection.filter, text=self.search.text(), show=self.shows.currentData())
        )

    def _drop_conditions(self) -> None:
        self._selection.set_filter(Filter(self._selection.filter.text, self._selection.filter.show))

    def _show_filter(self) -> None:
        text = self._selection.filter.describe(self._workspace.labels)
        self.conditions.setText("✕ " + text.replace("&", "&&"))
        self.conditions.setToolTip(tooltip(f"{text}\nClick to drop these conditions"))
        self.conditions.setVisible(bool(text))
        if not self.search.hasFocus():
            self.search.setText(self._selection.filter.text)
        self.shows.setCurrentIndex(self.shows.findData(self._selection.filter.show))

    def _show_count(self) -> None:
        self._count.say(f"{self.tiles.current() + 1:,} of {self.tiles.count():,}")
