"""The tools' icons: outlines on a square of 24 units, in the colour of the text."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

# Large enough for a screen at 300 %.
PIXELS = 60
# By the name of the action, as SVG paths.
ICON_PATHS = {
    "label": "M3 4h9l9 9-8 8-10-10zM8 8.5v.1",
    "check": "M3 4h7v7H3zM14 4h7v7h-7zM3 14h7v7H3zM14 18l2.5 2.5L21 15",
    "inspect": "M4 3v17h17M8 7c6 0 9 1 11 9",
    "select": "M6 3l13 10-6 1-3 6z",
    "outline": "M9 9l11 5-5 1.5-1.5 5zM9 2v3M2 9h3M4 4l2 2M14 4l-2 2M4 14l2-2",
    "box": "M5 6h14v12H5zM5 3v3H2M19 21v-3h3",
    "polygon": "M12 3l9 7-4 10H8l-5-8z",
    "brush": "M21 3l-9 12-3-3zM9 14c-4 0-2 5-6 6 5 2 9-1 8-4",
    "eraser": "M3 15L14 4l7 7-9 9H8zM8 10l7 7M12 20h9",
    "regions": "M3 4h18v16H3zM3 13c5 0 7-3 8-9M9 11c4 1 5 5 5 9M13 14l8-4",
    "find": "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M12 7l1.5 3.5L17 12l-3.5 1.5L12 17"
    "l-1.5-3.5L7 12l3.5-1.5z",
    "fit": "M4 10V4h6M20 14v6h-6M4 4l6 6M20 20l-6-6",
    "previous": "M15 5l-7 7 7 7",
    "next": "M9 5l7 7-7 7",
    "conditions": "M3 5h18l-7 8v7l-4-2v-5z",
    "commands": "M10 3a7 7 0 1 0 .01 0M15 15l6 6",
}


def drawn_icon(name: str) -> QIcon:
    colour = QApplication.palette().text().color().name()
    drawing = (
        f'<svg viewBox="0 0 24 24"><path d="{ICON_PATHS[name]}" fill="none" stroke="{colour}" '
        'stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    pixmap = QPixmap(PIXELS, PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)
