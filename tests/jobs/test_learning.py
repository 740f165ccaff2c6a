from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from annotator.jobs import asking
from annotator.jobs.learners import Learner
from annotator.jobs.snapshot import Answers, Outline, assembled
from annotator.jobs.wire import slot
from annotator.labels import operations, rule_operations
from annotator.labels.draft import Draft
from annotator.labels.edit import Vectors
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.settings import Method
from annotator.learn.attributes import blend, per_attribute
from tests.helpers import attribute_data

FEATURES, CATEGORIES, TRUTH, GIVEN = attribute_data()


@pytest.fixture
def answered(project):
    draft = Draft(project.labels, "simulated")
    draft.terms("categories", "abcd")
    rows = draft.add("items", len(GIVEN), id=list(map(str, range(len(GIVEN)))), category=CATEGORIES)
    for column, said in zip(draft.terms("attributes", "stuvwxyz"), GIVEN.T, strict=True):
        draft.answer("attributes", column, rows[said != OPEN], said[said != OPEN], How.IMPORTED)
    draft.edit.vectors.append(Vectors("items", rows, FEATURES))
    project.commit(draft.edit)
    return project


def tick(project, row, column, value):
    project.edit(operations.answer, "attributes", np.array([row]), np.array([column]), value)


@pytest.mark.parametrize("method", get_args(Method))
def test_warm_fits_end_where_a_cold_one_does(answered, method):
    project = answered
    warm = Learner()
    catalogue = answered.catalogue()
    project.settings = replace(project.settings, method=method)
    steps = [
        lambda: tick(project, 3, 0, YES),
        lambda: project.edit(operations.add_terms, "attributes", ["new"]),
        lambda: tick(project, 4, 8, YES),
        lambda: project.edit(rule_operations.add_implication, 1, 2),
        lambda: project.edit(operations.delete_terms, "attributes", [0]),
        lambda: project.edit(operations.set_categories, np.arange(9), ["b"] * 9, How.TICKED),
        lambda: project.edit(operations.set_excluded, np.arange(5), True),
        project.undo,
    ]
    model, _ = warm.fit(catalogue, project.snapshot("attributes"))
    for step in steps:
        step()
        model.catch_up(snapshot := project.snapshot("attributes"))
        model, estimates = warm.fit(catalogue, snapshot)
        np.testing.assert_array_equal(
            estimates.values, Learner().fit(catalogue, snapshot)[1].values
        )


def test_a_tick_refits_its_attribute_first_and_no_other_regression(answered, monkeypatch):
    monkeypatch.setattr(per_attribute, "STRENGTHS", (12.0,))
    learner = Learner()
    catalogue = answered.catalogue()
    fits = []
    model, before = learner.fit(catalogue, answered.snapshot("attributes"))
    row = np.where(GIVEN[:, 2] == OPEN, before.values[:, 2], 1).argmin()
    tick(answered, row, 2, YES)
    fit = per_attribute.fit_logistic
    monkeypatch.setattr(
        per_attribute, "fit_logistic", lambda *a, **k: fits.append(1) or fit(*a, **k)
    )
    quick = model.catch_up(snapshot := answered.snapshot("attributes"))
    settled = learner.fit(catalogue, snapshot)[1].values[:, 2]
    assert quick.columns.tolist() == [2] and len(fits) == 2 + len(per_attribute.STRENGTHS)
    moved, left = (np.abs(settled - v).mean() for v in (before.values[:, 2], quick.values[:, 0]))
    assert left < 0.8 * moved


def test_items_beyond_the_core_are_estimated_as_well(answered, monkeypatch):
    scores = []
    monkeypatch.setattr(blend, "SHARES", (0.15,))
    for core in (len(GIVEN), len(GIVEN) // 3):
        monkeypatch.setattr(blend, "CORE", core)
        values = Learner().fit(answered.catalogue(), answered.snapshot("attributes"))[1].values
        scores.append(roc_auc_score(TRUTH[GIVEN == OPEN], values[GIVEN == OPEN]))
    assert scores[0] != scores[1] > scores[0] - 0.005


def test_a_large_sheet_is_sampled_until_its_last_questions_are_found(answered, monkeypatch):
    monkeypatch.setattr(asking, "MOST_CELLS", 400)
    labels = answered.labels
    columns = np.arange(8)
    estimates = answered.estimates("attributes")
    assert len(asking.questions_on(labels, "attributes", estimates, columns)[0].rows) < 80
    answered.edit(operations.answer, "attributes", np.arange(600), columns, NO)
    tick(answered, 77, 5, OPEN)
    cells, questions = asking.questions_on(labels, "attributes", estimates, columns, least=10)
    rows, columns = questions.ranked(10)
    assert (cells.rows[rows].tolist(), columns.tolist()) == ([77], [5])


def test_columns_sent_one_by_one_make_up_the_sheet(answered):
    snapshot = answered.snapshot("attributes")
    news = [Outline.of(snapshot), *Answers.of(snapshot.said, range(8), 1)]
    first = assembled(None, {slot(message): message for message in news})
    tick(answered, 0, 3, YES if GIVEN[0, 3] != YES else NO)
    second = assembled(first, {0: Answers.of(snapshot.said, [3], 2)[0]})
    np.testing.assert_array_equal(second.said, answered.labels.sheets["attributes"].values)
    assert second.revision == 2 and (second.said != GIVEN).sum() == 1
