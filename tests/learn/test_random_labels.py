"""On labels that are pure chance, held-out scores must be no better than chance.

A stacker magnifies any leak, so each base model is tried by itself, and then the whole. A base
model that is added to `learn/methods.py` is tried here with no further ado.
"""

from typing import get_args

import numpy as np
import pytest

from annotator.labels.records import OPEN, YES
from annotator.labels.settings import Method, Tagger
from annotator.learn.base_models.logistic import Logistic
from annotator.learn.base_models.ridge import OptionRidge
from annotator.learn.evaluation.metrics import area_under_roc
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models, tag_models
from annotator.learn.stacking.pipeline import Pipeline
from tests.learn.random_problems import random_clues, random_fields, random_tags


def areas(target, scores):
    """The area under the ROC curve for each term, and how many answers it rests on."""
    rows = target.values != OPEN
    if target.silent_noes is not None:
        rows |= target.silent_noes > 0.5
    truth = target.one_hot(np.flatnonzero(rows))
    scores = scores[rows] - target.is_choice * scores[rows].mean(axis=1, keepdims=True)
    pairs = zip(truth.T.astype(bool), scores.T, strict=True)
    return [(area_under_roc(y, own), min(y.sum(), (~y).sum())) for y, own in pairs]


def areas_by_model(models, problem):
    pipeline = Pipeline(models, problem, Memo())
    found = {}
    for target in problem.targets:
        kind = "category" if target.is_category else "choices" if target.is_choice else "yes/no"
        found.setdefault(("the whole", kind), []).extend(areas(target, pipeline.chances(target)))
        for model in models:
            if model.weight(target):
                scores = model.scores(
                    target, slice(None), np.zeros(target.answers.shape, np.float32)
                )
                found.setdefault((type(model).__name__, kind), []).extend(areas(target, scores))
    return found


def assert_at_chance(models, problem):
    for name, pairs in areas_by_model(models, problem).items():
        area, counts = np.transpose(pairs)
        mean = np.average(area, weights=counts)
        margin = max(0.05, 2.5 / np.sqrt(6 * counts.sum()))
        # Leaving an answer out tilts the rest against it, so one model or field may fall further.
        is_broad = name[0] == "the whole" and name[1] != "category"
        assert -margin * (1 if is_broad else 2) < mean - 0.5 < margin, name


@pytest.mark.parametrize("method", get_args(Method))
def test_fields(method):
    problem = random_fields()
    assert_at_chance(field_models(method, random_clues(problem)), problem)


@pytest.mark.parametrize("style", ["typed", "mixed", "asked"])
@pytest.mark.parametrize("tagger", get_args(Tagger))
def test_tags(tagger, style, monkeypatch):
    # A leak would show from the first round of mining.
    monkeypatch.setattr("annotator.learn.tags.tsvm.ROUNDS", 2)
    problem = random_tags(style)
    assert_at_chance(tag_models(tagger, random_clues(problem)), problem)


class Peeking(Logistic):
    def scores(self, target, rows, before):
        return super().scores(target, rows, before) + 0.5 * (target.answers[rows] == YES)


def test_a_leak_is_caught():
    with pytest.raises(AssertionError, match=r"Peeking|the whole"):
        assert_at_chance([Peeking(), OptionRidge()], random_fields())
