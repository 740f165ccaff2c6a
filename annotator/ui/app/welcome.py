"""What is shown while no project is open."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QCommandLinkButton, QLabel, QListWidget, QListWidgetItem, QWidget

from annotator.ui.app.recent import recent_projects
from annotator.ui.controllers.opener import Opener
from annotator.ui.widgets.basic import ElidedLabel, column, described, heading, label, row, tooltip
from annotator.ui.widgets.drops import Drops
from annotator.ui.widgets.theme import HIGHLIGHT, app_icon


class Welcome(QWidget):
    """The welcome screen: the ways to start, and the recent projects."""

    def __init__(self, opener: Opener) -> None:
        super().__init__(windowTitle="annotator")
        icon = QLabel()
        name = heading()
        hint = ElidedLabel(faint=True)
        icon.setPixmap(app_icon().pixmap(56))
        name.say("annotator")
        hint.say("You can also drop a folder or a file on this window.")
        pitch = label("Tick a few labels on your images. A model completes the rest.")
        ways = [
            (
                "Open a folder of images…",
                "Sub-folders can be categories",
                "Ctrl+Shift+O",
                opener.choose_folder,
            ),
            (
                "Import annotations or a table…",
                "COCO, CVAT, labelme, CSV, Excel and more",
                "Ctrl+I",
                opener.choose_annotations,
            ),
            ("Open a project…", "A file that ends in .annot", "Ctrl+O", opener.choose_file),
            (
                "Try the demo",
                "Synthetic pictures, partly answered",
                "Ctrl+D",
                opener.open_demo,
            ),
        ]
        self.setStyleSheet(
            "QCommandLinkButton { border: 1px solid palette(mid); border-radius: 4px }"
            f"QCommandLinkButton:hover, QCommandLinkButton:focus {{ background: {HIGHLIGHT} }}"
        )
        choices = column()
        for text, more, keys, action in ways:
            way = described(QCommandLinkButton(text, more), text, f"{text.rstrip('…')} ({keys})")
            way.setAutoDefault(True)
            way.setIcon(QIcon())
            way.setIconSize(QSize(0, 0))
            way.setMinimumWidth(way.fontMetrics().horizontalAdvance(more) + 70)
            way.setShortcut(QKeySequence(keys))
            way.clicked.connect(lambda _=False, action=action: action())
            choices.addWidget(way)
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)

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

        body = row(choices, margin=0)
        body.addSpacing(16)
        body.addLayout(column(label("Recent projects"), (self.recent, 1)), 1)
        top = row(icon, margin=0)
        top.addSpacing(10)
        top.addLayout(column(None, name, pitch, None), 1)
        page = column(top, hint, margin=24)
        page.insertLayout(1, body, 1)
        self.setLayout(page)
        self.resize(760, 380)
        Drops(self, lambda paths: opener.open(paths[0]))

    def _open(self, opener: Opener, item: QListWidgetItem) -> None:
        # Some desktops send both signals for one click.
        if self.isVisible():
            opener.open(self._projects[self.recent.row(item)])
