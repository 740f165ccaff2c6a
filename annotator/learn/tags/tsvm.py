"""Tian's Algorithm 1: a transductive SVM that finds more regions showing a tag."""

import math
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from annotator.common.arrays import Ints
from annotator.labels.records import NO, YES
from annotator.learn.tags.visual_words import Regions

ROUNDS = 10
POSITIVES = 3
NEGATIVES = 5
LABELLED_SHARE = 0.05
MAX_LABELLED = 100
MIN_NEGATIVES = 60
POOL = 2000


class Mined(NamedTuple):
    """One tag's regions: those that the SVM started from, and those that it found."""

    labelled: Ints
    found: Ints


def labelled_regions(regions: Regions, answers: Ints) -> Ints:
    """The 5 % of regions in a tag's images that best set those images apart from the rest."""
    inside = np.flatnonzero(answers[regions.images] == YES)
    # Features are centred, so the rest lies opposite to the mean of these regions.
    contrast = regions.features[inside] @ (regions.areas[inside] @ regions.features[inside])
    count = min(math.ceil(LABELLED_SHARE * len(inside)), MAX_LABELLED)
    return inside[np.argsort(-contrast, kind="stable")[:count]]


def mine(regions: Regions, answers: Ints, pinned: Ints, seed: int = 0) -> Mined:
    """Find more regions that show one tag.

    `answers` has one value per image; `pinned` are regions a person chose.
    """
    features = regions.features
    said = answers[regions.images]
    labelled = pinned if len(pinned) else labelled_regions(regions, answers)
    others = np.flatnonzero(said != YES)
    if not len(labelled) or len(others) < 2 or not features.size:
        return Mined(labelled, labelled[:0])
    random = np.random.default_rng(seed)
    count = min(max(MIN_NEGATIVES, len(labelled)), len(others) // 2)
    positives = labelled
    negatives = random.choice(others, count, replace=False)
    # Only regions near the tag can be sure positives, and any random few hold sure negatives.
    nearness = features @ features[labelled].mean(axis=0)
    nearness[said == NO] = -np.inf
    near = np.argpartition(-nearness, min(POOL, len(said)) - 1)[:POOL]
    pool = np.setdiff1d(
        np.union1d(near, random.choice(others, POOL // 4)), [*positives, *negatives]
    )
    candidates = features[pool]
    waiting = np.ones(len(pool), bool)
    for _ in range(ROUNDS):
        training = features[np.concatenate([positives, negatives])]
        truth = np.arange(len(training)) < len(positives)
        # Both sides weigh the same. `class_weight="balanced"` would make mining a third slower.
        weights = len(truth) / np.where(truth, 2 * len(positives), 2 * len(negatives))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svm = SVC(kernel="precomputed", C=3).fit(training @ training.T, truth, weights)
        margins = candidates @ (svm.dual_coef_[0] @ training[svm.support_]).astype(np.float32)
        margins += svm.intercept_[0]
        order = np.argsort(margins)
        order = order[waiting[order]]
        # A mined tag never contradicts a person's answer.
        sure = order[(margins[order] > 0) & (said[pool[order]] != NO)][-POSITIVES:]
        against = order[(margins[order] < 0) & (said[pool[order]] != YES)][:NEGATIVES]
        positives = np.append(positives, pool[sure])
        negatives = np.append(negatives, pool[against])
        waiting[sure] = waiting[against] = False
    return Mined(labelled, positives[len(labelled) :])
