from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from annotator.labels.records import NO, OPEN, YES
from annotator.labels.settings import Tagger
from annotator.learn.base_models.tag_kernel import TagKernel
from annotator.learn.memo import Memo
from annotator.learn.methods import tag_models
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import tag_targets
from annotator.learn.tags import plsa
from annotator.learn.tags.tsvm import mine
from annotator.learn.tags.visual_words import Regions
from tests.helpers import attribute_data, principal_components
from tests.learn.fitting import suggested, tag_problem, whole_images

taggers = pytest.mark.parametrize("tagger", get_args(Tagger))


def scenes(count=200, tags=12):
    """Images of three regions; each region shows one tag."""
    random = np.random.default_rng(0)
    shown = random.integers(tags, size=3 * count)
    features = principal_components(np.eye(tags)[shown] + random.normal(0, 0.12, (3 * count, tags)))
    images = np.arange(3 * count) // 3
    truth = np.zeros((count, tags), np.int8)
    truth[images, shown] = YES
    wholes = principal_components(features.reshape(count, 3, -1).mean(axis=1))
    return Regions(features, images, np.full(3 * count, 1 / 3), wholes), truth, shown


def counts_and_start():
    random = np.random.default_rng(0)
    counts = csr_array(random.poisson(0.4, (40, 25)), dtype=np.float32)
    return counts, plsa.normalised(random.random((40, 5))), plsa.normalised(random.random((5, 25)))


@pytest.mark.parametrize("held", ["nothing", "mixtures", "topics"])
def test_the_likelihood_never_falls(held):
    counts, mixtures, topics = counts_and_start()
    values = [plsa.log_likelihood(counts, mixtures, topics)]
    for _ in range(60):
        if held == "nothing":
            mixtures, topics = plsa.step(counts, mixtures, topics)
        elif held == "mixtures":
            topics = plsa.step_topics(counts, mixtures, topics)
        else:
            mixtures = plsa.step_mixtures(counts, mixtures, topics)
        values.append(plsa.log_likelihood(counts, mixtures, topics))
    assert (np.diff(values) > -1e-6).all()
    assert values[-1] > values[0] + 0.05


def test_a_step_equals_the_papers_e_and_m_steps():
    counts, mixtures, topics = counts_and_start()
    posterior = mixtures[:, :, None] * topics
    weighted = counts.toarray()[:, None] * posterior / posterior.sum(axis=1, keepdims=True)
    for got, summed in zip(
        plsa.step(counts, mixtures, topics), (weighted.sum(2), weighted.sum(0)), strict=True
    ):
        np.testing.assert_allclose(got, summed / summed.sum(axis=1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize("pinned", [False, True])
def test_the_svm_mines_the_tags_regions_but_not_against_a_no(pinned):
    regions, truth, shown = scenes()
    given = np.where(np.arange(200) < 60, truth[:, 0], OPEN)
    given[60:100] = NO
    pins = np.flatnonzero(shown == 0)[: 2 * pinned]
    mined = mine(regions, given, pins)
    assert (shown[mined.labelled] == 0).all()
    assert not pinned or list(mined.labelled) == list(pins)
    assert 15 <= len(mined.found) <= 30 and (shown[mined.found] == 0).mean() > 0.9
    assert set(given[regions.images[mined.found]]) == {YES, OPEN}


@taggers
@pytest.mark.parametrize("unlisted", [NO, OPEN])
def test_untagged_images_get_the_right_suggestions(tagger, unlisted):
    regions, truth, _ = scenes()
    given = np.where(truth == YES, YES, unlisted).astype(np.int8)
    given[120:] = OPEN
    confidences = suggested(regions, given, tagger)[120:]
    assert roc_auc_score(truth[120:].ravel(), confidences.ravel()) > 0.9
    assert 0.1 < (confidences >= 0.5).mean() < 0.35


@taggers
def test_answered_tags_hold_predictions_that_never_saw_them(tagger):
    regions, truth, _ = scenes()
    shuffled = np.random.default_rng(1).permutation(truth)
    confidences = suggested(regions, shuffled, tagger)
    assert roc_auc_score(shuffled.ravel(), confidences.ravel()) < 0.58


@taggers
def test_a_single_tag_is_not_suggested_everywhere(tagger):
    regions, truth, _ = scenes()
    given = np.full((200, 1), OPEN, np.int8)
    given[np.flatnonzero(truth[:, 0])[:6]] = YES
    confidences = suggested(regions, given, tagger)[given == OPEN]
    assert (confidences >= 0.5).mean() < 0.45
    assert roc_auc_score(truth[:, :1][given == OPEN], confidences) > 0.85


@pytest.mark.parametrize(("tags", "is_common"), [(slice(6), True), (slice(1), False)])
def test_a_tag_on_nearly_all_tagged_images_scores_high_if_they_are_a_fair_sample(tags, is_common):
    regions, truth, _ = scenes()
    present = truth[:, tags].any(axis=1)
    given = np.full((200, 2), OPEN, np.int8)
    given[np.flatnonzero(present)[:10], 0] = YES
    given[np.flatnonzero(~present)[0], 1] = YES
    confidences = suggested(regions, given)[given[:, 0] == OPEN, 0]
    assert np.median(confidences) > 0.7 if is_common else np.median(confidences) < 0.4


def test_a_faint_tag_is_raised_only_while_its_score_is_low():
    regions, truth, _ = scenes()
    faint = np.random.default_rng(0).random(200) < 0.1
    model = TagKernel()
    model.fit(
        tag_problem(regions, np.column_stack([truth[:, 0], faint]).astype(np.int8)), Memo(), None
    )
    scores = np.linspace(-0.1, 1, 50)[:, None]
    clear, faint = model._logits(scores.repeat(2, axis=1), [0, 1]).T
    low = scores[:, 0] < 0.45
    assert (faint[low] > clear[low]).all() and (faint == clear)[scores[:, 0] > 0.5].all()
    assert (np.diff(faint) > 0).all()


def test_only_noes_on_mostly_open_images_count_as_cell_by_cell():
    features, _, truth, given = attribute_data(share=0.15)
    in_full = np.where(np.arange(600)[:, None] < 100, truth, OPEN)
    shares = [
        tag_problem(whole_images(features), answers).cell_by_cell
        for answers in (in_full, np.where(given == YES, YES, OPEN), given)
    ]
    assert shares == [0, 0, 1]


@taggers
def test_scattered_answers_are_learnt_and_a_new_tag_is_caught_up(tagger):
    features, _, truth, given = attribute_data(share=0.15)
    old = tag_problem(whole_images(features), given[:, :-1])
    pipeline = Pipeline(tag_models(tagger), old, Memo())
    pipeline.refit(new := replace(old, targets=tag_targets(given, range(8))))
    found = np.hstack([pipeline.chances(target) for target in new.targets])
    assert np.isfinite(found).all()
    for tags in (np.s_[:, :-1], np.s_[:, -1]) if tagger == "auto" else ():
        open_ = given[tags] == OPEN
        assert roc_auc_score(truth[tags][open_], found[tags][open_]) > 0.8
