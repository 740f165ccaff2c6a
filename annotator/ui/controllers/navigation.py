"""The keys that move between panels, and order and select what they show."""

from dataclasses import dataclass

from annotator.labels.tables import NONE
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.views import Views
from annotator.ui.guided.review import ReviewTiles
from annotator.ui.panels.copy_tiles import CopyTiles
from annotator.ui.panels.field_list import FieldList
from annotator.ui.panels.gallery import Crops, Gallery
from annotator.ui.panels.grid import Grid
from annotator.ui.state import Selection
from annotator.ui.widgets.docks import bring_forward, focus_beside, is_on_screen
from annotator.ui.widgets.tiles import PaintedView


@dataclass(eq=False)
class Navigation:
    """Moves the focus between panels, and orders and selects what they show."""

    selection: Selection
    views: Views
    guide: Guide
    canvas: Canvas
    fields: FieldList
    grid: Grid
    gallery: Gallery

    def go_home(self) -> None:
        """Give the keyboard to the first of the main views that is on screen."""
        if not self.views.task:
            views = self.fields, self.grid, self.gallery.crops
            next(filter(is_on_screen, views), self.canvas).setFocus()

    def select_all(self) -> None:
        focus = focus_beside(self.canvas)
        view = focus if isinstance(focus, PaintedView) else self.fields
        view.select_all()

    def order(self) -> None:
        """Order the gallery, if it is on screen, or else the grid, by the current field."""
        key = self.selection.fields.current
        if is_on_screen(self.gallery):
            self.gallery.reorder()
        elif key != NONE:
            self.grid.sort_by(key)
            self.grid.setFocus()

    def switch_table(self) -> None:
        """Go to the grid, and from there to the gallery."""
        if self.grid.hasFocus():
            self._show_gallery()
        else:
            bring_forward(self.grid)

    def show_picked(self) -> None:
        """Show the items that a click on a plot has filtered."""
        self.views.shrink()
        self.gallery.open_only.setChecked(False)
        self._show_gallery()

    def escape(self) -> None:
        """Leave whatever mode the window is in."""
        if self.views.task:
            self.views.task.escape()
            return
        if self.canvas.offer_key(self.canvas.tool.cancel):
            return
        self.views.shrink()
        self.guide.stop()
        self.canvas.set_tool("select")
        selection = self.selection
        if selection.items.current != NONE:
            selection.reveal(selection.items.current)
        focus = focus_beside(self.canvas)
        if not isinstance(focus, Grid | Crops | ReviewTiles | CopyTiles):
            self.go_home()

    def _show_gallery(self) -> None:
        bring_forward(self.gallery.crops)
        self.gallery.reorder()
