import logging
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QTimer

from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Edit, Vectors
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, YES
from annotator.labels.settings import CLASSIC, Settings
from annotator.processes import worker
from annotator.processes.log_file import log_path, start_log
from annotator.project import OpenProject
from annotator.training.sheet_layout import refuse_nan
from annotator.ui.dialogs.files.import_form import ImportForm
from tests.helpers import answers, load


def test_a_killed_learner_is_restarted_and_nothing_is_lost(labelling):
    user = labelling
    user.press("Y")
    user.settle()
    user.workspace.processes.background.learners["attributes"].process.kill()
    user.wait(lambda: "attribute learner stopped" in user.notices)
    assert np.isfinite(user.beliefs(np.arange(20))).all()
    user.press("D N")
    user.settle()
    assert len(answers(user.project)) == 2 and not user.workspace.processes.failures


def test_a_failed_open_keeps_the_open_project(labelling, tmp_path):
    (tmp_path / "junk.annot").write_text("junk")
    (tmp_path / "bad.csv").write_text("id,a\np,1\nq,maybe\n")
    for name in ("junk.annot", "bad.csv"):
        with pytest.raises(AnnotatorError, match=name):
            labelling.application.open(tmp_path / name)
    assert not (tmp_path / "bad.annot").exists()
    labelling.press("Y")
    assert len(answers(labelling.project)) == 1


def test_a_table_with_missing_images_stays_usable(user, tmp_path):
    (tmp_path / "t.csv").write_text("id,image,a\np,gone.jpg,\nq,,\n")
    user.on_dialog(ImportForm, lambda form: None)
    user.open(tmp_path / "t.csv")
    assert "1 image missing" in user.notices
    user.wait(lambda: user.workspace.pictures.problems == {0: "file not found"})
    user.press("Y S N")
    assert answers(user.project) == {("p", "a"): 1, ("q", "a"): 0}


def test_an_import_by_another_program_shows_up(labelling):
    with OpenProject(labelling.project.path) as other:
        load(other, "id,new\ndiscs/03.png,1\n")
    labelling.wait(lambda: len(labelling.selection.columns) == 5)
    labelling.press("Y")
    assert len(answers(labelling.project)) == 2


def test_a_failing_model_leaves_the_last_estimates_and_says_so(labelling, tmp_path):
    user = labelling
    user.press("Y D N")
    user.settle()
    before = user.workspace.estimates["attributes"].values
    # Reading a file would refuse these, so they go in as an edit.
    broken = Edit(
        "vectors", "x", 0, vectors=[Vectors("items", np.arange(20), np.full((20, 4), np.nan))]
    )
    user.workspace.document.commit(broken)
    user.workspace.processes.set_settings(Settings())
    user.wait(lambda: "attributes" in user.workspace.processes.failures)
    assert "The model failed" in user.notices and "last estimates" in user.parts.status.line.text()
    np.testing.assert_equal(user.workspace.estimates["attributes"].values, before)
    user.workspace.processes.set_settings(Settings(encoder=CLASSIC))
    user.settle()
    assert "attributes" not in user.workspace.processes.failures


def test_estimates_that_are_not_numbers_are_never_passed_on():
    with pytest.raises(AnnotatorError, match="NaN"):
        refuse_nan(np.array([[0.5], [np.nan]]), np.array([[YES], [OPEN]]))


def test_killed_analysis_resumes(labelling):
    user = labelling
    user.wait(lambda: user.workspace.processes.progress.total)
    user.workspace.processes.background.analysis.process.kill()
    user.wait(lambda: "analysis stopped unexpectedly" in user.notices)
    user.wait(lambda: "analysis" not in user.workspace.processes.failures)
    user.settle()
    assert len(user.project.cache.parts(CLASSIC)) == 20


def test_hung_processes_are_replaced(monkeypatch, request):
    # Before the window opens, since a process reads it as it starts.
    monkeypatch.setattr(worker, "PATIENCE", 8)
    user = request.getfixturevalue("labelling")
    user.settle()
    hung = [
        user.workspace.processes.background.analysis,
        user.workspace.processes.background.learners["attributes"],
    ]
    for process in [each.process for each in hung]:
        os.kill(process.pid, signal.SIGSTOP)
    user.press("Y")
    user.wait(lambda: user.notices.count("stopped answering") == 2)
    user.settle()
    assert len(answers(user.project)) == 1 and not Path(f"/proc/{process.pid}").exists()


def test_a_learner_that_runs_out_of_memory_says_so_and_recovers(labelling):
    user = labelling
    user.settle()
    pid = user.workspace.processes.background.learners["attributes"].process.pid
    used = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
    resource.prlimit(pid, resource.RLIMIT_AS, (used + 20_000_000, resource.RLIM_INFINITY))
    vectors = Vectors("items", np.arange(20), np.eye(20, 500_000, dtype=np.float32))
    user.workspace.document.commit(Edit("vectors", "x", 0, vectors=[vectors]))
    user.workspace.processes.set_settings(Settings())
    user.press("Y")
    user.wait(lambda: "memory" in user.notices)
    user.workspace.processes.set_settings(Settings(CLASSIC))
    user.settle()
    assert len(answers(user.project)) == 1


def test_quitting_during_analysis_resumes_next_time(labelling):
    user = labelling
    user.wait(lambda: user.workspace.processes.progress.done)
    user.window.close()
    kept = {serial for serial, *_ in user.project.cache.vectors(CLASSIC)}
    user.open(user.project.path)
    user.settle()
    serials = {serial for serial, *_ in user.project.cache.vectors(CLASSIC)}
    assert kept and kept <= serials and len(serials) == 20


def test_a_tick_is_kept_though_another_program_has_just_written(labelling):
    with OpenProject(labelling.project.path) as other:
        other.edit(operations.add_terms, ATTRIBUTES, ["new"])
        labelling.press("Y")
        other.edit(operations.answer, ATTRIBUTES, np.array([5]), np.array([0]), YES)
        labelling.press("D N")
    assert len(answers(labelling.project)) == 3 and len(labelling.selection.columns) == 5
    assert not labelling.notices


def test_a_writer_that_died_holding_the_lock_keeps_nobody_out(labelling):
    script = """import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("DELETE FROM additions")
db.execute("INSERT INTO exports VALUES (randomblob(5000000), 1)")
os._exit(1)"""
    labelling.press("Y")
    subprocess.run([sys.executable, "-c", script, labelling.project.path])
    labelling.press("D N")
    with OpenProject(labelling.project.path) as saved:
        assert len(answers(saved)) == 2


def test_an_unexpected_exception_is_logged_and_shown(labelling, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(sys, "excepthook", labelling.application.report)
    start_log()
    QTimer.singleShot(0, lambda: 1 / 0)
    labelling.wait(lambda: "ZeroDivisionError" in labelling.notices)
    assert "Traceback" in log_path().read_text() and str(log_path()) in labelling.notices
    labelling.press("Y")
    assert len(answers(labelling.project)) == 1


def test_a_field_that_is_taken_back_is_not_painted_while_the_models_hear_of_it(
    labelling, monkeypatch
):
    user = labelling
    before = len(user.project.labels.fields)
    user.workspace.document.do(lambda draft: draft.terms(ATTRIBUTES, ["new"]))
    feed = user.workspace.processes.feed
    tell = feed.tell
    # As slow as in a large project.
    monkeypatch.setattr(feed, "tell", lambda *news: (time.sleep(0.1), tell(*news)))
    user.window.update()
    with user.qtbot.captureExceptions() as errors:
        monkeypatch.setattr("annotator.ui.state.document.painting_meanwhile", lambda work: work())
        user.workspace.document.undo()
    assert not errors and len(user.selection.columns) == before
