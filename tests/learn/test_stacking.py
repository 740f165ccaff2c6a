"""The stacker, and the base models that draw on other answers and other models."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from annotator.labels.records import OPEN
from annotator.learn.base_models.logistic import KernelLogistic
from annotator.learn.base_models.other_answers import OtherAnswers
from annotator.learn.base_models.other_models import EarlierModel, TunedEncoder
from annotator.learn.logits import softmax
from annotator.learn.measures import Judgement
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models, tag_models
from annotator.learn.stacking.base_model import BaseModel, Weight
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, OtherModel, Problem, yes_no_targets
from tests.helpers import attribute_data, principal_components
from tests.learn.fitting import chances, choice, tag_problem, whole_images, yes_no_problem

TRUTH = np.random.default_rng(0).integers(3, size=300)


def with_skill(skill, seed=1):
    return softmax(
        skill * (np.eye(3)[TRUTH] * skill + np.random.default_rng(seed).normal(size=(300, 3)))
    )


def beside(other, values=TRUTH, role="tuned", options=3):
    """A choice with middling features, and another model's chances for some of its options."""
    features = principal_components(np.log(with_skill(1.2, seed=2)))
    target = choice(0, values, 3)
    places = {term: place for place, term in enumerate(target.terms[:options])}
    model = OtherModel(None, Judgement(other, np.zeros(300, bool)), places, [10_000] * 3)
    problem = Problem(Inputs(features, features[:, :0]), [target], **{role: model} if role else {})
    pipeline = Pipeline(field_models(), problem, Memo())
    weights = {type(own): weight for own, weight in pipeline.weights(target).items()}
    return weights, pipeline.chances(target)


def test_a_field_follows_the_tuned_encoder_only_where_it_helps():
    assert beside(with_skill(2))[0][TunedEncoder] >= 0.5
    assert TunedEncoder not in beside(np.roll(with_skill(2), 1, axis=1))[0]


def test_a_handful_of_held_out_answers_prove_nothing():
    few = np.where(np.arange(300) < 9, TRUTH, OPEN)
    assert TunedEncoder not in beside(with_skill(3), few)[0]


def test_an_earlier_model_decides_before_any_answer_and_gives_way_where_it_is_wrong():
    other = with_skill(1)
    np.testing.assert_allclose(beside(other, np.full(300, OPEN), "earlier")[1], other, atol=1e-3)
    assert beside(np.roll(with_skill(2), 1, axis=1), role="earlier")[0].get(EarlierModel, 0) < 0.1


def test_unjudged_items_keep_their_chances():
    unanswered = np.full(300, OPEN)
    other = with_skill(2)
    other[:100] = np.nan
    own = beside(other, unanswered, role=None)[1]
    pooled = beside(other, unanswered, "earlier")[1]
    np.testing.assert_allclose(pooled[:100], own[:100], atol=1e-6)
    assert np.abs(pooled - own).max() > 0.1
    np.testing.assert_allclose(pooled.sum(axis=1), 1, atol=1e-5)


def test_a_newer_option_wins_items_only_once_the_old_ones_have_answers_too():
    other = with_skill(2)[:, :2]
    other /= other.sum(axis=1, keepdims=True)
    is_new = TRUTH == 2
    alone = np.where(is_new & (np.cumsum(is_new) <= 8), TRUTH, OPEN)
    guesses = beside(other, alone, "earlier", options=2)[1].argmax(axis=1)
    assert (guesses == other.argmax(axis=1)).all()
    guesses = beside(other, np.where(np.arange(300) < 90, TRUTH, OPEN), "earlier", options=2)[1]
    assert (guesses.argmax(axis=1) == TRUTH)[is_new].mean() > 0.6


def test_typed_tags_outweigh_an_earlier_model_of_few_examples():
    features, _, truth, _ = attribute_data(200, 4)
    given = np.where((truth == 1) & (np.arange(200)[:, None] < 100), 1, OPEN).astype(np.int8)
    problem = tag_problem(whole_images(features), given)
    everything = Judgement(np.full((200, 4), 0.99), np.zeros(200, bool))
    earlier = OtherModel(None, everything, dict(enumerate(range(4))), [1] * 4)
    own, pooled = (chances(tag_models(), replace(problem, earlier=e)) for e in (None, earlier))
    assert ((own > 0.5) == (pooled > 0.5)).mean() > 0.93


def twins_and_noise(ties):
    """Field 1 repeats field 0, and field 2 is chance. Each one's area under the ROC curve."""
    answers = np.random.default_rng(0).integers(2, size=(300, 3)).astype(np.int8)
    answers[:, 1] = answers[:, 0]
    targets = [
        replace(own, tie=tie) for own, tie in zip(yes_no_targets(answers), ties, strict=True)
    ]
    features = principal_components(np.random.default_rng(1).normal(size=(300, 20)))
    found = chances(
        [KernelLogistic(), OtherAnswers()], Problem(Inputs(features, features[:, :0]), targets)
    )
    return roc_auc_score(answers, found, average=None)


def test_fields_that_go_together_inform_each_other():
    first, second, chance = twins_and_noise([0, 1, 2])
    assert min(first, second) > 0.99 and chance < 0.6


def test_fields_that_a_rule_ties_do_not():
    assert twins_and_noise([0, 0, 2]).max() < 0.6


class Oracle(BaseModel):
    """A new source of knowledge, which is right about nine rows in ten."""

    def __init__(self, truth):
        self._says = truth ^ (np.random.default_rng(0).random(truth.shape) < 0.1)

    def fit(self, problem, memo, consensus):
        pass

    def weight(self, target):
        return Weight(0, 0.3, 0.3)

    def scores(self, target, rows, before):
        return before + 6 * (self._says[rows][:, target.terms] - 0.5)

    def predict(self, inputs, targets, before):
        return before


def test_a_new_base_model_takes_one_class_and_one_line():
    features, categories, truth, given = attribute_data()
    problem = yes_no_problem(features[:, :1], categories * 0, given)
    without, with_it = (
        np.mean(((chances(models, problem) > 0.5) != truth)[given == OPEN])
        for models in (field_models(), [*field_models(), Oracle(truth)])
    )
    assert with_it < 0.6 * without
