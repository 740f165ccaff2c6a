"""What is shown while no project is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QCommandLinkButton, QLabel, QListWidget, QListWidgetItem, QWidget

from annotator.ui.app.recent import recent_projects
from annotator.ui.controllers.opener import Opener
from annotator.ui.widgets.basic import ElidedLabel, column, described, heading, label, row, tooltip
from annotator.ui.widgets.drops import Drops
from annotator.ui.widgets.theme import HIGHLIGHT, app_icon

JOBS = {
    "add": ("Fill in a table…", "Colour, style and so on, for a folder of pictures"),
    "keywords": ("Give photos keywords…", "Type them on a few, and get them for all"),
    "find": ("Mark objects on photos…", "A model suggests boxes, and you review them"),
}
"""By the action that each begins with."""
FORMATS = "COCO, CVAT, labelme, CSV, Excel and more"


def _way(text: str, more: str, keys: str, action: Callable[[], object]) -> QCommandLinkButton:
    """A large button for one way to start."""
    way = described(QCommandLinkButton(text, more), text, f"{text.rstrip('…')} ({keys})")
    way.setAutoDefault(True)
    way.setIcon(QIcon())
    way.setIconSize(QSize(0, 0))
    way.setMinimumWidth(way.fontMetrics().horizontalAdvance(more) + 70)
    way.setShortcut(QKeySequence(keys))
    way.clicked.connect(lambda: action())
    return way


class Welcome(QWidget):
    """The welcome screen: the ways to start, and the recent projects."""

    def __init__(self, opener: Opener) -> None:
        super().__init__(windowTitle="annotator")
        icon = QLabel(pixmap=app_icon().pixmap(56))
        hint = ElidedLabel(faint=True)
        hint.say("You can also drop a folder or a file on this window.")
        pitch = label("Tick a few labels on your images. A model completes the rest.")
        ways = column(
            *(
                _way(*texts, f"Ctrl+{number}", partial(opener.begin_job, action))
                for number, (action, texts) in enumerate(JOBS.items(), 1)
            ),
            10,
            _way("Import annotations or a table…", FORMATS, "Ctrl+I", opener.choose_annotations),
            _way("Open a project…", "A file that ends in .annot", "Ctrl+O", opener.choose_file),
            _way("Try the demo", "Synthetic pictures, partly answered", "Ctrl+D", opener.open_demo),
        )
        self.setStyleSheet(
            "QCommandLinkButton { border: 1px solid palette(mid); border-radius: 4px }"
            f"QCommandLinkButton:hover, QCommandLinkButton:focus {{ background: {HIGHLIGHT} }}"
        )
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)
        QShortcut(QKeySequence("Ctrl+Shift+O"), self, opener.choose_folder)

        self.recent = described(QListWidget(), "Recent projects")
        self._projects = recent_projects()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setStyleSheet("QListWidget::item { padding: 4px }")
        for path in self._projects:
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self.recent)
            item.setToolTip(tooltip(str(path)))
        if not self._projects:
            self.recent.addItem("Projects that you open are listed here.")
            self.recent.setEnabled(False)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(partial(self._open, opener))

        top = row(icon, 10, (column(None, heading("annotator"), pitch, None), 1))
        body = row(ways, 16, (column(label("Recent projects"), (self.recent, 1)), 1))
        self.setLayout(column(top, (body, 1), hint, margin=24))
        self.resize(800, 520)
        Drops(self, lambda paths: opener.open(paths[0]))

    def _open(self, opener: Opener, item: QListWidgetItem) -> None:
        # Some desktops send both signals for one click.
        if self.isVisible():
            opener.open(self._projects[self.recent.row(item)])
