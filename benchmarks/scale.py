"""The real window on 10,000, 100,000 and 1,000,000 items × 100 attributes, 10 % answered.

Vectors and answers are synthetic. Needs a screen with a window manager, and an otherwise idle
machine.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

SIZES = (10_000, 100_000, 1_000_000)
PICTURES = 100_000
FIELDS_OF_PICTURES = 20
HINTED_FIELDS = 10
CHECKS = 200


def measure(path: Path, launched: float) -> dict[str, str]:
    from functools import partial

    import numpy as np
    from PySide6.QtCore import Qt
    from screen import Screen, rest, spread, until

    from annotator.labels.kinds import ATTRIBUTES
    from annotator.labels.views.filtering.filter import Filter
    from annotator.project import ExportOptions

    screen = Screen(path)
    window = screen.window
    workspace = screen.workspace
    selection = screen.selection
    found = {"Launch to the first picture, s": f"{time.time() - launched:.1f}"}
    start = time.perf_counter()
    first = until(lambda: workspace.estimates[ATTRIBUTES].revision >= 0, 50) - start
    if "SCALE_AGAIN" in os.environ:
        found = {"Launch again to estimates on screen, s": f"{time.time() - launched:.1f}"}
        window.close()
        return found
    cold = until(lambda: workspace.estimates.up_to_date(ATTRIBUTES), 50) - start
    stored, learnt = screen.ticks(60)
    until(lambda: workspace.estimates.up_to_date(ATTRIBUTES), 50)
    screen.ticks(1)
    warm = until(lambda: workspace.estimates.up_to_date(ATTRIBUTES), 50) - screen.pressed
    found |= {
        "First estimates, s": f"{first:.0f}",
        "First complete fit, s": f"{cold:.0f}",
        "Complete refit after a tick, s": f"{warm:.1f}",
        "Tick painted, p95, ms": spread(stored)[1],
        "Its new estimates painted, p95, ms": spread(learnt)[1],
    }

    fields = workspace.document.labels.fields
    if choices := [field.key for field in fields if field.is_choice and not field.is_category]:
        learnt = screen.ticks(20, np.array(choices))[1]
        found["The same for a choice, p95, ms"] = spread(learnt)[1]

    def question() -> None:
        window.parts.guide.next()
        until(lambda: window.parts.guide.asked)
        window.parts.guide.stop()
        window.parts.grid.repaint_soon()

    key = Qt.Key
    control = Qt.KeyboardModifier.ControlModifier
    steps = {
        "Page down": partial(screen.press, key.Key_PageDown),
        "Select all": partial(screen.press, key.Key_A, control),
        "Sort by an attribute": partial(screen.press, key.Key_O),
        "Next image": partial(screen.press, key.Key_D),
        "Filter by category": partial(
            screen.timed, partial(selection.set_filter, Filter(category=3))
        ),
        "Filter by text": partial(screen.timed, partial(selection.set_filter, Filter("/7"))),
        "Drop the filter": partial(screen.timed, partial(selection.set_filter, Filter())),
        "First question": partial(screen.timed, question),
        "Order the gallery": partial(screen.timed, window.parts.navigation.show_picked),
    }
    for name, step in steps.items():
        found[f"{name}, ms"] = f"{1000 * step():,.0f}"
        rest(1.5)
    gaps = np.diff(screen.beats)
    start = time.perf_counter()
    window.parts.exporting.export_to(
        path.with_suffix(".csv"), ExportOptions(fill=True, overwrite=True)
    )
    found["Export as CSV, s"] = f"{time.perf_counter() - start:.0f}"
    path.with_suffix(".csv").unlink()
    # So that the estimates are out of date when it is opened again.
    screen.go_to_open_cell()
    screen.press(key.Key_N)
    start = time.perf_counter()
    window.close()
    return found | {
        "Quit, s": f"{time.perf_counter() - start:.2f}",
        "Longest frame, ms": f"{1000 * gaps.max():,.0f}",
        "Frames over 50 ms": f"{np.count_nonzero(gaps > 0.05):,} of {len(gaps):,}",
        "Peak memory of all processes, GB": f"{screen.peak:.1f}",
    }


def measured_apart(path: Path, **settings: str) -> dict[str, str]:
    """In a process of its own, so that its launch and its memory are the window's alone."""
    settings |= {"SCALE_PROJECT": str(path), "SCALE_START": str(time.time())}
    done = subprocess.run(
        [sys.executable, __file__], env=os.environ | settings, check=True, stdout=subprocess.PIPE
    )
    print(done.stdout.decode(), flush=True)
    return json.loads(done.stdout)


def compared(name: str, paths: dict[str, Path]) -> None:
    from common import publish

    results = [measured_apart(own) | measured_apart(own, SCALE_AGAIN="1") for own in paths.values()]
    rows = [[row, *(result[row] for result in results)] for row in results[0]]
    publish(name, ["Items", *paths], rows)


def vectors(data: Path) -> None:
    from synthetic import MadeUp

    paths = {}
    for count in SIZES:
        made_up = MadeUp(data, count)
        with made_up.project(f"scale-{count}") as project:
            made_up.add_vectors(project)
        paths[f"{count:,}"] = project.path
    del made_up, project
    compared("scale", paths)


def pictures(data: Path) -> None:
    from synthetic import MadeUp

    made_up = MadeUp(data, PICTURES, FIELDS_OF_PICTURES)
    with made_up.project("scale-pictures", details=1) as project:
        made_up.add_hints(project, "other model", HINTED_FIELDS)
        made_up.add_choice(project)
        made_up.fill_cache(project)
        made_up.add_checks(project, CHECKS)
    compared("scale-pictures", {f"{PICTURES:,}": project.path})


if __name__ == "__main__":
    if "SCALE_PROJECT" in os.environ:
        start = float(os.environ["SCALE_START"])
        print(json.dumps(measure(Path(os.environ["SCALE_PROJECT"]), start)))
    else:
        from common import run_parts

        run_parts(__doc__, vectors, pictures)
