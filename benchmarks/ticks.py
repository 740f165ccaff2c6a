"""The real window on aPascal-12k with 10 % answered: from key press to paint, and to new estimates.

Needs a screen (xvfb-run), and an otherwise idle machine. Region analysis runs throughout.
"""

import shutil
import time
from collections.abc import Callable

import numpy as np
from common import SCRATCH, add_table, blanked, data_folder, fresh_project, publish
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from annotator.labels.answers import OPEN
from annotator.labels.filter import Filter
from annotator.ui.application import Application
from annotator.ui.launch import start_qt

TICKS, CLICKS = 60, 20


class Paints(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def until(condition: Callable[[], object]) -> float:
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    return time.perf_counter()


def main() -> None:
    data, random = data_folder(__doc__) / "apascal", np.random.default_rng(0)
    shutil.rmtree(SCRATCH / "ticks.annot-cache", ignore_errors=True)
    lines = (data / "table.csv").read_text().splitlines()
    with fresh_project("ticks") as project:
        add_table(
            project, blanked(lines, random.random((len(lines) - 1, 64)) < 0.1), data / "images"
        )
        project.commit(project.read_vectors(data / "dinov2-small.npz")[0])
        started = time.perf_counter()
        project.estimates("attributes")
        cold = time.perf_counter() - started
    shutil.rmtree(project.cache.folder)

    qt, application = start_qt(), Application()
    qt.setOrganizationName("annotator benchmarks")
    application.open(project.path)
    window, paints, beats = application.window, Paints(), []
    space, selection = window.space, window.space.selection
    window.grid.viewport().installEventFilter(paints)
    window.activateWindow()
    window.grid.setFocus()
    until(lambda: space.estimates["attributes"].revision >= 0 and window.isActiveWindow())
    heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()

    def painted() -> float:
        seen = paints.count
        return until(lambda: paints.count > seen)

    def rest() -> None:
        end = time.perf_counter() + random.uniform(0.2, 0.8)
        until(lambda: time.perf_counter() > end)

    shown, learnt = [], []
    open_cells = np.argwhere(space.labels.sheets["attributes"].values[:2000] == OPEN)
    for item, attribute in random.choice(open_cells, TICKS, replace=False):
        selection.reveal(int(item))
        selection.pick(attributes=(selection.columns, int(attribute)))
        rest()
        pressed = time.perf_counter()
        QTest.keyClick(window.grid, Qt.Key.Key_N)
        shown.append(painted() - pressed)
        assert space.labels.sheets["attributes"].values[item, attribute] != OPEN
        seen, behind = (
            paints.count,
            lambda: space.estimates["attributes"].revision < space.project.revision,
        )
        while behind():
            seen = paints.count
            until(lambda: True)
        learnt.append(until(lambda seen=seen: paints.count > seen) - pressed)
    settled = until(lambda: space.up_to_date("attributes")) - pressed
    gallery, clicks, filters = window.gallery.crops, [], []
    gallery.viewport().installEventFilter(paints)
    for down, across in random.integers((20, 64), size=(CLICKS, 2)).tolist():
        pressed = time.perf_counter()
        window.heatmap.show_cell(down, across)
        clicks.append(painted() - pressed)
        rest()
        pressed = time.perf_counter()
        selection.set_filter(Filter("2008_00", attribute=across, state="open", low=0.01, high=0.9))
        filters.append(painted() - pressed)
        rest()
        selection.set_filter(Filter())
        rest()
    window.close()

    def spread(seconds: list[float]) -> list[str]:
        return [f"{1000 * value:,.0f}" for value in np.percentile(seconds, [50, 95, 100])]

    rows = [
        ["Key press to the answer stored and painted", *spread(shown)],
        ["Key press to new estimates painted", *spread(learnt)],
        ["Heatmap click to its items painted", *spread(clicks)],
        ["Filter by text, state and probability, to painted", *spread(filters)],
        ["Gap between beats of a 5 ms timer", *spread(np.diff(beats))],
        ["Last key press to the complete refit (once)", f"{1000 * settled:,.0f}", "", ""],
        ["Baseline: a fit from scratch, machine idle (once)", f"{1000 * cold:,.0f}", "", ""],
    ]
    publish("ticks", ["Milliseconds", "Median", "95th percentile", "Longest"], rows)


if __name__ == "__main__":
    main()
