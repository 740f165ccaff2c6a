import numpy as np
from scipy.special import softmax

from annotator.labels.records import OPEN
from annotator.learn.pooling import ChancePair, fit_shares

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(3, size=300)


def chances(skill):
    logits = skill * (np.eye(3)[TRUTH] * skill + RANDOM.normal(size=(300, 3)))
    return softmax(logits, axis=1)


def test_a_field_follows_the_tuned_encoder_only_where_it_helps():
    own = chances(1.2)
    misleading = np.roll(chances(2), 1, axis=1)
    gains = [ChancePair(own, tuned).gains(TRUTH) for tuned in (chances(2), misleading)]
    helped, misled = fit_shares(gains)
    assert helped >= 0.5 and misled == 0


def test_a_handful_of_held_out_answers_prove_nothing():
    few = np.where(np.arange(300) < 9, TRUTH, OPEN)
    assert fit_shares([ChancePair(chances(0.1), chances(3)).gains(few)]) == [0]


def test_unjudged_items_and_newer_options_keep_their_chances():
    own = chances(1)
    tuned = chances(2)
    tuned[:100] = np.nan
    tuned[:, 2] = np.nan
    pooled = ChancePair(own, tuned).pooled(0.5)
    assert (pooled[:100] == own[:100]).all() and (pooled[:, 2] == own[:, 2]).all()
    assert np.abs(pooled - own).max() > 0.1
    np.testing.assert_allclose(pooled.sum(axis=1), 1)
