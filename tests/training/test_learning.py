from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from annotator.exchange.importing.options import ImportOptions
from annotator.labels.edits import operations, rule_operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.settings import CLASSIC, Method, Settings
from annotator.learn import validation
from annotator.learn.asking import sampling as asking
from annotator.learn.base_models import logistic
from annotator.learn.base_models.transductive import Transductive
from annotator.learn.measures import VECTORS
from annotator.learn.memo import Memo
from annotator.learn.stacking.base_model import Weight
from annotator.model.fitting import traced_model
from annotator.processes.message_socket import slot
from annotator.training.inputs.measures import ImageMeasures
from annotator.training.learner import train
from annotator.training.snapshot import AnswerColumn, SnapshotHeader, assembled
from tests.helpers import attribute_data, draw_pictures

FEATURES, CATEGORIES, TRUTH, GIVEN = attribute_data()


def tick(project, row, column, value):
    project.edit(operations.answer, ATTRIBUTES, np.array([row]), np.array([column]), value)


@pytest.mark.parametrize("method", get_args(Method))
def test_warm_fits_end_where_a_cold_one_does(answered, method):
    project = answered
    memo = Memo()
    features = answered.feature_set()
    project.settings = replace(project.settings, method=method)
    steps = [
        lambda: tick(project, 3, 0, YES),
        lambda: project.edit(operations.add_terms, ATTRIBUTES, ["new"]),
        lambda: tick(project, 4, 8, YES),
        lambda: project.edit(rule_operations.add_implication, 1, 2),
        lambda: project.edit(operations.delete_terms, ATTRIBUTES, [0]),
        lambda: project.edit(operations.set_categories, np.arange(9), ["b"] * 9, How.TICKED),
        lambda: project.edit(operations.set_excluded, np.arange(5), True),
        project.undo,
    ]
    model, _ = train(features, project.snapshot(ATTRIBUTES), memo)
    for step in steps:
        step()
        model.catch_up(snapshot := project.snapshot(ATTRIBUTES))
        model, estimates = train(features, snapshot, memo)
        np.testing.assert_array_equal(estimates.values, train(features, snapshot)[1].values)


def test_a_tick_refits_its_attribute_first_and_no_other_regression(answered, monkeypatch):
    monkeypatch.setattr(logistic, "VARIANCES", (12.0,))
    memo = Memo()
    features = answered.feature_set()
    fits = []
    model, before = train(features, answered.snapshot(ATTRIBUTES), memo)
    row = np.where(GIVEN[:, 2] == OPEN, before.values[:, 2], 1).argmin()
    tick(answered, row, 2, YES)
    fit = logistic.fit_logistic
    monkeypatch.setattr(logistic, "fit_logistic", lambda *a, **k: fits.append(1) or fit(*a, **k))
    quick = model.catch_up(snapshot := answered.snapshot(ATTRIBUTES))
    settled = train(features, snapshot, memo)[1].values[:, 2]
    assert quick.columns.tolist() == [2] and len(fits) == 2 + len(logistic.VARIANCES)
    moved, left = (np.abs(settled - v).mean() for v in (before.values[:, 2], quick.values[:, 0]))
    assert left < 0.8 * moved


def test_items_beyond_the_best_answered_are_estimated_as_well(answered, monkeypatch):
    scores = []
    monkeypatch.setattr(
        Transductive, "weight", lambda _, own: None if own.is_category else Weight(0.15)
    )
    for core in (len(GIVEN), len(GIVEN) // 3):
        monkeypatch.setattr(validation, "BEST_ROWS", core)
        values = train(answered.feature_set(), answered.snapshot(ATTRIBUTES))[1].values
        scores.append(roc_auc_score(TRUTH[GIVEN == OPEN], values[GIVEN == OPEN]))
    assert scores[0] != scores[1] > scores[0] - 0.005


def test_a_large_sheet_is_sampled_until_its_last_questions_are_found(answered, monkeypatch):
    monkeypatch.setattr(asking, "MOST_CELLS", 400)
    labels = answered.labels
    columns = np.arange(8)
    estimates = answered.estimates(ATTRIBUTES)
    assert len(asking.questions_on(labels, ATTRIBUTES, estimates, columns)[0].rows) < 80
    answered.edit(operations.answer, ATTRIBUTES, np.arange(600), columns, NO)
    tick(answered, 77, 5, OPEN)
    cells, questions = asking.questions_on(labels, ATTRIBUTES, estimates, columns, least=10)
    rows, columns = questions.ranked(10)
    assert (cells.rows[rows].tolist(), columns.tolist()) == ([77], [5])


def test_columns_sent_one_by_one_make_up_the_sheet(answered):
    snapshot = answered.snapshot(ATTRIBUTES)
    news = [SnapshotHeader.of(snapshot), *AnswerColumn.of(snapshot.said, range(8), 1)]
    first = assembled(None, {slot(message): message for message in news})
    tick(answered, 0, 3, YES if GIVEN[0, 3] != YES else NO)
    second = assembled(first, {0: AnswerColumn.of(snapshot.said, [3], 2)[0]})
    np.testing.assert_array_equal(second.said, answered.labels.sheets["attributes"].values)
    assert second.revision == 2 and (second.said != GIVEN).sum() == 1


def test_the_attribute_model_scores_vectors_as_the_project_did(answered):
    answered.edit(operations.answer, ATTRIBUTES, np.arange(50), np.arange(8), OPEN)
    trained, estimates = train(answered.feature_set(), answered.snapshot(ATTRIBUTES))
    scored = (
        traced_model(trained)
        .judge({VECTORS: FEATURES[:50], "categories": 8 + CATEGORIES[:50]}.get)
        .chances
    )
    assert np.abs(scored[:, :8] - estimates.values[:50]).mean() < 0.01


def test_the_tag_model_scores_images_as_the_project_did(project, tmp_path):
    project.commit(project.read_source(draw_pictures(tmp_path / "p"), ImportOptions()).edit)
    project.settings = Settings(encoder=CLASSIC)
    project.edit(operations.tag, np.arange(0, 12, 2), ["red"])
    project.edit(operations.tag, np.arange(1, 12, 2), ["blue"])
    list(project.analyse())
    trained, estimates = train(project.feature_set(), project.snapshot(TAGS))
    measures = ImageMeasures(project.feature_set(), np.arange(20)).at(np.arange(12, 20))
    scored = traced_model(trained).judge(measures).chances
    np.testing.assert_allclose(scored, estimates.values[12:], atol=0.01)


def test_a_wild_number_in_the_users_vectors_is_named_and_does_no_harm(answered, tmp_path):
    vectors = FEATURES.copy()
    vectors[7, 2] = -9999
    clean = answered.estimates(ATTRIBUTES).values
    np.savez(tmp_path / "v.npz", ids=answered.labels.items.id.astype(str), vectors=vectors)
    edit, warnings = answered.read_vectors(tmp_path / "v.npz")
    answered.commit(edit)
    assert len(warnings) == 1 and "in the vector of 7." in warnings[0]
    assert np.mean((answered.estimates(ATTRIBUTES).values > 0.5) == (clean > 0.5)) > 0.97
