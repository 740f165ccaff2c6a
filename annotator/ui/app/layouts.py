"""The three workspaces: which panels each has, and where."""

from PySide6.QtWidgets import QTabWidget

from annotator.ui.widgets.docks import ACROSS, Area, DockPlace

LABEL = "Label"
REVIEW = "Review"
INSPECT = "Inspect"

_LEFT = Area.LeftDockWidgetArea
_RIGHT = Area.RightDockWidgetArea
_BOTTOM = Area.BottomDockWidgetArea

# A panel that is asked for elsewhere opens in the first workspace that has it.
LAYOUTS = {
    LABEL: [
        DockPlace(_BOTTOM, ("Grid", "Images"), 0.79, 0.16, tabs=QTabWidget.TabPosition.West),
        DockPlace(_RIGHT, ("Fields",), 0.21, 0.6),
        DockPlace(_RIGHT, ("Tags",), 0.21, 0.28),
    ],
    REVIEW: [
        DockPlace(_LEFT, ("Gallery", "Likely mistakes", "Disagreements", "Near-copies"), 0.47, 0.6),
        DockPlace(_BOTTOM, ("Grid", "Images"), 0.8, 0.28),
        DockPlace(_RIGHT, ("Fields", "Tags"), 0.2, 0.88),
    ],
    INSPECT: [
        DockPlace(_BOTTOM, ("Grid", "Gallery", "Summary"), 0.48, 0.44),
        DockPlace(_RIGHT, ("Heatmap",), 0.52, 0.42),
        DockPlace(_RIGHT, ("Curves",), 0.27, 0.46),
        DockPlace(_RIGHT, ("Confusions",), 0.25, 0.46, split=ACROSS),
    ],
}
