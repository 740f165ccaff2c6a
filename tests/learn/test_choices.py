"""The choices' models and questions, on synthetic data with simulated answers."""

from dataclasses import replace

import numpy as np
import pytest

from annotator.common.arrays import with_constant
from annotator.labels.edit import Vectors
from annotator.labels.edits import field_answers, field_operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, How
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.asking.pages import choose_page
from annotator.learn.asking.sweep_page import PageRequest
from annotator.learn.base_models.ridge import CONTEXT_SCALE, PENALTY, fit_ridge
from annotator.learn.evaluation.confusion import Guesses, confusion_map
from annotator.project.questions import (
    answered_among,
    best_questions,
    likely_mistakes,
    slip_chances,
)
from annotator.training.learner import train
from tests.helpers import field_cells

COUNT = 900
NAMES = ("category", "colour")
EVERY = np.arange(COUNT)


@pytest.fixture
def truth(project):
    """Items × the two fields. Each option is a cloud of points, and the last colour is rare."""
    random = np.random.default_rng(0)
    kinds = random.integers(3, size=COUNT)
    colours = random.choice(5, COUNT, p=[0.4, 0.3, 0.18, 0.1, 0.02])
    vectors = random.normal(size=(COUNT, 24))
    vectors += 1.5 * random.normal(size=(3, 24))[kinds] + random.normal(size=(5, 24))[colours]
    draft = Draft(project.labels, "simulated")
    rows = draft.add("items", COUNT, id=list(map(str, EVERY)))
    draft.edit.vectors.append(Vectors("items", rows, vectors.astype(np.float32)))
    project.commit(draft.edit)
    project.edit(apply_schema, typed_schema("category: a, b, c; colour: p, q, r, s, rare"))
    return np.stack([kinds, colours], axis=1)


def answer(project, truth, rows, places=(0, 1)):
    for place in places:
        field = project.labels.fields.find(NAMES[place])
        project.edit(field_answers.choose, field, rows, truth[rows, place])


def estimated(project):
    return field_cells(project, *NAMES, estimates=project.estimates(ATTRIBUTES))


def scope(project):
    labels = project.labels
    estimates = project.estimates(ATTRIBUTES)
    return SheetSlice(labels, ATTRIBUTES, estimates, EVERY, labels.attributes.live())


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_handful_of_answers_makes_no_one_sure(project, truth, count):
    answer(project, truth, EVERY[:count])
    cells = estimated(project)
    assert cells.doubt.sum() > 0.6 * np.count_nonzero(cells.completed != truth)


def test_left_out_scores_equal_those_of_fits_without_each_answer():
    random = np.random.default_rng(0)
    z = random.normal(size=(30, 5)).astype(np.float32)
    values = random.integers(3, size=30)
    _, scores = fit_ridge(z[:, :0], z[0, :0], z, np.eye(3, dtype=np.float32)[values])
    design = with_constant(CONTEXT_SCALE * z)
    rates = (np.bincount(values) + 1) / 33
    for row in range(30):
        rest = np.delete(design, row, axis=0)
        targets = np.delete(np.eye(3)[values], row, axis=0) - rates
        weights = np.linalg.solve(rest.T @ rest + PENALTY * np.eye(6), rest.T @ targets)
        assert scores[row] == pytest.approx(design[row] @ weights + rates, abs=1e-4)


@pytest.mark.parametrize("method", ["auto", "transductive", "br"])
def test_fields_are_completed_and_held_out_estimates_sum_to_one(project, truth, method):
    project.settings = replace(project.settings, method=method)
    answer(project, truth, EVERY[:150])
    cells = estimated(project)
    assert ((cells.completed == truth)[150:].mean(axis=0) > 0.9).all()
    for place in (0, 1):
        assert cells.choice(place).estimates.sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_held_out_guesses_of_random_answers_are_at_chance(project, truth):
    answer(project, np.random.default_rng(1).integers(3, size=truth.shape), EVERY[:600])
    cells = estimated(project)
    for place in (0, 1):
        assert (cells.held_out(place) == cells.answers[:, place])[:600].mean() < 0.42
    assert cells.confidence[600:].mean() < 0.5


def test_questions_find_a_rare_option_and_beat_random_answers(project, truth):
    labels = project.labels
    for _ in range(10):
        estimates = project.estimates(ATTRIBUTES)
        asked = np.array(
            best_questions(labels, ATTRIBUTES, estimates, labels.fields.keys, EVERY, 12)
        )
        runs = np.count_nonzero(np.diff(asked[:, 0])) + 1
        assert runs == len(set(asked[:, 0])), "an item's questions come together"
        for place, key in enumerate(labels.fields.keys):
            answer(project, truth, asked[asked[:, 1] == key, 0], [place])
    guided = estimated(project).completed
    assert (guided[truth[:, 1] == 4, 1] == 4).mean() > 0.7
    while not estimated(project).free.all():
        project.undo()
    answer(project, truth, EVERY[:60])
    assert (guided != truth).sum() < 0.7 * (estimated(project).completed != truth).sum()


def test_the_first_pages_are_clusters_and_later_ones_blocks_of_a_guess(project, truth):
    request = PageRequest(ATTRIBUTES, EVERY, project.labels.fields.keys[0])
    page = choose_page(project.labels, project.estimates(ATTRIBUTES), request)
    assert page.alike and (page.guesses == OPEN).all() and min(page.blocks) >= 24
    for block in np.split(truth[page.rows, 0], np.cumsum(page.blocks)[:-1]):
        assert np.bincount(block).max() > 0.9 * len(block)
    answer(project, truth, EVERY[:60])
    page = choose_page(project.labels, project.estimates(ATTRIBUTES), request)
    blocks = np.split(page.guesses, np.cumsum(page.blocks)[:-1])
    assert not page.alike and [len(set(block)) for block in blocks] == [1] * len(blocks)


def test_a_new_option_is_looked_for_among_estimated_items(project, truth):
    labels = project.labels
    project.edit(field_operations.delete_parts, [(labels.fields.find("colour"), 4)])
    rare = np.flatnonzero(truth[:, 1] == 4)
    answer(project, truth, np.setdiff1d(EVERY[:200], rare))
    project.edit(field_operations.choose_new_option, labels.fields.find("colour"), rare[:1], "new")
    request = PageRequest(ATTRIBUTES, EVERY, labels.fields.find("colour").key, "likely", option=4)
    page = choose_page(labels, project.estimates(ATTRIBUTES), request)
    assert np.isin(rare[1:], page.rows).mean() > 0.6


def test_a_quick_refit_follows_a_choice_and_a_category(project, truth):
    answer(project, truth, EVERY[:20])
    trained, estimates = train(project.feature_set(), project.snapshot(ATTRIBUTES))
    before = field_cells(project, *NAMES, estimates=estimates).completed
    answer(project, truth, EVERY[20:200])
    estimates = estimates.updated(trained.catch_up(project.snapshot(ATTRIBUTES)))
    quick = field_cells(project, *NAMES, estimates=estimates).completed
    assert (quick != truth)[200:].sum() < 0.5 * (before != truth)[200:].sum()
    assert (quick == estimated(project).completed).mean() > 0.98


def test_slips_are_listed_once_each_and_show_in_the_confusion_matrix(project, truth):
    slips = np.flatnonzero(truth[:400, 1] == 0)[:8]
    truth[slips, 1] = 2
    answer(project, truth, EVERY[:400])
    colour = project.labels.fields.find("colour")
    listed = likely_mistakes(scope(project))
    assert sorted(listed[:8].tolist()) == [[row, colour.key] for row in slips]
    assert set(slips) <= set(Guesses.of(scope(project), colour).items_in(2, 0))
    tallies = confusion_map(scope(project), colour).tallies
    assert tallies.sum() == 400 and tallies[2, 0] >= 8


def test_second_looks_go_to_slips_and_stop_where_answers_are_kept(project, truth):
    said = truth.copy()
    slips = np.flatnonzero(truth[:300, 0] == 0)[:15]
    said[slips, 0] = 1
    answer(project, said, EVERY[:300])
    labels = project.labels

    def second_looks():
        asked = best_questions(
            labels, ATTRIBUTES, project.estimates(ATTRIBUTES), labels.fields.keys, EVERY, 40
        )
        return {row for row, _ in answered_among(labels, ATTRIBUTES, asked)}

    assert len(second_looks() & set(slips)) >= 12
    before = slip_chances(estimated(project))[slips, 0]
    category = labels.fields.find("category")
    project.edit(field_answers.choose, category, slips[:10], 1, How.CHECKED)
    after = slip_chances(estimated(project))[slips, 0]
    assert not after[:10].any() and 0 < after[10:].sum() < 0.6 * before[10:].sum()
    assert (estimated(project).answers[:300] == said[:300]).all()
