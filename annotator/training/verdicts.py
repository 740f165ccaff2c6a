"""Finds which fields and tags a fit has learnt, and the rows that it knows nothing about."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Bools, Ints, block
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import EVEN, Estimates
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.evaluation.cuts import best_cut
from annotator.learn.evaluation.learnt import are_learnt_together, is_learnt, judged_rows
from annotator.learn.stacking.problem import Problem, Target, field_values, silent_noes
from annotator.training.snapshot import Snapshot
from annotator.training.targets import keys_of, rows_of

FEWEST_YESES_ALONE = 10
"""Tags with fewer are also judged together."""


def with_field_verdicts(
    estimates: Estimates,
    snapshot: Snapshot,
    targets: Sequence[Target],
    is_seen: Bools,
) -> Estimates:
    """The estimates with `learnt`, `cuts` and `featureless`. `is_seen` marks the other rows."""
    rows = snapshot.rows
    learnt = []
    for target in targets:
        checkpoint()
        values = said_values(snapshot, target)
        keys = keys_of(target)
        places = judged_rows(np.flatnonzero((values != OPEN) & is_seen), values)
        read = estimates.of_categories if target.is_category else estimates.at
        chances = read(rows[places], rows_of(target))
        was_learnt = bool(np.isin(keys, np.union1d(estimates.inherited, snapshot.corrected)).any())
        if is_learnt(values[places], chances, was_learnt):
            learnt += keys
    judged = replace(estimates, learnt=np.array(learnt, np.int64), featureless=rows[~is_seen])
    plain = (own for own in targets if not (own.is_choice or own.is_category))
    return with_cuts(judged, snapshot, map(rows_of, plain))


def said_values(snapshot: Snapshot, target: Target) -> Ints:
    """A field's values, without those that follow from rules."""
    if target.is_category:
        return target.values
    return field_values(block(snapshot.answers, snapshot.rows, rows_of(target)))


def said_tags(answers: Ints) -> Ints:
    """People who type tags leave out those that do not apply."""
    is_silent = (silent_noes(answers) > 0.5) & (answers == YES).any(axis=1, keepdims=True)
    return np.where(is_silent, NO, answers)


def learnt_tags(estimates: Estimates, snapshot: Snapshot, problem: Problem, images: Ints) -> Ints:
    """`Estimates.learnt`."""
    said = said_tags(problem.answers)
    chances = estimates.at(images, snapshot.columns)
    was_learnt = np.isin(snapshot.columns, np.union1d(estimates.inherited, snapshot.corrected))
    verdicts = []
    for tag, was in enumerate(was_learnt.tolist()):
        checkpoint()
        verdicts.append(is_learnt(said[:, tag], chances[:, tag, None], was))
    yeses = np.count_nonzero(said == YES, axis=0)
    is_rare = (yeses > 0) & (yeses < FEWEST_YESES_ALONE) & ((said == NO).sum(axis=0) > yeses)
    shares_verdict = is_rare & are_learnt_together(said[:, is_rare], chances[:, is_rare])
    return snapshot.columns[verdicts | shares_verdict]


def with_cuts(estimates: Estimates, snapshot: Snapshot, groups: Iterable[Ints]) -> Estimates:
    """The estimates with their `cuts`. The terms of a group are judged together, by one F1."""
    cuts = np.full(estimates.values.shape[1], EVEN, np.float32)
    for terms in groups:
        checkpoint()
        if len(terms := np.intersect1d(terms, estimates.learnt)):
            said = block(snapshot.said, snapshot.rows, terms)
            chances = estimates.at(snapshot.rows, terms)[said == OPEN]
            cuts[terms] = best_cut(chances, int(np.count_nonzero(said == YES)))
    return replace(estimates, cuts=cuts)
