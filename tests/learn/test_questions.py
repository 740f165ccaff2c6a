"""Questions and the mistakes list, on synthetic data with simulated answers."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from annotator.labels.edit import Vectors
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import CANNOT_TELL, OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.asking.mistakes import ranked_cells, suspicions
from annotator.learn.asking.questions import Questions
from annotator.learn.evaluation.summary import FIGURES, summarise
from annotator.learn.kinds import fit_kinds
from annotator.learn.memo import Memo
from tests.helpers import attribute_data, make_choice, principal_components


def fill(project, features, categories, width):
    draft = Draft(project.labels, "simulated")
    count = len(features)
    draft.terms(ATTRIBUTES, map(str, range(width)))
    kinds = np.array(draft.terms("categories", map(str, categories)))
    rows = draft.add("items", count, id=list(map(str, range(count))))
    draft.choose("categories", NONE, rows, kinds, How.IMPORTED)
    draft.edit.vectors.append(Vectors("items", rows, features))
    project.commit(draft.edit)


def answer(project, truth, rows, columns):
    draft = Draft(project.labels, "simulated")
    for column in np.unique(columns):
        asked = rows[columns == column]
        draft.answer(ATTRIBUTES, column, asked, truth[asked, column], How.TICKED)
    project.commit(draft.edit)


def cells(project):
    return project.cells(ATTRIBUTES, project.estimates(ATTRIBUTES))


def questions(project, count):
    return Questions(cells(project), project.estimates(ATTRIBUTES).likeness).ranked(count)


def test_an_empty_grid_begins_with_a_typical_item_of_each_category_in_full(project):
    features, categories, _, _ = attribute_data(400, 5)
    fill(project, features, categories, 5)
    rows, columns = questions(project, 20)
    assert columns.tolist() == [0, 1, 2, 3, 4] * 4 and set(categories[rows]) == {0, 1, 2, 3}
    for row in rows[::5]:
        kind = categories == categories[row]
        distances = np.linalg.norm(features - features[kind].mean(axis=0), axis=1)
        assert distances[row] < np.quantile(distances[kind], 0.05)


def test_questions_beat_random_cells_and_find_an_attribute_that_is_rare(project):
    features, categories, truth, _ = attribute_data(800, 6, seed=1)
    corner = (categories == 2) & (features[:, 4] > np.quantile(features[categories == 2, 4], 0.85))
    truth[:, 5] = corner
    fill(project, features, categories, 6)
    for _ in range(12):
        answer(project, truth, *questions(project, 60))
    guided = cells(project)
    wrong = (guided.completed != truth).sum()
    assert guided.completed[corner, 5].mean() > 0.7
    assert wrong / 2 < guided.doubt.sum() < wrong * 2
    while project.info()["no"] + project.info()["yes"]:
        project.undo()
    chosen = np.random.default_rng(0).choice(truth.size, 720, replace=False)
    answer(project, truth, *np.unravel_index(chosen, truth.shape))
    assert wrong < 0.8 * (cells(project).completed != truth).sum()


def test_near_copies_do_not_fill_the_list(project):
    random = np.random.default_rng(0)
    points = random.normal(size=(300, 8))
    points[:60] = points[0] + 0.01 * points[:60]
    fill(project, points, np.zeros(300, int), 1)
    estimates = Estimates(0, np.where(np.arange(300) < 60, 0.5, 0.3)[:, None])
    likeness = fit_kinds(principal_components(points), None, Memo())
    rows, _ = Questions(project.cells(ATTRIBUTES, estimates), likeness).ranked(40)
    assert 1 <= (rows < 60).sum() <= 10


def test_cannot_tell_stays_open_and_unasked_until_it_is_cleared(project):
    features, categories, _, _ = attribute_data(20, 2)
    fill(project, features, categories, 2)
    first = [part[:1] for part in questions(project, 1)]
    project.edit(operations.answer, ATTRIBUTES, *first, CANNOT_TELL)
    project.reload()
    assert (cells(project).answers == OPEN).all() and len(questions(project, 99)[0]) == 39
    project.edit(operations.answer, ATTRIBUTES, *first, OPEN)
    assert len(questions(project, 99)[0]) == 40


def test_a_cell_that_follows_by_a_rule_does_not_give_away_a_held_out_answer(project):
    random = np.random.default_rng(0)
    fill(project, random.normal(size=(600, 8)), np.arange(600) % 2, 4)
    project.edit(make_choice, "g", [0, 1])
    truth = random.integers(2, size=(600, 4))
    answer(project, truth, np.tile(np.arange(600), 3), np.repeat([0, 2, 3], 600))
    assert roc_auc_score(truth[:, 0], cells(project).estimates[:, 0]) < 0.6


def test_flipped_answers_head_the_mistakes_and_a_checked_one_leaves(project):
    features, categories, truth, _ = attribute_data(800, 4)
    fill(project, features, categories, 4)
    flipped = np.random.default_rng(1).random(truth.shape) < 0.03
    answer(project, truth ^ flipped, *np.nonzero(np.ones(truth.shape)))
    whole = cells(project)
    scope = SheetSlice(
        project.labels, ATTRIBUTES, project.estimates(ATTRIBUTES), whole.rows, whole.columns
    )
    rows, columns = ranked_cells(scope, suspicions).T
    assert len(rows) > 40 and flipped[rows, columns][:40].mean() > 0.6
    same = int(cells(project).answers[rows[0], columns[0]])
    project.edit(operations.answer, ATTRIBUTES, rows[:1], columns[:1], same, How.CHECKED)
    assert not suspicions(cells(project))[rows[0], columns[0]]
    figures = dict(zip(FIGURES, summarise(cells(project))[0], strict=True))
    auc = roc_auc_score(cells(project).answers[:, 0], cells(project).estimates[:, 0])
    assert figures["AUC"] == pytest.approx(100 * auc) and figures["open"] == 0


def test_a_confirmed_guess_that_the_model_has_dropped_is_listed_sooner(project):
    features, categories, _, _ = attribute_data(40, 1)
    fill(project, features, categories, 1)
    for rows, how in ((np.arange(20), How.TICKED), (np.arange(20, 40), How.CONFIRMED)):
        project.edit(operations.answer, ATTRIBUTES, rows, np.array([0]), YES, how)
    chances = np.tile(np.float32([0.6, 0.3, 0.1, 0.9]), 10)[:, None]
    listed = suspicions(project.cells(ATTRIBUTES, Estimates(values=chances)))[:, 0] > 0
    assert listed[:4].tolist() == [False, False, True, False]
    assert listed[20:24].tolist() == [False, True, True, False]
