"""Drives the real window, and times it from an action to the paint that shows it."""

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from annotator.common.arrays import Floats, Ints
from annotator.labels.kinds import ATTRIBUTES
from annotator.project.questions import Cell
from annotator.ui.app.application import Application
from annotator.ui.app.desktop import Desktop
from annotator.ui.widgets.docks import bring_forward

LONG_RUN = 10


def until(condition: Callable[[], object], every: int = 1) -> float:
    """Returns the time."""
    loop = QEventLoop()
    timer = QTimer(interval=every, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    return time.perf_counter()


def rest(seconds: float) -> None:
    end = time.perf_counter() + seconds
    until(lambda: time.perf_counter() > end, 20)


def memory_in_use(with_files: bool = True) -> dict[str, float]:
    """Resident GB of this process, and of those that it started."""

    def size(process: psutil.Process) -> int:
        used = process.memory_info()
        return used.rss if with_files else used.rss - used.shared

    me = psutil.Process()
    others = 0
    for child in me.children(recursive=True):
        with suppress(psutil.Error):
            others += size(child)
    return {"window": size(me) / 1e9, "background": others / 1e9}


def spread(seconds: list[float]) -> list[str]:
    """Median, 95th percentile and longest, in milliseconds."""
    return [f"{1000 * value:,.0f}" for value in np.percentile(seconds, [50, 95, 100])]


class Screen(QObject):
    def __init__(self, project: Path) -> None:
        """As `annotator PROJECT` opens it."""
        self.qt = QApplication.instance() or Desktop()
        super().__init__()
        self.qt.setOrganizationName("annotator benchmarks")
        QSettings().clear()
        self.application = Application()
        self.random = np.random.default_rng(0)
        self.application.open(project)
        gc.freeze()
        self.window = self.application.window
        self.workspace = self.window.workspace
        self.selection = self.window.workspace.selection
        self.paints = 0
        self.peak = 0.0
        self.beats = list[float]()
        for view in (self.window.parts.grid, self.window.parts.gallery.crops):
            view.viewport().installEventFilter(self)
        self.window.activateWindow()
        self.window.menus.trigger("label")
        bring_forward(self.window.parts.grid)
        has_grid = len(self.selection.columns) > 0
        self.shown = until(
            lambda: (
                (self.workspace.pictures.sizes or self.workspace.pictures.problems)
                and self.paints >= has_grid
            )
        )
        self._heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self._heart.start()
        threading.Thread(target=self._weigh, daemon=True).start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def _weigh(self) -> None:
        while not self.workspace.document.closed:
            self.peak = max(self.peak, sum(memory_in_use().values()))
            time.sleep(0.5)

    def timed(self, action: Callable[[], object]) -> float:
        """Until the grid or gallery has been painted after it, and the frame is out."""
        start = time.perf_counter()
        action()
        seen = self.paints
        while self.paints == seen:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return time.perf_counter() - start

    def press(
        self, key: Qt.Key, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> float:
        focus: QWidget = self.window.focusWidget()
        return self.timed(lambda: QTest.keyClick(focus, key, keys))

    def go_to_open_cell(self, keys: Ints | None = None) -> Cell:
        """Pick an unanswered one of these fields, by default of the yes/no ones."""
        workspace = self.workspace
        labels = workspace.document.labels
        if keys is None:
            keys = np.array([field.key for field in labels.fields if not field.is_choice])
        while True:
            cell = int(self.random.integers(len(labels.items))), int(self.random.choice(keys))
            if (
                self._is_open(cell)
                and labels.items.image[cell[0]] not in workspace.pictures.problems
            ):
                self.selection.show_cell(ATTRIBUTES, *cell)
                return cell

    def _is_open(self, cell: Cell) -> bool:
        return bool(self.workspace.estimates.field_cells(*np.array(cell)[:, None]).free.all())

    def _some_chances(self, key: int) -> Floats:
        return self.workspace.estimates.field_cells(np.arange(2000), np.array([key])).chances(0)

    def ticks(self, count: int, keys: Ints | None = None) -> tuple[list[float], list[float]]:
        """Seconds until each answer, and until its field's new estimates, are painted."""
        stored = []
        learnt = []
        workspace = self.workspace
        moved = 0
        for _ in range(count):
            cell = self.go_to_open_cell(keys)
            rest(self.random.uniform(0.2, 0.8))
            before = self._some_chances(cell[1])
            self.pressed = time.perf_counter()
            is_choice = workspace.document.labels.fields[cell[1]].is_choice
            stored.append(self.press(Qt.Key.Key_1 if is_choice else Qt.Key.Key_N))
            assert not self._is_open(cell)
            seen = self.paints
            while not workspace.estimates.caught_up(ATTRIBUTES) or self.paints == seen:
                seen = seen if workspace.estimates.caught_up(ATTRIBUTES) else self.paints
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            learnt.append(time.perf_counter() - self.pressed)
            moved += not np.array_equal(before, self._some_chances(cell[1]))
        # An answer of which the model was sure may move nothing, so only a long run can tell.
        if count >= LONG_RUN:
            assert moved >= count // 2
        return stored, learnt
