"""What the labelling keys do, which depends on the panel in use."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annotator.labels import operations
from annotator.labels.arrays import Ints
from annotator.labels.records import YES, What
from annotator.labels.settings import reads_text
from annotator.labels.tables import NONE
from annotator.ui.canvas.canvas import Tool
from annotator.ui.dialogs.models_form import ModelsForm
from annotator.ui.guided.review import ReviewTiles
from annotator.ui.tiles import Keys, Surface

if TYPE_CHECKING:
    from annotator.ui.window import Window


class Commands:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._space = window.space
        self._selection = window.space.selection

    def target(self) -> tuple[What, Ints, Ints]:
        tags = self._window.tag_panel.tags
        if not tags.hasFocus():
            return "attributes", self._selection.items.rows, self._selection.attributes.rows
        usable = int(not tags.hint())
        return "tags", np.full(usable, tags.row), np.full(usable, tags.tag)

    def answer(self, value: int) -> None:
        if task := self._window.views.task:
            task.answer(value)
            return
        if isinstance(tiles := self._window.focusWidget(), ReviewTiles):
            tiles.settle(value)
            return
        what, rows, columns = self.target()
        mask = (
            self._window.canvas.take_mask() if what == "tags" and value == YES and len(rows) else ""
        )
        if mask:
            self._space.do(
                operations.tag, rows, self._space.labels.tags.name[columns].tolist(), mask
            )
        else:
            self._space.do(operations.answer, what, rows, columns, value)
        self._advance(what, len(rows) * len(columns))

    def confirm(self) -> None:
        if task := self._window.views.task:
            task.confirm()
        elif isinstance(tiles := self._window.focusWidget(), ReviewTiles):
            tiles.settle()
        else:
            what, rows, columns = self.target()
            self._space.do(operations.confirm, what, self._space.cells(what, rows, columns))
            self._advance(what, len(rows) * len(columns))

    def fix_mistake(self) -> None:
        if self._window.mistakes.isVisible():
            self._window.mistakes.tiles.settle(flip=True)

    def next_question(self) -> None:
        (self._window.views.sweep.skip if self._window.views.task else self._window.guide.next)()

    def _advance(self, what: What, cells: int) -> None:
        window = self._window
        if window.guide.asked:
            window.guide.answered()
        elif what == "tags" and cells:
            window.tag_panel.tags.advance()
        elif cells == 1 and window.actions_by_name["advance"].isChecked():
            if window.grid.hasFocus():
                self._selection.step_item(1)
                return
            tiles = (
                window.gallery.crops
                if window.gallery.crops.hasFocus()
                else window.item_panel.attributes
            )
            tiles.pick(min(tiles.current() + 1, tiles.count() - 1), Keys.NoModifier)

    def history(self, undo: bool) -> None:
        if undo and (task := self._window.views.task) and task.undo():
            return
        if undo and self._window.guide.step_back():
            return
        title = self._space.project.file.next_title(undo)
        if self._space.undo() if undo else self._space.redo():
            self._window.statusBar().showMessage(f"{'Undid' if undo else 'Redid'}: {title}", 2500)

    def select_all(self) -> None:
        focus = self._window.focusWidget()
        (focus if isinstance(focus, Surface) else self._window.item_panel.attributes).select_all()

    def order(self) -> None:
        if self._window.gallery.isVisible():
            self._window.gallery.reorder()
        elif self._selection.attributes.current != NONE:
            self._window.grid.sort_by(self._selection.attributes.current)
            self._window.grid.setFocus()

    def switch_table(self) -> None:
        window = self._window
        self.focus(window.gallery.crops if window.grid.hasFocus() else window.grid)
        if window.gallery.crops.hasFocus():
            window.gallery.reorder()

    def focus(self, widget: QWidget) -> None:
        for dock in self._window.docks.values():
            if dock.isAncestorOf(widget):
                dock.show()
                dock.raise_()
        tables = self._window.tables
        for index in range(tables.count()):
            if (page := tables.widget(index)) and page.isAncestorOf(widget):
                tables.setCurrentIndex(index)
        widget.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def show_picked(self) -> None:
        """After a click on a plot."""
        self._window.views.shrink()
        self._window.gallery.open_only.setChecked(False)
        self.focus(self._window.gallery.crops)
        self._window.gallery.reorder()

    def search(self) -> None:
        if reads_text(self._space.project.settings.encoder):
            self.focus(self._window.image_panel.looks)
        else:
            self._window.notify(
                "Search by text needs the SigLIP encoder.", ("Models…", self.choose_models)
            )

    def toggle_tool(self, tool: Tool) -> None:
        self._window.canvas.set_tool("select" if self._window.canvas.tool == tool else tool)

    def escape(self) -> None:
        if task := self._window.views.task:
            task.escape()
            return
        self._window.views.shrink()
        self._window.guide.stop()
        self._window.canvas.set_tool("select")
        if (item := self._selection.items.current) != NONE:
            self._selection.reveal(item)
        if not self._window.tables.isAncestorOf(self._window.focusWidget()):
            self.focus(self._window.item_panel.attributes)

    def delete_items(self) -> None:
        self._space.do(operations.delete_items, self._selection.items.rows)

    def delete_image(self) -> None:
        if self._selection.image != NONE:
            self._space.do(operations.delete_images, np.array([self._selection.image]))

    def choose_models(self) -> None:
        project = self._space.project
        form = ModelsForm(self._window, project.settings, project.labels)
        if form.exec() and form.settings() != project.settings:
            self._space.set_settings(form.settings())
