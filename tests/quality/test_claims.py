"""What is claimed of a table stays true, whatever happens around its checks."""

import shutil

import numpy as np
import pytest
from scipy.stats import binom

from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import add_option, move_option
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import CANNOT_TELL, NO, OPEN, How
from annotator.labels.settings import Settings
from annotator.learn.quality.sequence import is_ruled_out
from annotator.project import AskOptions, OpenProject
from tests.helpers import load
from tests.quality.staged import Staged


@pytest.fixture
def staged(project):
    """About 84 % are right, and the model believes that 96 % are."""
    staged = Staged(project, gap=3, overconfidence=3)
    staged.aim(92)
    return staged


def claim(staged):
    return staged.quality().fields[0]


@pytest.mark.parametrize("errors", [3, 40, 600])
def test_the_true_count_is_seldom_ruled_out_however_often_one_looks(errors):
    shares = np.linspace(0.002, 0.9, 400)
    turns = np.random.default_rng(errors).random((1000, errors))
    found = np.array([np.searchsorted(np.sort(own), shares) for own in turns])
    weights = (1 - shares) / shares
    assert is_ruled_out(errors - found, found * weights, weights).any(axis=1).mean() <= 0.05
    wrongly_many = 2 * errors + 20 - found
    assert is_ruled_out(wrongly_many, found * weights, weights).any(axis=1).mean() > 0.95


@pytest.mark.parametrize(("options", "overconfidence"), [("a, b, c", 3), ("a, b", 0.5), ("", 2)])
def test_intervals_hold_at_every_look_and_narrow(tmp_path, options, overconfidence):
    runs = 12
    held = 0
    for seed in range(runs):
        with OpenProject(tmp_path / f"{seed}.annot", create=True) as project:
            staged = Staged(project, options, overconfidence=overconfidence, seed=seed)
            looks = []
            for _ in range(6):
                staged.check(80)
                looks.append(staged.holds())
            held += all(looks)
            value, low, high = claim(staged).score
            assert high - low < (10 if options else 25) and low <= value <= high
    assert held >= binom.ppf(0.01, runs, 0.95)


def test_a_model_that_flatters_itself_is_found_out(staged):
    before = claim(staged)
    assert before.score.value > 92 > staged.true_score() + 4
    assert before.score.low < 5 and not before.is_met
    staged.check(300)
    assert staged.quality().next == "answer" and staged.holds()
    wrong = staged.are_wrong(np.arange(2000)).sum()
    assert claim(staged).expected_wrong == pytest.approx(wrong, rel=0.3)


def test_no_to_everything_scores_nothing(project):
    staged = Staged(project, "", gap=8)
    staged.chances[:] = 0.98, 0.02
    staged.answer(np.arange(20), NO)
    assert claim(staged).score.value < 1 and staged.quality().next == "answer"


def test_confirmed_guesses_are_no_checks(staged):
    rows = staged.draw(400)
    staged.answer(rows, staged.cells.completed[rows, 0], How.CONFIRMED)
    assert claim(staged).score.low < 30 and staged.quality().next != "export"


@pytest.mark.parametrize("skips", [False, True])
def test_dodging_the_hard_checks_proves_nothing(staged, skips):
    rows = staged.draw(500)
    hard = staged.are_wrong(rows)
    staged.answer(rows[~hard])
    if not skips:
        staged.answer(rows[hard], CANNOT_TELL)
    assert staged.holds() and not claim(staged).is_met


def test_answering_only_the_easy_cells_under_a_filter_proves_nothing(staged):
    staged.check(200)
    easy = np.flatnonzero(~staged.are_wrong(np.arange(2000)))[:1200]
    options = AskOptions(ATTRIBUTES, 1200, only={ATTRIBUTES: easy})
    rows = staged.project.questions(options, {ATTRIBUTES: staged.estimates}).rows
    assert set(rows) <= set(easy)
    staged.answer(rows)
    assert staged.holds() and not claim(staged).is_met


def test_undone_checks_stop_counting_and_are_asked_again(staged):
    unchecked = claim(staged).score
    rows = staged.check(300)
    checked = claim(staged).score
    staged.project.undo()
    assert claim(staged).score == unchecked != checked
    assert list(staged.draw(300)) == list(rows)
    staged.project.redo()
    assert claim(staged).score == checked


@pytest.fixture
def proven(project):
    staged = Staged(project, gap=5)
    staged.aim(93)
    staged.check(400)
    assert staged.quality().next == "export" and staged.holds()
    return staged


@pytest.mark.parametrize("count", [15, 1000])
def test_a_new_batch_is_not_covered_by_earlier_checks(proven, count):
    proven.add_items(count, blind=True)
    assert proven.holds()
    assert (proven.quality().next == "export") == (count == 15)


def test_an_item_that_was_excluded_is_not_covered_either(project):
    staged = Staged(project, gap=5)
    staged.add_items(500, blind=True)
    project.edit(operations.set_excluded, np.arange(2000, 2500), True)
    staged.aim(93)
    staged.check(400)
    assert staged.quality().next == "export"
    project.edit(operations.set_excluded, np.arange(2000, 2500), False)
    assert staged.holds() and staged.quality().next != "export"


def test_a_new_option_or_encoder_ends_a_proof_and_a_new_order_does_not(proven):
    project = proven.project
    project.edit(move_option, proven.field, 0, 1)
    assert proven.quality().next == "export"
    project.edit(add_option, proven.field, "d")
    assert proven.quality().next != "export"
    project.undo()
    assert proven.quality().next == "export"
    project.settings = Settings(encoder="classic")
    assert proven.quality().next != "export"


def test_imported_answers_are_no_checks_however_well_they_agree(staged):
    agreeing = np.flatnonzero(~staged.are_wrong(np.arange(2000)))[:600]
    lines = [f"item {row},{'abc'[staged.truth[row]]}" for row in agreeing]
    load(staged.project, "\n".join(["id,it", *lines]))
    assert claim(staged).findings.checks == 0 and not claim(staged).is_met
    staged.check(300)
    assert staged.holds()


def test_a_merge_that_disputes_checks_takes_the_proof_back(proven, tmp_path):
    project = proven.project
    rows = proven.draw(300)
    project.close()
    shutil.copy(project.path, tmp_path / "other.annot")
    with OpenProject(tmp_path / "other.annot") as other:
        other.author = "bo"
        other.edit(field_answers.choose, proven.field, rows, (proven.truth[rows] + 1) % 3)
    with OpenProject(project.path) as proven.project:
        proven.project.author = "al"
        proven.answer(rows)
        assert proven.quality().next == "export"
        proven.project.commit(proven.project.plan_merge([tmp_path / "other.annot"])[0])
        assert (proven.cells.answers[rows] == OPEN).all()
        assert not claim(proven).is_met


def test_a_small_table_is_answered_rather_than_proven(project):
    staged = Staged(project, count=40, gap=2)
    assert staged.quality().next == "answer"
    staged.answer(np.arange(40))
    assert staged.quality().next == "export" and claim(staged).score == (100, 100, 100)
