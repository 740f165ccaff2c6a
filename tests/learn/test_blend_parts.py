"""The parts that the default models add to the papers' own."""

import numpy as np
from sklearn.metrics import roc_auc_score

from annotator.labels.records import OPEN, YES
from annotator.learn.attributes.absence import Absence
from annotator.learn.attributes.couplings import Couplings
from annotator.learn.kinds import fit_kinds
from annotator.learn.tags.scattered import Scattered, scattered_share
from tests.helpers import attribute_data


def kinds_and_answers():
    """Four kinds of 50 items. Attributes 0 to 7 never occur in kind 0; half of each is answered."""
    random = np.random.default_rng(0)
    kinds = np.arange(200) // 50
    truth = (random.random((200, 8)) < 0.5) & (kinds > 0)[:, None]
    given = np.where(np.arange(200)[:, None] % 2, truth, OPEN).astype(np.int8)
    return kinds, given, np.eye(4, dtype=np.float32)[kinds]


def test_absence_lowers_only_the_kinds_that_never_had_a_yes():
    kinds, given, features = kinds_and_answers()
    by_cell, by_kind = Absence(given, kinds, features).shifts(given, np.full(given.shape, 0.1))
    assert (by_cell[kinds == 0] < -1).all()
    assert not by_cell[kinds > 0].any()
    assert (by_kind[0] < -1).all()
    assert not by_kind[1:].any()


def test_absence_trusts_few_noes_less():
    kinds, given, features = kinds_and_answers()
    given[4:50, 0] = OPEN
    _, by_kind = Absence(given, kinds, features).shifts(given, np.full(given.shape, 0.1))
    assert by_kind[0, 1] < by_kind[0, 0] <= 0


def test_a_lone_yes_does_not_shield_itself_from_absence():
    kinds, given, features = kinds_and_answers()
    given[1, 0] = YES
    by_cell, _ = Absence(given, kinds, features).shifts(given, np.full(given.shape, 0.1))
    assert by_cell[1, 0] < -0.5
    assert by_cell[0, 0] == 0


def twins_and_noise():
    """Attribute 1 repeats attribute 0, and attribute 2 is chance."""
    answers = np.random.default_rng(0).integers(2, size=(300, 3)).astype(np.int8)
    answers[:, 1] = answers[:, 0]
    return answers, np.zeros(answers.shape, np.float32), (answers - 0.5).astype(np.float32)


def test_couplings_join_attributes_that_go_together():
    couplings = Couplings(*twins_and_noise(), ~np.eye(3, dtype=bool))
    assert couplings.weights[0, 1] > 2
    assert abs(couplings.weights[0, 2]) < 0.5
    assert not couplings.weights.diagonal().any()


def test_couplings_leave_out_pairs_that_a_rule_ties():
    free = ~np.eye(3, dtype=bool)
    free[:2, :2] = False
    assert Couplings(*twins_and_noise(), free).weights[0, 1] == 0


def test_couplings_hold_an_answer_out_of_its_own_estimate():
    answers = np.random.default_rng(0).integers(2, size=(60, 40)).astype(np.int8)
    surprises = (answers - 0.5).astype(np.float32)
    couplings = Couplings(answers, np.zeros_like(surprises), surprises, ~np.eye(40, dtype=bool))
    fitted = surprises @ couplings.weights
    assert roc_auc_score(answers.ravel(), fitted.ravel()) > 0.75
    assert roc_auc_score(answers.ravel(), (fitted + couplings.held_out).ravel()) < 0.56


def test_only_noes_on_mostly_open_images_count_as_scattered():
    _, _, truth, given = attribute_data(share=0.15)
    whole_images = np.where(np.arange(600)[:, None] < 100, truth, OPEN)
    assert scattered_share(whole_images) == 0
    assert scattered_share(np.where(given == YES, YES, OPEN)) == 0
    assert scattered_share(given) == 1


def test_scattered_answers_are_learnt_and_a_new_tag_is_caught_up():
    features, _, truth, given = attribute_data(share=0.15)
    finder, likeness = fit_kinds(features)
    scattered = Scattered(features, finder, likeness.kinds, given[:, :-1])
    mixed = scattered.mixed(given, np.full(given.shape, 0.5))
    for tags in (np.s_[:, :-1], np.s_[:, -1]):
        open_ = given[tags] == OPEN
        assert roc_auc_score(truth[tags][open_], mixed[tags][open_]) > 0.8
