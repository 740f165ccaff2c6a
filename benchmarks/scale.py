"""The real window on 10,000, 100,000 and 1,000,000 items × 100 attributes, 10 % answered.

Vectors and answers are synthetic, and the images are links to aPascal's photos. Needs a screen with
a window manager, and an otherwise idle machine.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

SIZES = (10_000, 100_000, 1_000_000)
ATTRIBUTE_COUNT = 100
CATEGORIES = 20
WIDTH = 256
FOLDER = 1000


def build(data: Path, count: int) -> Path:
    import numpy as np
    from common import SCRATCH, fresh_project

    from annotator.labels.edit import Vectors
    from annotator.labels.edits.draft import Draft
    from annotator.labels.kinds import ATTRIBUTES
    from annotator.labels.records import How
    from annotator.labels.tables import NONE

    random = np.random.default_rng(0)
    photos = sorted((data / "apascal" / "images").iterdir())
    links = SCRATCH / "links"
    shutil.rmtree(links, ignore_errors=True)
    (links / "0").mkdir(parents=True)
    for number in range(FOLDER):
        (links / "0" / f"{number}.jpg").symlink_to(photos[number % len(photos)])
    for number in range(1, count // FOLDER):
        (links / str(number)).symlink_to("0")
    paths = [f"links/{row // FOLDER}/{row % FOLDER}.jpg" for row in range(count)]
    shutil.rmtree(SCRATCH / f"scale-{count}.annot-cache", ignore_errors=True)
    with fresh_project(f"scale-{count}") as project:
        draft = Draft(project.labels, "simulated")
        kinds = random.integers(CATEGORIES, size=count)
        draft.terms("categories", [f"category {n}" for n in range(CATEGORIES)])
        rows = draft.add("images", count, name=paths, path=paths)
        draft.add("items", count, id=paths, image=rows)
        draft.choose("categories", NONE, rows, kinds, How.IMPORTED)
        causes = random.standard_normal((count, 32), np.float32)
        causes += random.standard_normal((CATEGORIES, 32), np.float32)[kinds]
        for column in draft.terms(ATTRIBUTES, [f"attribute {n}" for n in range(ATTRIBUTE_COUNT)]):
            asked = np.flatnonzero(random.random(count) < 0.1)
            logits = causes[asked] @ random.normal(0, 0.4, 32) - 4
            said = logits + random.logistic(size=len(asked)) > 0
            draft.answer(ATTRIBUTES, column, asked, said, How.IMPORTED)
        mixing = random.standard_normal((32, WIDTH), np.float32)
        for part in np.array_split(rows, count // 2000):
            noise = 2 * random.standard_normal((len(part), WIDTH), np.float32)
            draft.edit.vectors.append(Vectors("items", part, causes[part] @ mixing + noise))
        project.commit(draft.edit)
    return project.path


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


def main() -> None:
    from common import data_folder, publish

    data = data_folder(__doc__)
    results = []
    for count in SIZES:
        path = build(data, count)
        results.append(measured_apart(path) | measured_apart(path, SCALE_AGAIN="1"))
    rows = [[name, *(result[name] for result in results)] for name in results[0]]
    publish("scale", ["Items", *(f"{count:,}" for count in SIZES)], rows)


if __name__ == "__main__":
    if "SCALE_PROJECT" in os.environ:
        start = float(os.environ["SCALE_START"])
        print(json.dumps(measure(Path(os.environ["SCALE_PROJECT"]), start)))
    else:
        main()
