"""Among many answers, a tick takes a short cut. It must end near where a fit from nothing does."""

from dataclasses import replace

import numpy as np
import pytest

from annotator.labels.records import OPEN
from annotator.learn.base_models.logistic import Logistic
from annotator.learn.base_models.ridge import OptionRidge
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models, tag_models
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, yes_no_targets
from annotator.learn.validation import examples
from tests.helpers import attribute_data
from tests.learn.fitting import choice
from tests.learn.random_problems import random_clues, random_fields, random_tags

KINDS = {
    Logistic: lambda values: yes_no_targets(values[:, None])[0],
    OptionRidge: lambda values: choice(0, values, 2),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", ["answer", "flip", "clear"])
def test_a_tick_moves_the_open_cells_as_a_new_fit_would(kind, change):
    features, _, truth, given = attribute_data(count=12_000, width=1, share=0.8)
    values = given[:, 0]
    ticked = values.copy()
    rows = np.flatnonzero((values == OPEN) == (change == "answer"))[:3]
    ticked[rows] = OPEN if change == "clear" else 1 - truth[rows, 0]
    old = Problem(Inputs(features, features[:, :0]), [KINDS[kind](values)])
    new = replace(old, targets=[KINDS[kind](ticked)])

    def logits(model):
        return model.scores(new.targets[0], slice(None), None)[:, -1].copy()

    quick, complete = kind(), kind()
    quick.fit(old, Memo(), None)
    before = logits(quick)
    quick.refit(new)
    complete.fit(new, Memo(), None)
    is_open = (ticked == OPEN) & (values == OPEN)
    moved = (logits(quick) - before)[is_open]
    wanted = (logits(complete) - before)[is_open]
    assert np.linalg.norm(moved - wanted) < 0.3 * np.linalg.norm(wanted)
    if change != "clear":
        assert (logits(quick)[rows] == before[rows]).all()


def test_one_more_answer_leaves_the_sample_as_it_is():
    values = np.random.default_rng(0).integers(OPEN, 3, 9000)
    before = examples(values, 1000)
    row = np.flatnonzero(values == OPEN)[5]
    values[row] = 0
    assert set(examples(values, 1000)) ^ set(before) <= {row}
    assert 800 < len(before) < 1100


@pytest.mark.parametrize("of_tags", [False, True])
def test_the_size_of_a_batch_of_rows_changes_no_estimate(of_tags, monkeypatch):
    problem = random_tags("asked") if of_tags else random_fields()
    # The last fields are of every kind.
    problem = replace(problem, targets=problem.targets[-12:])
    models = (tag_models if of_tags else field_models)("auto", random_clues(problem))
    fitted = Pipeline(models, problem, Memo())
    whole = np.hstack(list(map(fitted.chances, problem.targets)))
    monkeypatch.setattr("annotator.learn.stacking.pipeline.CELLS_A_BATCH", 130)
    assert np.allclose(np.hstack(list(map(fitted.chances, problem.targets))), whole, atol=1e-5)
    fitted.refit(problem)
    assert np.allclose(np.hstack(list(map(fitted.chances, problem.targets))), whole, atol=0.01)
