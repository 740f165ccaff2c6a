"""From traced chances to each field's value and confidence, as `apply` decides them.

`apply` takes given answers into account, and solves and searches row by row. A graph has no given
answers and cannot branch, so it reaches the same values in a fixed number of steps.
"""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.rules.tied_attributes import TiedAttributes
from annotator.learn.graphs.tracing import looked_up
from annotator.training.targets import Term

DOES_NOT_APPLY = -1
SWEEPS = 40


class FieldValue(NamedTuple):
    """Each is a column, but `chances` has one for each option."""

    option: Ints
    confidence: Floats
    chances: Floats


def graph_values(labels: Labels, terms: list[Term], chances: Floats) -> list[FieldValue]:
    """For each of the labels' fields. `terms` has the term of each column of `chances`."""
    places = {term: place for place, term in enumerate(terms)}
    leads = chances - np.array([labels.terms(table).threshold[row] for table, row in terms])
    for tied in labels.rule_set.tied_sets:
        if tied.has_implications:
            columns = np.array([places[ATTRIBUTES, row] for row in tied.columns.tolist()])
            spread = np.eye(len(terms), dtype=np.float32)[columns]
            own = _projected(tied, chances[:, columns])
            chosen = _completed(tied, own - labels.attributes.threshold[tied.columns])
            chances = np.where(spread.any(axis=0), own @ spread, chances)
            leads = np.where(spread.any(axis=0), (chosen - 0.5) @ spread, leads)
    fields = labels.fields
    controllers = {field.key: [key for key, _ in field.conditions] for field in fields}
    values: dict[int, FieldValue] = {}
    for key in TopologicalSorter(controllers).static_order():
        field = fields[key]
        columns = np.array([places[field.vocabulary, row] for row in field.terms.tolist()])
        own_value = _likeliest(chances[:, columns], leads[:, columns])
        values[key] = _under_conditions(field, own_value, values)
    return [_unless_barred(labels, field, values) for field in fields]


def _unless_barred(labels: Labels, field: Field, values: dict[int, FieldValue]) -> FieldValue:
    """Without a value that a "not for" rule excludes for the estimated category."""
    own = values[field.key]
    if labels.rule_set.bars is None or field.is_category or CATEGORY_FIELD not in values:
        return own
    bars = labels.rule_set.barred(labels.fields[CATEGORY_FIELD].terms, field.terms)
    barred = looked_up(bars, values[CATEGORY_FIELD].option[:, 0])
    is_chosen = own.option == np.arange(len(field.options))[-len(field.terms) :]
    is_out = (barred & is_chosen).any(axis=1, keepdims=True)
    return own._replace(option=np.where(is_out, DOES_NOT_APPLY, own.option))


def _projected(tied: TiedAttributes, chances: Floats) -> Floats:
    """The quadratic program of `project_onto_rules`, by Dykstra's alternating projections."""
    unit = np.eye(len(tied.columns), dtype=np.float32)
    variances = chances * (1 - chances) + 1e-4
    first, then = np.nonzero(tied.implies)
    pushes: list[Floats | float] = [0.0] * len(first)
    cut: Floats | float = 0.0
    for _ in range(SWEEPS if len(unit) > 2 else 1):
        for rule, towards in enumerate(unit[then] - unit[first]):
            needed = -(chances @ towards[:, None]) / (variances @ abs(towards[:, None]))
            step = np.maximum(needed, -pushes[rule])
            pushes[rule] = pushes[rule] + step
            chances = chances + step * variances * towards
        for members in (unit[group].sum(axis=0)[:, None] for group in tied.groups):
            chances = (
                chances + (1 - chances @ members) / (variances @ members) * variances * members.T
            )
        uncut = chances + cut
        chances = uncut.clip(0, 1)
        cut = uncut - chances
    return chances


def _completed(tied: TiedAttributes, leads: Floats) -> Floats:
    """1 or 0 for each attribute, as `TiedAttributes.complete` gives them before it backtracks."""
    unit = np.eye(len(tied.columns), dtype=bool)
    follows = tied.follow(np.where(unit, YES, OPEN), np.zeros_like(unit))[0]
    brings = (follows == YES).astype(np.float32)
    excludes = (follows == NO).astype(np.float32)
    yes = no = 0 * leads
    for members in tied.groups:
        clashes = no @ brings[members].T + yes @ excludes[members].T
        best = (leads[:, members] - 2 * clashes).argmax(axis=1, keepdims=True)
        chosen = (best == np.arange(len(members))).astype(np.float32)
        yes = yes + chosen @ brings[members]
        no = no + chosen @ excludes[members]
    likely = (leads >= 0) * (1 - np.minimum(yes + no, 1))
    return ((yes > 0) | ((no == 0) & (likely + likely @ tied.implies > 0))).astype(np.float32)


def _likeliest(chances: Floats, leads: Floats) -> FieldValue:
    """`leads` are by how much the chances pass their thresholds."""
    if chances.shape[1] == 1:
        option = (leads >= 0).astype(np.int64)
        chances = np.hstack([1 - chances, chances])
    else:
        option = leads.argmax(axis=1, keepdims=True)
    is_chosen = option == np.arange(chances.shape[1])
    return FieldValue(option, (chances * is_chosen).sum(axis=1, keepdims=True), chances)


def _under_conditions(field: Field, own: FieldValue, others: dict[int, FieldValue]) -> FieldValue:
    if not field.conditions:
        return own
    applies: Bools | np.bool_ = np.True_
    relevance: Floats | float = 1.0
    for key, allowed in field.conditions:
        controller = others[key]
        applies = applies & (controller.option == allowed).any(axis=1, keepdims=True)
        chance = controller.chances[:, allowed].sum(axis=1, keepdims=True)
        is_out = controller.option == DOES_NOT_APPLY
        relevance = relevance * np.where(is_out, 1 - controller.confidence, chance)
    return FieldValue(
        np.where(applies, own.option, DOES_NOT_APPLY),
        np.where(applies, relevance * own.confidence, 1 - relevance),
        own.chances,
    )
