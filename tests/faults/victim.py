"""A program that works without pause until it is killed, and the check of what it leaves.

Before each step it prints what the answers will be, and `ok` after it.
"""

import hashlib
import multiprocessing
import os
import random
import shutil
import sys
import time
import zipfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from annotator.cli.main import main
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.project import ExportOptions, ImportOptions, OpenProject
from annotator.store.cache.row_store import RowStore
from annotator.store.models.archive import ModelArchive

ITEMS = 2000
WIDTH = 12
STEPS = ("tick", "bulk edit", "import", "export", "migration", "saving a model")
OLD_PROJECT = Path(__file__).parents[1] / "store" / "format-1.sqlite"
# Victims are forked from a process that has loaded the libraries, so that a thousand take minutes.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.preloaded"])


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
    """Returns how many steps were acknowledged, after checking that the project has them all."""
    ours, theirs = PROCESSES.Pipe(duplex=False)
    victim = PROCESSES.Process(target=live, args=(path, step, theirs))
    victim.start()
    theirs.close()
    with ours, open(ours.fileno(), closefd=False) as printed:
        lines = [printed.readline().strip(), "ok"]
        time.sleep(seconds)
        assert victim.is_alive(), "it ended by itself"
        victim.kill()
        # The pipe closes only when every process that it started has gone too.
        lines += printed.read().split()
    victim.join()
    allowed = {lines[-2]} if lines[-1] == "ok" else {lines[-3], lines[-1]}
    left = sorted(path.parent.glob("old/*.annot"))[-2:] if step == "migration" else [path]
    for file in left:
        with OpenProject(file) as project:
            assert digest(project.labels.sheets["attributes"].values) in allowed, (
                "answers were lost"
            )
            assert (project.redo() is None) == (step != "migration")
    if (out := path.with_name("out.csv")).exists():
        assert out.read_text().count("\n") == ITEMS + 1, "half an export"
    if (model := path.with_name("out.model")).exists():
        with zipfile.ZipFile(model) as archive:
            assert archive.testzip() is None, "half a model"
        ModelArchive(model)
    return lines.count("ok") - 1


def live(path, step, pipe):
    os.dup2(pipe.fileno(), 1)
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(path.parent / "settings")}
    {"migration": migrate, "saving a model": save_models}.get(step, partial(work, step=step))(path)


def apply_until_first_rows(folder):
    os.chdir(folder)
    put = RowStore.put
    RowStore.put = lambda *arguments: (put(*arguments), os._exit(9))
    sys.argv = ["annotator", "apply", "shapes.model", "pictures", "out.csv"]
    main()


def migrate(path):
    shutil.rmtree(folder := path.parent / "old", ignore_errors=True)
    folder.mkdir()
    with OpenProject(Path(shutil.copy(OLD_PROJECT, folder / "0.annot"))) as project:
        print(whole := digest(project.labels.sheets["attributes"].values), flush=True)
    for number in count(1):
        # Copied under another name, since a kill must not find the copying half done.
        old = Path(shutil.copy(OLD_PROJECT, folder / "copy")).rename(folder / f"{number:06}.annot")
        print(whole, flush=True)
        OpenProject(old).close()
        print("ok", flush=True)


def save_models(path):
    from annotator.model.fitting import fit_project
    from annotator.model.saving import save_fitted

    with OpenProject(path) as project:
        if not project.labels.vectors:
            vectors = np.random.default_rng(0).random((ITEMS, 8))
            np.savez(
                path.with_name("v.npz"), ids=project.labels.items.id.astype(str), vectors=vectors
            )
            project.commit_import(project.read_vectors(path.with_name("v.npz")).edit)
            for value in (0, 1):
                project.edit(
                    operations.answer, ATTRIBUTES, np.arange(value, 20, 2), np.arange(WIDTH), value
                )
        fitted = fit_project(project.labels, project.settings, project.feature_set())
        print(whole := digest(project.labels.sheets["attributes"].values), flush=True)
        while True:
            print(whole, flush=True)
            with project.targets() as targets, targets.writing(path.with_name("out.model")) as made:
                save_fitted(made, fitted)
            print("ok", flush=True)


def work(path, step):
    from PySide6.QtCore import QTimer

    from annotator.ui.app.application import Application
    from annotator.ui.app.desktop import Desktop

    qt = Desktop()
    application = Application()
    luck = np.random.default_rng()
    application.open(path)
    workspace = application.window.workspace
    sheet = application.window.workspace.document.labels.sheets["attributes"]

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
            workspace.document.commit(
                workspace.document.project.read_source(path.with_name("in.csv"), ImportOptions())[0]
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
            workspace.document.do(operations.answer, ATTRIBUTES, rows, columns, value)
        assert np.array_equal(sheet.values, after)
        print("ok", flush=True)
        QTimer.singleShot(0, once)

    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    print(digest(sheet.values), flush=True)
    QTimer.singleShot(0, once)
    qt.exec()
