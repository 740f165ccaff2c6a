"""What the learner's loop hands over, and when, on a sheet that counts as large."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from annotator.features.messages import ANALYSING, AnalysisProgress
from annotator.labels.edits import operations
from annotator.labels.estimates import Estimates, Refit
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, YES
from annotator.processes.message_socket import slot
from annotator.project.workers.background import Background
from annotator.training import learner, process
from annotator.training.snapshot import AnswerColumn, SnapshotHeader


class Window:
    """Stands in for the channel. It ticks a cell between fits or, if asked, during one."""

    def __init__(self, project):
        self._project = project
        self._rows = iter(np.flatnonzero(project.snapshot(ATTRIBUTES).said[:, 0] == OPEN))
        self._waiting = {}
        self._heard = []
        self._loop = process._LearnerLoop(self)
        self.now = 0.0
        snapshot = project.snapshot(ATTRIBUTES)
        self._post(project.analysis_plan(), SnapshotHeader.of(snapshot))
        self._post(*AnswerColumn.of(snapshot.said, snapshot.columns, snapshot.revision))

    def _post(self, *messages):
        self._waiting |= {slot(message): message for message in messages}

    def tick(self):
        project = self._project
        project.edit(operations.answer, ATTRIBUTES, np.array([next(self._rows)]), [0], YES)
        self._post(*AnswerColumn.of(project.snapshot(ATTRIBUTES).said, [0], project.revision))

    def take_all(self, wait=False):
        if next(self._asks) == self._tick_at:
            self.tick()
        taken = self._waiting
        self._waiting = {}
        return taken

    def send(self, message):
        self._heard.append(message)

    def hears(self, ticks_meanwhile=False):
        """What one turn of the loop sends."""
        self._asks = count()
        self._tick_at = 1 if ticks_meanwhile else None
        self._heard = []
        self._loop.turn()
        return [describe(message) for message in self._heard]


def describe(message):
    if isinstance(message, Refit):
        return "refit"
    assert isinstance(message, Estimates), message
    return "rough" if message.is_rough else "settled" if message.settled else "overtaken"


@pytest.fixture
def window(answered, monkeypatch):
    window = Window(answered)
    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=lambda: window.now))
    return window


def test_a_large_sheet_gets_few_complete_fits_while_ticks_keep_coming(window, monkeypatch):
    monkeypatch.setattr(learner, "SLOW_FROM_CELLS", 1)
    assert window.hears() == ["rough", "settled"]
    window.tick()
    assert window.hears(ticks_meanwhile=True) == ["refit", "refit"]
    window.now += process.QUIET_SECONDS
    assert window.hears(ticks_meanwhile=True) == ["refit", "overtaken"]
    assert window.hears(ticks_meanwhile=True) == ["refit"]
    assert window.hears() == ["settled"]


def test_a_small_sheet_gets_every_fit(window):
    assert window.hears() == ["settled"]
    window.tick()
    assert window.hears(ticks_meanwhile=True) == ["refit", "refit", "overtaken"]


def test_a_fit_that_crosses_with_the_end_of_analysis_is_not_settled():
    heard = []
    background = Background(lambda _, message: heard.append(message))
    background._analysed(AnalysisProgress(ANALYSING, 16, 20, {}))
    background._analysed(AnalysisProgress("", 0, 0, {}))
    for serial in (1, 2):
        background._fitted(ATTRIBUTES, Estimates(settled=True, cache_serial=serial))
    assert [estimates.settled for estimates in heard[2:]] == [False, True]
