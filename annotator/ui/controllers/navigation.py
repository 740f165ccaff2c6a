"""The keys that move between panels, and order and select what they show."""

from dataclasses import dataclass

from annotator.labels.tables import NONE
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.views import Views
from annotator.ui.panels.field_list import FieldList
from annotator.ui.panels.table_tabs import TableTabs
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.docks import bring_forward, focus_beside
from annotator.ui.widgets.tiles import PaintedView


@dataclass(eq=False)
class Navigation:
    """Moves the focus between panels, and orders and selects what they show."""

    workspace: Workspace
    views: Views
    guide: Guide
    canvas: Canvas
    fields: FieldList
    tables: TableTabs

    def select_all(self) -> None:
        focus = focus_beside(self.canvas)
        view = focus if isinstance(focus, PaintedView) else self.fields
        view.select_all()

    def order(self) -> None:
        """Order the gallery, if it is on screen, or else the grid, by the current field."""
        key = self.workspace.selection.fields.current
        if self.tables.gallery.isVisible():
            self.tables.gallery.reorder()
        elif key != NONE:
            self.tables.grid.sort_by(key)
            self.tables.grid.setFocus()

    def switch_table(self) -> None:
        """Go to the grid, and from there to the gallery."""
        if self.tables.grid.hasFocus():
            self._show_gallery()
        else:
            bring_forward(self.tables.grid)

    def show_picked(self) -> None:
        """Show the items that a click on a plot has filtered."""
        self.views.shrink()
        self.tables.gallery.open_only.setChecked(False)
        self._show_gallery()

    def escape(self) -> None:
        """Leave whatever mode the window is in."""
        if self.views.task:
            self.views.task.escape()
            return
        if self.canvas.offer_key(self.canvas.tool.cancel):
            return
        if not self.views.is_picture_large:
            self.views.shrink()
        self.guide.stop()
        self.canvas.set_tool("select")
        selection = self.workspace.selection
        if selection.items.current != NONE:
            selection.reveal(selection.items.current)
        focus = focus_beside(self.canvas)
        if not (focus and self.tables.isAncestorOf(focus)):
            bring_forward(self.fields)

    def _show_gallery(self) -> None:
        bring_forward(self.tables.gallery.crops)
        self.tables.gallery.reorder()
