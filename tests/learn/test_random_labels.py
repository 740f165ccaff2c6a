"""On labels that are pure chance, held-out scores must be no better than chance.

A stacker magnifies any leak, so each base model is tried by itself, and then the whole. A base
model that is added to `learn/methods.py` is tried here with no further ado.
"""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from annotator.labels.clues.hints import HintTable
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Method, Tagger
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.base_models.logistic import Logistic
from annotator.learn.base_models.ridge import OptionRidge
from annotator.learn.clues.clue import detail_clue, hint_clue
from annotator.learn.measures import VECTORS, Judgement
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models, tag_models
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, OtherModel, Problem, yes_no_targets
from tests.helpers import principal_components
from tests.learn.fitting import choice, from_categories, tag_problem, whole_images

COUNT = 300
BLOCKS = 16


def noise(random):
    """Features, and aspects that begin with them."""
    blocks = [principal_components(random.normal(size=(COUNT, 40))) for _ in range(BLOCKS)]
    return blocks[0], AspectColumns(np.hstack(blocks), np.repeat(np.arange(BLOCKS), 40))


def with_all_other_sources(problem, random):
    terms = [term for target in problem.targets for term in target.terms]
    judgement = Judgement(random.random((COUNT, len(terms))), random.random(COUNT) < 0.3)
    other = OtherModel(None, judgement, {term: n for n, term in enumerate(terms)}, [9] * len(terms))
    inputs = replace(problem.inputs, measures={VECTORS: problem.inputs.features}.get)
    names = dict(zip(terms, random.normal(size=(len(terms), 20)), strict=True))
    return replace(problem, inputs=inputs, name_vectors=names, tuned=other, earlier=other)


def random_fields():
    random = np.random.default_rng(0)
    features, aspects = noise(random)

    def values(count):
        return np.where(random.random(COUNT) < 0.6, random.integers(count, size=COUNT), OPEN)

    # Many yes/no fields on the same rows, of which the last few have hardly any noes.
    given = np.column_stack([values(2) for _ in range(36)]).astype(np.int8)
    given[30:, -4:] = np.where(given[30:, -4:] == NO, YES, given[30:, -4:])
    categories = values(4)
    targets = [*yes_no_targets(given), *(choice(n, values(3 + n), 3 + n) for n in range(4))]
    targets.append(choice(9, categories, 4, is_category=True))
    inputs = Inputs(features, from_categories(features, categories), aspects)
    return with_all_other_sources(Problem(inputs, targets), random)


def random_tags(style):
    random = np.random.default_rng(0)
    features, aspects = noise(random)
    truth = random.random((COUNT, 20)) < 0.2
    is_asked = random.random(truth.shape) < {"typed": 0, "mixed": 0.25, "asked": 0.4}[style]
    is_typed = truth & (random.random((COUNT, 1)) < 0.7) & (style != "asked")
    given = np.where(is_asked | is_typed, truth, OPEN).astype(np.int8)
    return with_all_other_sources(tag_problem(whole_images(features), given, aspects), random)


def areas(target, scores):
    """The area under the ROC curve for each term, and how many answers it rests on."""
    rows = target.values != OPEN
    if target.silent_noes is not None:
        rows |= target.silent_noes > 0.5
    truth = target.one_hot(np.flatnonzero(rows))
    scores = scores[rows] - target.is_choice * scores[rows].mean(axis=1, keepdims=True)
    pairs = zip(truth.T, scores.T, strict=True)
    return [(roc_auc_score(y, own), min(y.sum(), (1 - y).sum())) for y, own in pairs]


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


def random_clues(problem):
    """A detail of random words, and random hints. Both use the terms' names."""
    random = np.random.default_rng(1)
    terms = [term for target in problem.targets for term in target.terms]
    names = {term: f"name{place}x" for place, term in enumerate(terms)}
    texts = [" ".join(random.choice(list(names.values()), 8)) for _ in range(COUNT)]
    cells = np.nonzero(random.random((COUNT, len(terms))) < 0.3)
    values = [(name, "option") for name in names.values()]
    table = HintTable(values, terms, terms, *cells, random.random(len(cells[0]), np.float32))
    return [detail_clue("title", texts, names), hint_clue("other", table, COUNT)]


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
