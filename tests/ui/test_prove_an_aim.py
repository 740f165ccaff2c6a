"""The blue button leads through questions and checks to a proven export, on simulated answers."""

import numpy as np
import pytest

from annotator.labels.edit import Vectors
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.guideline_operations import set_aim
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, How
from annotator.labels.views.filtering.filter import Filter
from annotator.project import OpenProject
from annotator.ui.app import next_step

COUNT = 300
TRUTH = np.arange(COUNT) % 2


@pytest.fixture
def proving(user, tmp_path):
    """One yes/no field that the vectors show plainly, with 12 answers."""
    vectors = np.random.default_rng(0).normal(size=(COUNT, 8)) + 3 * TRUTH[:, None]
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        draft = Draft(project.labels, "simulated")
        rows = draft.add("items", COUNT, id=[f"item {row}" for row in range(COUNT)])
        draft.edit.vectors.append(Vectors("items", rows, vectors.astype(np.float32)))
        project.commit(draft.edit)
        project.edit(operations.add_terms, ATTRIBUTES, ["odd"])
        for value in (0, 1):
            project.edit(operations.answer, ATTRIBUTES, rows[value:12:2], [0], value)
    user.open(project.path)
    user.project.checking.random = np.random.default_rng(0)
    user.settle()
    user.wait(lambda: user.workspace.quality.is_settled)
    return user


def asked_row(user):
    """Wait for a question or a check, and return its row; None once the export is offered."""
    guide = user.parts.guide
    checks = user.parts.views.checks
    user.wait(lambda: guide.asked or checks.asked or "bear out" in user.notices)
    return checks.asked.row if checks.asked else guide.asked[0] if guide.asked else None


def test_the_button_leads_to_a_proof_that_survives_reopening(proving):
    user = proving
    user.workspace.document.do(set_aim, None, 90)
    user.press("Ctrl+Return")
    while (row := asked_row(user)) is not None:
        assert user.window.work_bar.go_on.text() != "Export…" or user.parts.views.checks.asked
        if user.parts.views.checks.asked:
            assert not any(dock.isVisible() for dock in user.parts.docks.by_title.values())
        user.press("NY"[TRUTH[row]])
        user.wait(lambda: user.workspace.estimates.caught_up(ATTRIBUTES))
    sheet = user.project.labels.sheets[ATTRIBUTES]
    assert (sheet.hows == How.AUDITED).sum() >= 10 and (sheet.values != OPEN).sum() < COUNT / 2
    user.settle()
    user.open(user.project.path)
    user.wait(lambda: user.window.work_bar.go_on.text() == "Export…")
    assert user.window.work_bar.score.text().endswith(", aim of 90 met")
    user.press("Shift+H")
    user.wait(lambda: user.parts.views.quality.plot.numbers is not None)
    assert user.parts.views.quality.plot.numbers[-1, 2] >= 89


def test_a_check_has_nothing_to_confirm_and_comes_back_on_undo(proving):
    user = proving
    user.press("Shift+A")
    view = user.parts.views.checks
    first = view.asked
    user.press("Return")
    assert view.asked == first
    user.press("U")
    second = view.asked
    user.press("Y Ctrl+Z")
    assert view.asked == second != first
    user.press("Esc")
    assert user.parts.grid.isVisible()
    user.open(user.project.path)
    user.press("Shift+A")
    assert user.parts.views.checks.asked == second


def test_checks_are_mixed_into_questions_but_not_under_a_filter(proving, monkeypatch):
    monkeypatch.setattr(next_step, "QUESTIONS_A_CHECK", 2)
    user = proving
    user.workspace.document.do(set_aim, None, 100)
    user.wait(lambda: user.workspace.quality.now.aim == 100)

    def kinds(count):
        found = ""
        for _ in range(count):
            row = asked_row(user)
            found += "c" if user.parts.views.checks.asked else "q"
            user.press("NY"[TRUTH[row]])
        return found

    user.press("Ctrl+Return")
    assert kinds(12) == "qqqqqcccccqq"
    user.selection.set_filter(Filter(text="item 1"))
    user.press("Ctrl+Return")
    assert kinds(8) == "q" * 8
