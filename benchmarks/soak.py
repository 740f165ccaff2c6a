"""An hour of simulated work on the demo in the real window, and its memory over that time."""

import argparse
import shutil
import time

import numpy as np
from common import SCRATCH, plot, publish
from screen import Screen, memory_in_use, rest

from annotator.demo.build import build_demo
from annotator.labels.edits import operations
from annotator.labels.edits.field_answers import answer_all
from annotator.labels.records import OPEN

MARKS = 6


def work(screen: Screen, turn: int) -> None:
    window = screen.window
    workspace = screen.workspace

    if turn % 20 == 19:
        window.parts.views.toggle(window.parts.views.sweep)
        rest(1)
        window.parts.views.sweep.confirm()
        window.parts.views.leave()
        workspace.document.undo()
        workspace.document.do(operations.tag, np.array([screen.selection.image]), ["seen"])
    if turn % 500 == 499:
        # Keeps questions coming.
        every = workspace.document.labels.items.live()
        rows = every[screen.random.random(len(every)) < 0.15]
        workspace.document.do(
            answer_all, workspace.estimates.field_cells(rows, screen.selection.columns), OPEN
        )
    if not window.parts.guide.asked:
        window.parts.guide.next()
        rest(0.5)
    answering = window.parts.answering
    if answering.picker.offer:
        answering.press_digit(int(screen.random.integers(1, 5)))
    else:
        answering.answer(int(screen.random.random() < 0.3))
    rest(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    shutil.rmtree(SCRATCH / "soak", ignore_errors=True)
    build_demo(path := SCRATCH / "soak" / "soak.annot")
    screen = Screen(path)
    start = time.monotonic()
    samples = []
    turn = 0
    while (now := (time.monotonic() - start) / 60) < minutes:
        work(screen, turn := turn + 1)
        screen.beats.clear()
        if turn % 10 == 0:
            # The system drops idle pages of libraries, which could hide a leak.
            used = memory_in_use(with_files=False)
            samples.append([now, screen.workspace.document.project.revision, *used.values()])
            print(samples[-1], flush=True)
    screen.window.close()
    times, edits, *used = np.array(samples).T
    lines = dict(zip(("window", "background"), ((times, 1000 * gb) for gb in used), strict=True))
    plot("soak", "minutes", "private MB", lines)
    marks = np.searchsorted(times, np.linspace(0, times[-1], MARKS + 1)[1:])
    rows = [["Edits", *(f"{edits[mark]:,.0f}" for mark in marks)]]
    rows += [
        [f"{name.capitalize()}, MB", *(f"{mb[m]:,.0f}" for m in marks)]
        for name, (_, mb) in lines.items()
    ]
    publish("soak", ["Minutes", *(f"{times[mark]:.0f}" for mark in marks)], rows)


if __name__ == "__main__":
    main()
