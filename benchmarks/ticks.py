"""The real window on aPascal-12k with 10 % answered: from key press to paint, and to new estimates.

Needs a screen with a window manager, and an otherwise idle machine.
"""

import shutil
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import SCRATCH, add_table, data_folder, fresh_project, publish
from PySide6.QtCore import Qt
from screen import Screen, rest, spread, until

from annotator.common.arrays import Bools
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.views.filtering.filter import Filter

TICKS = 100
CLICKS = 20
SETTLINGS = 6


def blanked(lines: list[str], keep: Bools) -> list[str]:
    """aPascal's table with only some of its cells."""
    rows = np.array([line.split(",") for line in lines[1:]], object)
    rows[:, -keep.shape[1] :][~keep] = ""
    return [lines[0], *map(",".join, rows)]


def prepare(data: Path) -> tuple[Path, float]:
    """Also returns the seconds for a fit from scratch."""
    random = np.random.default_rng(0)
    lines = (data / "table.csv").read_text().splitlines()
    shutil.rmtree(SCRATCH / "ticks.annot-cache", ignore_errors=True)
    with fresh_project("ticks") as project:
        kept = random.random((len(lines) - 1, 64)) < 0.1
        add_table(project, blanked(lines, kept), data / "images")
        project.commit(project.read_vectors(data / "dinov2-small.npz")[0])
        # A tenth of the images are tagged with the categories of their objects.
        items = project.labels.items
        names = project.labels.categories.name
        for category, name in enumerate(names):
            images = np.unique(items.image[items.category == category])
            project.edit(operations.tag, images[images % 10 == 0], [name])
        started = time.perf_counter()
        project.estimates(ATTRIBUTES)
        cold = time.perf_counter() - started
    shutil.rmtree(project.cache.folder)
    return project.path, cold


def main() -> None:
    path, cold = prepare(data_folder(__doc__) / "apascal")
    screen = Screen(path)
    window = screen.window
    workspace = screen.workspace
    selection = screen.selection
    until(lambda: workspace.estimates[ATTRIBUTES].revision >= 0)
    screen.beats.clear()
    stored, learnt = screen.ticks(TICKS)

    def settled() -> float:
        return until(lambda: all(map(workspace.estimates.up_to_date, SheetKind)), 10)

    settled()
    settlings = []
    clicks = []
    filters = []
    for _ in range(SETTLINGS):
        screen.ticks(3)
        start = time.perf_counter()
        workspace.document.do(operations.tag, np.array([selection.image]), ["person"])
        screen.go_to_open_cell()
        screen.press(Qt.Key.Key_Y)
        settlings.append(settled() - start)
    window.menus.trigger("inspect")
    until(lambda: window.parts.heatmap.shown, 10)
    for down, across in screen.random.integers((20, 64), size=(CLICKS, 2)).tolist():
        until(lambda: len(window.parts.heatmap.shown.rows) == 20, 10)
        clicks.append(screen.timed(partial(window.parts.heatmap.show_cell, down, across)))
        rest(0.4)
        conditions = Filter("2008_00", attribute=across, state="open", low=0.01, high=0.9)
        filters.append(screen.timed(partial(selection.set_filter, conditions)))
        rest(0.4)
        selection.set_filter(Filter())
        rest(0.4)
    window.close()
    rows = [
        ["Key press to the answer stored and painted", *spread(stored)],
        ["Key press to that attribute's new estimates painted", *spread(learnt)],
        ["The last of four ticks and a tag, to both models settled", *spread(settlings)],
        ["Heatmap click to its items painted", *spread(clicks)],
        ["Filter by text, state and probability, to painted", *spread(filters)],
        ["Gap between beats of a 5 ms timer", *spread(np.diff(screen.beats))],
        ["Baseline: the attribute model from scratch, machine idle", f"{1000 * cold:,.0f}", "", ""],
    ]
    publish("ticks", ["Milliseconds", "Median", "95th percentile", "Longest"], rows)


if __name__ == "__main__":
    main()
