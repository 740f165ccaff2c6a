"""Pipelines on plain arrays."""

import numpy as np

from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.auxiliary import CategoryRegression
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models, tag_models
from annotator.learn.projections import Reducer
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, Target, tag_targets, yes_no_targets
from annotator.learn.tags.visual_words import RegionReducer, Regions, describe_regions


def chances(models, problem):
    """The problem's rows × all its terms."""
    pipeline = Pipeline(models, problem, Memo())
    return np.hstack([pipeline.chances(target) for target in problem.targets])


def from_categories(features, categories):
    """Auxiliary labels, with the missing categories guessed."""
    names = np.unique(categories[categories != NONE])
    return CategoryRegression.fit(features, categories, names).labels(features, categories)


def yes_no_problem(features, categories, given):
    return Problem(Inputs(features, from_categories(features, categories)), yes_no_targets(given))


def completed(features, categories, given, method="auto"):
    return chances(field_models(method), yes_no_problem(features, categories, given))


def choice(name, values, count, **options):
    answers = np.where(values[:, None] == OPEN, OPEN, values[:, None] == np.arange(count))
    terms = tuple((name, option) for option in range(count))
    return Target(terms, answers.astype(np.int8), 1000 + name, **options)


def tag_problem(regions, given, aspects=None):
    inputs = Inputs(regions.wholes, regions.wholes[:, :0], aspects)
    described = describe_regions(regions, RegionReducer(Reducer(())))
    return Problem(inputs, tag_targets(given, range(given.shape[1])), regions=described)


def suggested(regions, given, tagger="auto"):
    return chances(tag_models(tagger), tag_problem(regions, given))


def whole_images(features):
    """Each image is its own only region."""
    return Regions(features, np.arange(len(features)), np.ones(len(features)), features)
