"""A window that edits without pause until it is killed, and the check of what it leaves.

Run as a program, it prints what the answers will be before each step, and `ok` after it.
"""

import hashlib
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.project import ExportOptions, ImportOptions, OpenProject

ITEMS = 2000
WIDTH = 12
STEPS = ("tick", "bulk edit", "import", "export")


def digest(values):
    return hashlib.sha256(np.ascontiguousarray(values)).hexdigest()


def write_table(path, values):
    cells = np.where(values == OPEN, "", values.astype(str))
    lines = [f"{row},{','.join(said)}" for row, said in enumerate(cells)]
    path.write_text("\n".join(["id," + ",".join(f"a{n}" for n in range(WIDTH)), *lines]))


def prepare(folder):
    write_table(folder / "in.csv", np.full((ITEMS, WIDTH), OPEN))
    with OpenProject(folder / "p.annot", create=True) as project:
        project.commit(project.read_source(folder / "in.csv", ImportOptions())[0])
    return project.path


def kill_once(path, step, seconds):
    """Returns how many edits were acknowledged, after checking that the project has them all."""
    root = Path(__file__).parents[2]
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": str(root)}
    settings["XDG_CONFIG_HOME"] = str(path.parent / "settings")
    command = [sys.executable, __file__, str(path), step]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as victim:
        lines = [victim.stdout.readline().strip(), "ok"]
        time.sleep(seconds)
        assert victim.poll() is None, "it ended by itself"
        victim.kill()
        # The pipe closes only when every process that it started has gone too.
        lines += victim.communicate(timeout=20)[0].split()
    allowed = {lines[-2]} if lines[-1] == "ok" else {lines[-3], lines[-1]}
    with OpenProject(path) as project:
        assert digest(project.labels.sheets["attributes"].values) in allowed, "answers were lost"
        assert project.redo() is None
    if (out := path.with_name("out.csv")).exists():
        assert out.read_text().count("\n") == ITEMS + 1, "half an export"
    return lines.count("ok") - 1


def work(path, step):
    from PySide6.QtCore import QTimer

    from annotator.ui.app.application import Application
    from annotator.ui.app.desktop import Desktop

    qt = Desktop()
    application = Application()
    luck = np.random.default_rng()
    application.open(path)
    workspace = application.window.workspace
    sheet = application.window.workspace.labels.sheets["attributes"]

    def once():
        after = sheet.values.copy()
        kind = random.choice([step, step, "tick"])
        if kind == "import":
            said = np.where(
                luck.random(after.shape) < 0.3, luck.integers(2, size=after.shape), OPEN
            )
            write_table(path.with_name("in.csv"), said)
            taken = (said != OPEN) & (sheet.hows <= 1)
            after[taken] = said[taken]
            print(digest(after), flush=True)
            workspace.commit(
                workspace.project.read_source(path.with_name("in.csv"), ImportOptions())[0]
            )
        elif kind == "export":
            print(digest(after), flush=True)
            options = ExportOptions(values="answers")
            application.window.parts.exporting.export_to(path.with_name("out.csv"), options)
        else:
            rows = np.unique(luck.integers(ITEMS // 2, size=1 if kind == "tick" else ITEMS))
            columns = np.unique(luck.integers(WIDTH, size=1 if kind == "tick" else WIDTH))
            after[np.ix_(rows, columns)] = value = random.choice([0, 1])
            print(digest(after), flush=True)
            workspace.do(operations.answer, ATTRIBUTES, rows, columns, value)
        assert np.array_equal(sheet.values, after)
        print("ok", flush=True)
        QTimer.singleShot(0, once)

    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    print(digest(sheet.values), flush=True)
    QTimer.singleShot(0, once)
    qt.exec()


if __name__ == "__main__":
    work(Path(sys.argv[1]), sys.argv[2])
