"""Estimates are cut where F1 is best, and rare tags are judged together."""

import numpy as np
import pytest

from annotator.learn.evaluation.cuts import LOWEST_CUT, best_cut
from annotator.learn.evaluation.learnt import are_learnt_together, is_learnt


@pytest.mark.parametrize("seed", range(3))
def test_no_other_cut_gives_a_clearly_better_f1(seed):
    random = np.random.default_rng(seed)
    chances = random.beta(0.15, 0.9, 50_000)
    truth = random.random(len(chances)) < chances

    def f1(cut):
        said = chances >= cut
        return 2 * (said & truth).sum() / (said.sum() + truth.sum())

    assert f1(best_cut(chances, 0)) > max(map(f1, np.arange(0.05, 1, 0.05))) - 0.003
    assert f1(best_cut(chances, 0)) > f1(0.5) + 0.01


def test_a_weak_model_does_not_say_yes_to_all_and_answers_raise_the_cut():
    assert best_cut(np.full(1000, 0.1), 0) == LOWEST_CUT
    assert best_cut(np.array([0.4, np.nan]), 1000) == 0.5


def test_rare_tags_are_learnt_together_unless_they_are_random():
    random = np.random.default_rng(0)
    values = random.permuted(np.tile(np.arange(40)[:, None] < 2, 30), axis=0).astype(int)
    noise = random.random(values.shape)
    assert not is_learnt(values[:, 0], (values + noise)[:, :1])
    assert are_learnt_together(values, values + noise)
    assert not are_learnt_together(values, noise)
