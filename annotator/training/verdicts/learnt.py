"""Finds which fields and tags a fit has learnt, and the rows that it knows nothing about."""

from dataclasses import replace
from functools import partial

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, block
from annotator.common.tasks import checkpoint
from annotator.features.plan import AnalysisPlan
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.evaluation.learnt import is_learnt
from annotator.learn.tags.kernel import with_silent_noes
from annotator.training.choices import category_values, field_values, option_groups
from annotator.training.item_features import ItemFeatures
from annotator.training.snapshot import Snapshot

# A field that this share of the items has can tell about the open cells of others.
NEARLY_ALL = 0.9


def with_field_verdicts(
    estimates: Estimates, snapshot: Snapshot, items: ItemFeatures, plan: AnalysisPlan
) -> Estimates:
    """The estimates with their `learnt` and `featureless`."""
    rows = snapshot.rows
    is_seen = items.known
    if not is_seen.any():
        # A table with no pictures at all needs no features.
        is_seen = plan.item_image[rows] == NONE
    groups = option_groups(snapshot)
    singles = np.setdiff1d(snapshot.columns, np.concatenate([np.arange(0), *groups]))
    fields = [*groups, *singles[:, None]]
    answers = [field_values(block(snapshot.answers, rows, terms)) for terms in fields]
    if len(snapshot.senses) > 1:
        fields.append(np.array([CATEGORY_FIELD]))
        answers.append(category_values(snapshot, rows))
    full = [own for own in answers if np.count_nonzero(own != OPEN) >= NEARLY_ALL * len(own)]
    features = items.aspects.values if items.aspects else items.features
    learnt = []
    for terms, values in zip(fields, answers, strict=True):
        checkpoint()
        places = np.flatnonzero((values != OPEN) & is_seen)
        if terms[0] == CATEGORY_FIELD:
            chances = estimates.of_categories(rows[places], np.array(list(snapshot.senses)))
        else:
            chances = estimates.at(rows[places], terms)
        inputs = partial(_inputs, features, [own for own in full if own is not values], places)
        was_learnt = bool(np.isin(terms, np.union1d(estimates.inherited, snapshot.corrected)).any())
        if is_learnt(values[places], chances, inputs, was_learnt):
            learnt += terms.tolist()
    return replace(estimates, learnt=np.array(learnt, np.int64), featureless=rows[~is_seen])


def _inputs(features: Floats, others: list[Ints], places: Ints, chosen: Ints) -> Floats:
    """Some items' features beside their other fields' values. Both parts vary equally much."""
    rows = places[chosen]
    given = [own[rows, None] == np.unique(own[rows]) for own in others]
    parts = features[rows], np.hstack([np.zeros((len(rows), 0)), *given])
    return np.hstack(
        [part / np.sqrt(part.var(axis=0, dtype=float).sum() + 1e-12) for part in parts]
    )


def learnt_tags(answers: Ints, chances: Floats, features: Floats, was_learnt: Bools) -> Bools:
    """Whether each tag is learnt. People who type tags leave out those that do not apply."""
    said = with_silent_noes(answers)
    verdicts = []
    for tag, was in enumerate(was_learnt.tolist()):
        checkpoint()
        verdicts.append(is_learnt(said[:, tag], chances[:, tag, None], features.__getitem__, was))
    return np.array(verdicts, bool)
