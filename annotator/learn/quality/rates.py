"""How common each option is in each group, over all items, with 95 % intervals.

Every item counts by its chances of being in the group and of having the option, which the checks
have corrected. Against the completed table, some items are then expected to leave a cell and others
to enter it. Both numbers vary by chance, and by the model being wrong about them all together.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.views.field_cells import AnyCells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.assessment import Correction, Quality
from annotator.learn.quality.groups import Column, Groups, groups_by_field, numbered

STANDARD_ERRORS = 1.96
# So many items may enter or leave a cell although the model expects none to.
UNSUSPECTED_ITEMS = 1.0
ANSWERS_A_BATCH = 5


class Rates(NamedTuple):
    """One field or tag. Each array is groups × options, and a share is NaN if nothing is known."""

    share: Floats
    low: Floats
    high: Floats
    items: Floats
    """How many the field applies to."""
    completed: Floats
    answered: Floats
    """The shares in the completed table, and among its answers."""
    answers: Floats


class _Count(NamedTuple):
    value: Floats
    low: Floats
    high: Floats
    completed: Floats


def _count(groups: Groups, column: Column, spread: float, is_untried: Bools) -> _Count:
    """How many items are in each group, and have each of a column's values."""
    chances = column.chances
    guesses = column.guesses
    is_free = column.is_free[:, None]
    is_unknown = (column.completed == OPEN)[:, None]
    is_given = ~groups.is_free[:, None]
    value = groups.weights @ column.weights
    completed = groups.completed @ guesses
    staying = (groups.completed * groups.chances) @ (chances * guesses)

    def margin(moving: Floats) -> Floats:
        moving = moving.clip(0)
        return STANDARD_ERRORS * np.sqrt(moving + (spread * moving) ** 2)

    leaving = completed - staying
    entering = groups.chances @ chances - staying
    fall = np.hypot(margin(leaving) + UNSUSPECTED_ITEMS, np.minimum(margin(entering), entering))
    rise = np.hypot(margin(entering) + UNSUSPECTED_ITEMS, np.minimum(margin(leaving), leaving))
    possible = guesses | is_free
    rise += groups.weights @ is_unknown + possible[groups.is_unknown].sum(axis=0)
    fall += groups.weights @ (column.weights * is_untried[:, None])
    rise += groups.weights @ ((1 - column.weights) * is_untried[:, None])
    fewest = groups.completed @ (guesses & ~is_free & is_given)
    most = groups.completed @ (possible & is_given) + possible[groups.is_free].sum(axis=0)
    return _Count(
        value, np.maximum(value - fall, fewest), np.minimum(value + rise, most), completed
    )


def _share(part: Floats, rest: Floats, empty: float = np.nan) -> Floats:
    whole = part + rest
    return np.divide(part, whole, out=np.full(whole.shape, empty, float), where=whole > 1e-6)


def _untried(column: Column, batches: Ints) -> Bools:
    """The estimates in batches that have too few answers for the model's doubts to be believed."""
    sizes = np.bincount(batches)
    answers = np.bincount(batches, column.answers != OPEN)
    is_untried = answers < np.minimum(sizes / 10, ANSWERS_A_BATCH)
    return is_untried[batches] & column.is_free & (column.completed != OPEN)


def _rates(groups: Groups, column: Column, spread: float, batches: Ints) -> Rates:
    is_untried = _untried(column, batches)
    options = np.arange(column.chances.shape[1])
    having = _count(groups, column, spread, is_untried)
    lacking = _count(groups, column.opposite(), spread, is_untried)
    share = _share(having.value, lacking.value).clip(0, 1)
    answered = groups.completed @ (column.answers[:, None] == options)
    answers = np.broadcast_to(answered.sum(axis=1, keepdims=True), answered.shape)
    return Rates(
        share,
        np.fmin(_share(having.low, lacking.high, 0), share),
        np.fmax(_share(having.high, lacking.low, 1), share),
        having.value + lacking.value + groups.weights @ (column.completed == OPEN)[:, None],
        _share(having.completed, lacking.completed),
        _share(answered, answers - answered),
        answers,
    )


def trusted(scope: SheetSlice, quality: Quality) -> SheetSlice:
    """The scope with only those estimates that an export has."""
    estimates = quality.with_proven(scope.labels, scope.what, scope.estimates)
    return replace(scope, estimates=estimates.without_blind_guesses())


def field_groups(scope: SheetSlice, quality: Quality, field: Field) -> Groups:
    correction = quality.correction(scope.what, field.key)
    return groups_by_field(trusted(scope, quality), field, correction.error_ratio)


def group_rates(
    scope: SheetSlice, quality: Quality, groups: Groups, by: Field | None
) -> dict[int, Rates]:
    """The rates of each field or tag, by key. `by` is the field that the groups come from."""
    keys = scope.labels.value_keys(scope.what).tolist()
    corrections = {key: quality.correction(scope.what, key) for key in keys}
    of_groups = quality.correction(ATTRIBUTES, by.key) if by else Correction()
    has_guessed_groups = bool(groups.is_free.any())

    names = scope.labels.items.batch[scope.rows] if scope.what.has_items else [""] * len(scope.rows)
    batches = numbered(names)[1]

    def each(cells: AnyCells) -> Iterator[Rates]:
        for place, key in enumerate(cells.columns.tolist()):
            own = corrections[key]
            spread = max(own.spread, of_groups.spread * has_guessed_groups)
            yield _rates(groups, Column.of(cells, place, own.error_ratio), spread, batches)

    # A field's rates are out of date when its groups are, too.
    grouping = scope.versions.get(by.key) if by else None, of_groups
    versions = {key: hash((scope.versions.get(key), corrections[key], grouping)) for key in keys}
    scope = replace(trusted(scope, quality), versions=versions)
    return scope.by_value(("rates", groups.title), each)
