"""How good a source of hints is, on the rows that it speaks of.

It is compared with the answers and, in open cells, with the model's chances. Against the completed
table it can be misjudged by at most that table's errors, which the checks bound.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.clues.hints import HintSource, HintTable, Term
from annotator.labels.fields.field import Field
from annotator.labels.kinds import TAGS
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import value_cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.assessment import FieldQuality, Interval, Quality
from annotator.learn.quality.groups import Column

# By this share of the rows, a column of another name must beat the commonest option.
LEAST_GAIN = 0.1


class SourceAccuracy(NamedTuple):
    source: str
    field: str
    measure: str = ""
    """`right` or `f1`."""
    hints: int = 0
    answers: int = 0
    """How many of those are in cells that are answered."""
    score: Interval = Interval(np.nan, np.nan, np.nan)
    """Its value is NaN while there are too few answers."""


def accuracies(scope: SheetSlice, quality: Quality, source: HintSource) -> Iterator[SourceAccuracy]:
    labels = scope.labels
    table = HintTable.of(source, scope.what, labels.extras(scope.what)[scope.rows])
    foreign = {name for (name, _), own in zip(table.values, table.fields, strict=True) if not own}
    for own in quality.of_sheet(scope.what):
        fields = [labels.fields.get(own.subject.key)] if scope.what.has_items else []
        keys = own.subject.keys(labels)
        cells = value_cells(labels, scope.what, scope.estimates, scope.rows, keys)
        columns = (Column.of(cells, place, own.error_ratio) for place in range(len(keys)))
        sums = sum(
            _counts(column, _hinted(table, fields[0] if fields else None, key, column))
            for key, column in zip(keys.tolist(), columns, strict=True)
        )
        counts = _Counts(*np.ravel(sums))
        name = own.name
        if foreign and not counts.hints and own.doubts.is_choice and not own.is_early:
            column = Column.of(cells, 0, own.error_ratio)
            if match := _likeliest_match(table, foreign, labels.fields[own.subject.key], column):
                name = f"{own.name} (its “{match[0]}”)"
                counts = match[1]
        if counts.hints:
            measure = "right" if own.doubts.is_choice else "f1"
            score = _score(counts, own)
            yield SourceAccuracy(
                source.name, name, measure, int(counts.hints), int(counts.answers), score
            )


def _hinted(table: HintTable, field: Field | None, key: int, column: Column) -> Ints:
    """The value that the source gives each row, or OPEN."""
    terms: list[Term] = (
        [(field.vocabulary, row) for row in field.terms.tolist()] if field else [(TAGS, key)]
    )
    is_own = np.array([term in terms for term in table.fields], bool)[table.places]
    order = np.flatnonzero(is_own)[np.argsort(table.chances[is_own], kind="stable")]
    rows = table.rows[order]
    values = np.full(len(column.completed), OPEN)
    if not field and len(rows):
        # A list of tags leaves out those that do not apply.
        values[table.rows] = NO
    if not (field and field.is_choice) and not any(
        table.values[own][1] for own in set(table.places[order])
    ):
        values[rows] = table.chances[order] >= 0.5
        return values
    best = np.full(len(values), OPEN)
    best[rows] = table.places[order]
    for place in np.unique(best[rows]).tolist():
        term = table.terms[place]
        # A value of the source's own stands for the option that it goes with most.
        likeliest = column.weights[best == place].sum(axis=0).argmax()
        values[best == place] = terms.index(term) if term in terms and len(terms) > 1 else likeliest
    return values


class _Counts(NamedTuple):
    hints: float
    answers: float
    open: float
    right: float
    agreeing: float
    """Expected, and by the completed table. So are the next two pairs."""
    hits: float
    agreeing_yeses: float
    yeses: float
    completed_yeses: float
    hinted_yeses: float


def _counts(column: Column, hinted: Ints) -> Floats:
    rows = np.flatnonzero((hinted != OPEN) & (column.completed >= OPEN))
    values = hinted[rows]
    right = column.weights[rows, values]
    agreeing = column.guesses[rows, values]
    is_yes = values == YES
    parts = (
        np.ones(len(rows)),
        column.answers[rows] != OPEN,
        column.is_free[rows],
        right,
        agreeing,
        right[is_yes],
        agreeing[is_yes],
        column.weights[rows, YES],
        column.guesses[rows, YES],
        is_yes,
    )
    return np.array([own.sum(dtype=float) for own in parts])


def _likeliest_match(
    table: HintTable, names: set[str], field: Field, column: Column
) -> tuple[str, _Counts] | None:
    """Of a source's own names for fields, the one that tells most of a choice, if any does."""
    term = field.vocabulary, int(field.terms[0])
    found = {}
    for name in sorted(names):
        renamed = table._replace(fields=[term if own == name else None for own, _ in table.values])
        found[name] = _Counts(*_counts(column, _hinted(renamed, field, field.key, column)))
    name = max(found, key=lambda own: found[own].right / max(found[own].hints, 1))
    commonest = column.weights.sum(axis=0).max() / max(column.weights.sum(), 1)
    is_telling = found[name].right > (commonest + LEAST_GAIN) * found[name].hints
    return (name, found[name]) if is_telling else None


def _score(counts: _Counts, field: FieldQuality) -> Interval:
    errors = min(field.error_bounds[1] + field.doubts.untold + field.doubts.blank, counts.open)
    if field.doubts.is_choice:
        scores = np.array([counts.right, counts.agreeing - errors, counts.agreeing + errors])
        scores /= counts.hints
    else:
        hits = counts.agreeing_yeses
        size = counts.completed_yeses + counts.hinted_yeses
        # Each error is a yes too many or too few, on or off a hinted yes.
        lost = min(errors, hits)
        won = min(errors, counts.hinted_yeses - hits)
        parts = [
            counts.hits,
            min((hits - lost) / max(size - lost, 1), hits / (size + errors + 1e-9)),
        ]
        parts.append((hits + won) / max(size + won - (errors - won), 1e-9))
        scores = 2 * np.array(parts) / [max(counts.yeses + counts.hinted_yeses, 1e-9), 1, 1]
    value, low, high = (100 * scores.clip(0, 1)).tolist()
    return Interval(np.nan if field.is_early else float(np.clip(value, low, high)), low, high)
