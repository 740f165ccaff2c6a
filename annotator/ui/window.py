"""The main window of one open project: its panels, and what is remembered about them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QByteArray, QEvent, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDockWidget,
    QLineEdit,
    QMainWindow,
    QMenu,
    QTabWidget,
    QWidget,
)

from annotator.labels.filter import Filter
from annotator.labels.tables import NONE
from annotator.project import Project
from annotator.ui.actions import build_menus
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.canvas.canvas_panel import CanvasPanel, Offer
from annotator.ui.caretaker import Caretaker
from annotator.ui.commands import Commands
from annotator.ui.dialogs.keys_dialog import KeysDialog
from annotator.ui.dialogs.rules_dialog import RulesDialog
from annotator.ui.dialogs.vocabulary_dialog import VocabularyDialog
from annotator.ui.drops import Drops
from annotator.ui.first_steps import FirstSteps
from annotator.ui.guided.guide import Guide
from annotator.ui.guided.review import Review, disputes_list, mistakes_list
from annotator.ui.panels.gallery import Gallery
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.image_list import ImagePanel
from annotator.ui.panels.item_panel import ItemPanel
from annotator.ui.panels.summary_table import SummaryTable
from annotator.ui.panels.tag_panel import TagPanel
from annotator.ui.plots.curves import Curves
from annotator.ui.plots.heatmap import Heatmap
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.plots.progress_plot import ProgressPlot
from annotator.ui.recent import recent_projects
from annotator.ui.research import Research
from annotator.ui.status import Status
from annotator.ui.tally import Tally
from annotator.ui.theme import use_dark
from annotator.ui.threads import is_waiting, soon, when_free
from annotator.ui.transfer import Transfer
from annotator.ui.views import Views
from annotator.ui.widgets import row, tool
from annotator.ui.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.application import Application

Area = Qt.DockWidgetArea
Across = Qt.Orientation.Horizontal
Down = Qt.Orientation.Vertical
OPTIONS = ("advance", "doubtful", "colour", "dark", "steps")
GUIDES = ("question", "sweep", "audit")


class Window(QMainWindow):
    application: "Application"
    space: Workspace
    commands: Commands
    transfer: Transfer
    canvas: Canvas
    image_panel: ImagePanel
    item_panel: ItemPanel
    tag_panel: TagPanel
    mistakes: Review
    disputes: Review
    research: Research
    guide: Guide
    views: Views
    caretaker: Caretaker

    def __init__(self, application: "Application", project: Project) -> None:
        super().__init__()
        self.setWindowTitle(f"{project.path.stem} – annotator")
        self.application = application
        space = self.space = Workspace(project, self)
        self.centre = CanvasPanel(space)
        self.canvas = self.centre.canvas
        self.image_panel = ImagePanel(space)
        self.item_panel = ItemPanel(space)
        self.tag_panel = TagPanel(space, self.canvas.take_mask)
        self.grid = Grid(space)
        self.gallery = Gallery(space)
        self.tables = QTabWidget(documentMode=True)
        self.tables.addTab(self.grid, "Grid")
        self.tables.addTab(self.gallery, "Gallery")
        self.summary = SummaryTable(space)
        self.mistakes = mistakes_list(space)
        self.disputes = disputes_list(space)
        self.tables.addTab(self.summary, "Summary")
        self.tables.addTab(self.mistakes, "Likely mistakes")
        self.tables.addTab(self.disputes, "Disagreements")
        self.tables.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tally = Tally(space)
        self.heatmap = Heatmap(space)
        self.curves = Curves(space)
        self.progress = ProgressPlot(space, self.tally)
        self.status = Status(space, self.tally)
        self.commands = Commands(self)
        self.transfer = Transfer(self)
        self.guide = Guide(self)
        self.views = Views(self)
        self.research = Research(self)
        self.image_panel.more_wanted.connect(self.research.filter)
        self.centre.add_bar(self.guide.bar)
        self.setCentralWidget(self.views)
        self.setStatusBar(self.status)
        self.actions_by_name, menus = build_menus(self)
        self.vocabulary: VocabularyDialog | None = None
        self.rules: RulesDialog | None = None
        self._closed = False
        self.first_steps = FirstSteps(self)
        self.addToolBar(self.first_steps)
        self._recent = QMenu("Open recent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        menus["&File"].insertMenu(menus["&File"].actions()[2], self._recent)

        panels: dict[str, QWidget] = {
            "Images": self.image_panel,
            "Item": self.item_panel,
            "Tags": self.tag_panel,
            "Items × attributes": self.tables,
            "Heatmap": self.heatmap,
            "Precision and recall": self.curves,
            "Expected wrong": self.progress,
        }
        self.docks = {title: QDockWidget(title, self) for title in panels}
        for title, dock in self.docks.items():
            dock.setObjectName(title)
            dock.setWidget(panels[title])
            # Keys belong to the main window, and would not reach a floating panel.
            dock.setFeatures(dock.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)
            menus["&View"].addAction(dock.toggleViewAction())
            if isinstance(plot := panels[title], PlotPanel):
                plot.enlarge.connect(partial(self.views.enlarge, dock))
                plot.picked.connect(self.commands.show_picked)
        for name in ("box", "regions", "make", "delete", "fit"):
            self.centre.add_tool(self.actions_by_name[name])

        self._corner = QWidget()
        self._corner.setLayout(row(*(tool(self.actions_by_name[name]) for name in GUIDES)))
        self.menuBar().setCornerWidget(self._corner)
        space.failed.connect(self._complain)
        self.canvas.state_changed.connect(self._show_tools)
        self.canvas.key_pressed.connect(self.item_panel.attributes.keyPressEvent)
        self.tag_panel.tags.pointed.connect(self._light_up)
        self.tag_panel.tags.pointed.connect(self.curves.follow_tag)
        menus["&Edit"].aboutToShow.connect(self._name_history)
        self.views.enable_actions()
        self._restore()
        Drops(self, self.transfer.take_dropped)
        self.caretaker = Caretaker(self)
        soon(self, 300, self.transfer.check_images)()

    def shows(self, path: Path) -> bool:
        project = self.space.project
        return not self._closed and project.path == path.resolve() and not project.file.vanished()

    def notify(self, text: str, offer: Offer | None = None, good: bool = False) -> None:
        if self.views.task:
            self.status.showMessage(text, 10_000)
        self.centre.notify(text, offer, good)

    def announce(self, done: str, warnings: Sequence[str] = ()) -> None:
        self.notify(" ".join([done, *warnings]), good=not warnings)

    def reset_layout(self) -> None:
        images, item, tags, tables, heatmap, curves, progress = self.docks.values()
        self.setDockNestingEnabled(True)
        self.addDockWidget(Area.LeftDockWidgetArea, images)
        self.addDockWidget(Area.RightDockWidgetArea, item)
        self.splitDockWidget(item, tags, Across)
        for dock in (tables, heatmap, curves):
            self.addDockWidget(Area.BottomDockWidgetArea, dock, Across)
        self.tabifyDockWidget(curves, progress)
        for dock in self.docks.values():
            dock.show()
        curves.raise_()
        width = self.width()
        shares = {images: 0.15, item: 0.21, tags: 0.17, tables: 0.52, heatmap: 0.28, curves: 0.2}
        self.resizeDocks(list(shares), [round(width * share) for share in shares.values()], Across)
        self.resizeDocks([tables], [round(self.height() * 0.41)], Down)

    def apply_options(self) -> None:
        self.item_panel.attributes.doubtful_first = self.actions_by_name["doubtful"].isChecked()
        self.item_panel.attributes.reorder()
        self.canvas.coloured = self.actions_by_name["colour"].isChecked()
        self.canvas.update()
        use_dark(self.actions_by_name["dark"].isChecked())

    def put_back(self, layout: QByteArray) -> None:
        self.restoreState(layout)
        self.first_steps.setVisible(self.actions_by_name["steps"].isChecked())

    def edit_vocabulary(self) -> None:
        if not self.vocabulary:
            self.vocabulary = VocabularyDialog(self.space, self)
            self.vocabulary.addActions([self.actions_by_name["undo"], self.actions_by_name["redo"]])
        self.vocabulary.define(self.space.selection.attributes.current)

    def edit_rules(self) -> None:
        if not self.rules:
            self.rules = RulesDialog(self.space, self)
            self.rules.addActions([self.actions_by_name["undo"], self.actions_by_name["redo"]])
        self.rules.show()
        self.rules.activateWindow()

    def show_keys(self) -> None:
        KeysDialog(self).open()

    def _complain(self, text: str) -> None:
        # These dialogs say it themselves.
        if not any(dialog and dialog.isActiveWindow() for dialog in (self.rules, self.vocabulary)):
            self.notify(text)

    def _light_up(self, tag: int) -> None:
        """Not for a question, where the whole picture has to be judged."""
        self.canvas.light_up(NONE if self.guide.asked else tag)

    def _show_tools(self) -> None:
        for name in ("box", "regions"):
            self.actions_by_name[name].setCheckable(True)
            self.actions_by_name[name].setChecked(self.canvas.tool == name)
        self.actions_by_name["make"].setEnabled(bool(self.canvas.picked) and not self.views.task)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_projects():
            self._recent.addAction(
                str(path).replace("&", "&&"), partial(self.application.open, path)
            )

    def _name_history(self) -> None:
        for name in ("undo", "redo"):
            title = self.space.project.file.next_title(name == "undo") or "(nothing)"
            self.actions_by_name[name].setText(
                f"{name.capitalize()} {title[:50].replace('&', '&&')}"
            )

    def _restore(self) -> None:
        saved: Any = QSettings()
        if not self.restoreGeometry(saved.value("geometry", b"")):
            self.resize(self.screen().availableSize())
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.reset_layout()
        self.put_back(saved.value("layout", b""))
        for name in OPTIONS:
            action = self.actions_by_name[name]
            action.setChecked(bool(saved.value(name, action.isChecked(), bool)))
            # At once, since the next project's window is made before this one closes.
            action.toggled.connect(partial(saved.setValue, name))
        self.apply_options()

        view = self.space.project.file.setting("view")
        selection = self.space.selection
        if view:
            if (conditions := Filter(**view["filter"])) != selection.filter:
                selection.set_filter(conditions)
            self.tables.setCurrentIndex(view["table"])
            if view["image"] in selection.shown_images:
                selection.show_image(view["image"])
            if view["item"] in selection.shown_items:
                selection.reveal(view["item"])
            if view["attribute"] in selection.columns:
                selection.pick(attributes=(np.array([view["attribute"]]), 0))
        (self.item_panel.attributes if len(selection.columns) else self.item_panel.adder).setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if is_waiting():
            event.ignore()
            when_free(self.close)
            return
        self._closed = True
        self.views.leave()
        self.curves.comparison.stop()
        saved = QSettings()
        selection = self.space.selection
        saved.setValue("geometry", self.saveGeometry())
        saved.setValue("layout", self.saveState())
        self.item_panel.save_note()
        for dialog in filter(None, (self.vocabulary, self.rules)):
            dialog.reject()
        view = {
            "filter": asdict(replace(selection.filter, picks=None)),
            "table": self.tables.currentIndex(),
            "image": selection.image,
            "item": selection.items.current,
            "attribute": selection.attributes.current,
        }
        self.hide()
        self.caretaker.last_look()
        self.space.close({"view": view, "progress": {"points": self.tally.history}})

    def event(self, event: QEvent) -> bool:
        # A text box keeps its Enter; Qt already leaves it the letters.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focus = self.focusWidget()
            typing = isinstance(focus, QLineEdit) or (
                isinstance(focus, QComboBox) and focus.isEditable()
            )
            if typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()
                return True
        return super().event(event)
