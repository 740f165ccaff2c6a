from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import quadprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Method
from annotator.labels.tables import NONE
from annotator.learn import logistic
from annotator.learn.attributes import transductive
from annotator.learn.attributes.alternation import BETA, Alternation, Regressor
from annotator.learn.base_models.names import NamePrior
from annotator.learn.evaluation.metrics import precision_recall
from annotator.learn.logistic import fit_logistic, left_out
from annotator.learn.logits import log_odds, sigmoid
from annotator.learn.measures import VECTORS
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models
from annotator.learn.rough import rough_estimates
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, tag_targets, yes_no_targets
from tests.helpers import attribute_data, principal_components
from tests.learn.fitting import completed, from_categories, yes_no_problem

methods = pytest.mark.parametrize("method", get_args(Method))


def objective(model):
    """The value of the paper's (3)."""
    fit = np.sum((model.regressor.x @ model.w - model.y) ** 2)
    fit += model.alpha / 2 * np.sum((model.a - model.v @ model.u.T) ** 2)
    sizes = BETA * (np.sum(model.u**2) + np.sum(model.v**2))
    return fit + (sizes + model.regressor.gamma * np.sum(model.w**2)) / 2


def alternation(alpha, seed=0):
    features, categories, _, given = attribute_data(60, 5, seed=seed)
    x = np.hstack([features, np.ones((60, 1))])
    start = np.random.default_rng(seed).normal(0.5, 1, given.shape)
    return Alternation(Regressor.of(x, 0.01), given, start, np.eye(4)[categories], alpha, 7), given


@pytest.mark.parametrize("alpha", [0.01, 1, 100])
def test_the_y_step_equals_quadprog(alpha):
    model, given = alternation(alpha)
    model.round()
    xw = model.regressor.x @ model.w
    low_rank = model.v @ model.u.T
    model.step_y()
    for column in range(given.shape[1]):
        identity = np.eye(len(given))
        fixed = given[:, column] != OPEN
        free = identity[~fixed]
        constraints = np.vstack([identity[fixed], free, -free]).T
        bounds = np.concatenate([given[fixed, column], np.zeros(len(free)), -np.ones(len(free))])
        linear = 2 * xw[:, column] + alpha * low_rank[:, column]
        expected = quadprog.solve_qp(
            (2 + alpha) * identity, linear, constraints, bounds, fixed.sum()
        )
        np.testing.assert_allclose(model.y[:, column], expected[0], atol=1e-10)


@pytest.mark.parametrize("alpha", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_no_step_raises_the_objective(alpha, seed):
    model, _ = alternation(alpha, seed)
    values = [objective(model)]
    for step in [model.step_y, model.step_w, model.step_v, model.step_u] * 15:
        step()
        values.append(objective(model))
    assert (np.diff(values) <= 1e-9).all()
    assert values[-1] < 0.9 * values[0]


@methods
def test_open_cells_are_ranked_well(method):
    features, categories, truth, given = attribute_data()
    estimates = completed(features, categories, given, method)
    assert roc_auc_score(truth[given == OPEN], estimates[given == OPEN]) > 0.87


@methods
def test_answered_cells_hold_predictions_that_never_saw_them(method):
    """With pure noise, a fit to its own answers would score far above chance."""
    random = np.random.default_rng(0)
    features = principal_components(random.normal(size=(200, 150)))
    given = random.integers(2, size=(200, 6)).astype(np.int8)
    problem = yes_no_problem(features, np.full(200, NONE), given)
    pipeline = Pipeline(field_models(method), problem, Memo())
    held_out = np.hstack([pipeline.chances(target) for target in problem.targets])
    assert roc_auc_score(given.ravel(), held_out.ravel()) < 0.6
    given = random.integers(2, size=(6, 200)).astype(np.int8)
    pipeline.refit(newer := replace(problem, targets=yes_no_targets(given.T)))
    refitted = [pipeline.chances(target) for target in newer.targets]
    assert roc_auc_score(given.ravel(), np.ravel(refitted)) < 0.6


@methods
@pytest.mark.parametrize("count", [1, 2, 40])
@pytest.mark.parametrize("width", [0, 12])
@pytest.mark.parametrize("first", [YES, NO, OPEN])
def test_it_works_from_the_first_tick(method, count, width, first):
    features = principal_components(np.random.default_rng(0).normal(size=(count, width)))
    given = np.full((count, 1), OPEN, np.int8)
    given[0] = first
    estimates = completed(features, np.full(count, NONE), given, method)
    assert ((estimates > 0) & (estimates < 1)).all()


@methods
@pytest.mark.parametrize("share", [0.05, 0.5])
def test_only_yeses_do_not_make_everything_yes(method, share):
    features, categories, truth, given = attribute_data(share=share)
    given[given == NO] = OPEN
    estimates = completed(features, categories, given, method)
    open_ = given == OPEN
    assert 0.1 < (estimates[open_] >= 0.5).mean() < 0.45
    assert roc_auc_score(truth[open_], estimates[open_]) > 0.8


@methods
def test_catching_up_learns_a_new_attribute(method):
    features, categories, truth, given = attribute_data()
    problem = yes_no_problem(features, categories, given)
    *old, new = problem.targets
    pipeline = Pipeline(field_models(method), replace(problem, targets=old), Memo())
    pipeline.refit(replace(problem, targets=[new]))
    assert roc_auc_score(truth[:, -1], pipeline.chances(new)) > 0.8


def test_missing_categories_are_predicted_and_given_ones_kept():
    features, categories, _, _ = attribute_data()
    known = np.where(np.arange(600) < 60, categories + 10, NONE)
    z = from_categories(features, known)
    assert (z.argmax(axis=1) == categories).mean() > 0.95
    np.testing.assert_equal(z[:60], np.eye(4)[categories[:60]])
    assert z.min() >= 0 and z.max() <= 1


def test_logistic_regression_and_its_leave_one_out_match_real_fits():
    features, _, truth, _ = attribute_data(150)
    x = 3 * features.astype(float)
    y = truth[:, 0]
    weights, factor = fit_logistic(x, y, tolerance=1e-8)
    reference = LogisticRegression(fit_intercept=False, tol=1e-10).fit(x, y)
    np.testing.assert_allclose(weights, reference.coef_[0], atol=1e-4)
    exact = [
        x[i] @ fit_logistic(np.delete(x, i, 0), np.delete(y, i), tolerance=1e-8)[0]
        for i in range(20)
    ]
    np.testing.assert_allclose(left_out(x, y, x @ weights, factor)[:20], exact, atol=0.02)


def test_average_precision_equals_scikit_learns_with_ties():
    random = np.random.default_rng(0)
    truth = random.random(300) < 0.3
    scores = random.integers(12, size=300) / 12
    assert precision_recall(truth, scores).average_precision == pytest.approx(
        average_precision_score(truth, scores)
    )


def test_the_default_is_calibrated():
    features, categories, truth, given = attribute_data(2000, 10, share=0.15)
    estimates = completed(features, categories, given, "auto")[given == OPEN]
    gaps = np.bincount((10 * estimates).astype(int), estimates - truth[given == OPEN])
    assert np.abs(gaps).sum() / len(estimates) < 0.03


@pytest.mark.parametrize(("is_tag", "least_first_pull"), [(False, 0.2), (True, 0.25)])
def test_the_pull_of_a_name_fades_as_answers_arrive(is_tag, least_first_pull):
    # A fifth of the pictures match the name, by two deviations.
    vectors = np.eye(2, dtype=np.float32)[(np.arange(400) < 320).astype(int)]
    inputs = Inputs(vectors, vectors[:, :0], measures={VECTORS: vectors}.get)
    pulls = []
    for count in (0, 10, 300):
        given = np.where(np.arange(400) < count, np.arange(400) % 2, OPEN)[:, None]
        (target,) = tag_targets(given, [0]) if is_tag else yes_no_targets(given)
        names = NamePrior()
        names.fit(Problem(inputs, [target], {0: vectors[-1]}), Memo(), None)
        pulls.append(
            sigmoid(names.scores(target, slice(None), log_odds(np.full((400, 1), 0.1))))[-1, 0]
            - 0.1
        )
    assert pulls[0] > least_first_pull
    assert 0.2 > pulls[1] > 0.02 > pulls[2] > 0


@methods
def test_a_fitted_model_scores_new_rows_without_fitting(method, monkeypatch):
    features, categories, truth, given = attribute_data()
    z = np.eye(4, dtype=np.float32)[categories]
    problem = Problem(Inputs(features[:400], z[:400]), yes_no_targets(given[:400]))
    pipeline = Pipeline(field_models(method), problem, Memo())
    for name in ("cho_factor", "cho_solve"):
        monkeypatch.setattr(logistic, name, None)
        monkeypatch.setattr(transductive, name, None)
    estimates = pipeline.predict(Inputs(features[400:], z[400:]), problem.targets)
    assert roc_auc_score(truth[400:].ravel(), estimates.ravel()) > 0.87
    alone = pipeline.predict(Inputs(features[400:401], z[400:401]), problem.targets)
    np.testing.assert_allclose(alone, estimates[:1], atol=1e-5)


def test_rough_estimates_rank_the_open_cells():
    features, categories, truth, given = attribute_data()
    inputs = Inputs(features, np.eye(4, dtype=np.float32)[categories])
    estimates = rough_estimates(inputs, yes_no_targets(given))
    assert roc_auc_score(truth[given == OPEN], estimates[given == OPEN]) > 0.9
