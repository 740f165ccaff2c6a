"""The numbers behind the heatmaps."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, Texts
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.records import OPEN
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.assessment import Quality
from annotator.learn.quality.rates import Rates, field_groups, group_rates

Basis: TypeAlias = Literal["probabilities", "completed", "answers", "difference"]
BASES: dict[Basis, str] = {
    "probabilities": "best estimate",
    "completed": "completed",
    "answers": "answers only",
    "difference": "completed less answers",
}
FEW_ANSWERS = 5
WIDE_INTERVAL = 0.4
"""A value is drawn faded if its interval is wider or, having none, if it has fewer answers."""
# Beyond this many names, finding their very best order takes too long.
MOST_TO_PERFECT = 500


class AxisTitles(NamedTuple):
    """What a heatmap's rows, columns and colours stand for."""

    rows: str
    columns: str
    colours: str


def is_light(colours: Floats) -> Bools:
    """Whether black reads better than white on each colour, whose parts run from 0 to 1."""
    return colours[..., :3] @ [0.3, 0.59, 0.11] > 0.5


@dataclass(frozen=True)
class HeatmapData:
    """A heatmap's values, with the names and counts needed to draw it."""

    title: str
    titles: AxisTitles
    rows: Ints
    columns: Ints
    """Terms: categories or attributes down, attributes across. Or else one field's values."""
    row_names: Texts
    column_names: Texts
    values: Floats
    counts: Floats
    """The answers behind each value."""
    sizes: Ints
    """The items behind each row."""
    signed: bool
    """Whether values run from -1 rather than 0."""
    row_fields: Texts
    column_fields: Texts
    """The field that each row or column is an option of; empty for one that is none."""
    tallies: Ints | None = None
    """For a confusion matrix, the items in each cell."""
    intervals: Floats | None = None
    """For estimated shares: rows × columns × the two ends."""

    @property
    def is_faded(self) -> Bools:
        if self.intervals is None:
            return self.counts < FEW_ANSWERS
        return np.diff(self.intervals)[..., 0] > WIDE_INTERVAL

    @property
    def key(self) -> str:
        """What the faded cells and the bars mean."""
        if self.intervals is None:
            return f"Faded: under {FEW_ANSWERS} answers" if self.is_faded.any() else ""
        faded = f". Faded: over {100 * WIDE_INTERVAL:.0f} points wide" * bool(self.is_faded.any())
        return f"Bars: 95 % intervals, from 0 to 100 across a cell{faded}"

    def cell_label(self, down: int, across: int) -> str:
        """What is written in a cell: a count, a percentage or a signed value. Empty for none."""
        if self.tallies is not None:
            return str(self.tallies[down, across] or "")
        if np.isnan(value := self.values[down, across]):
            return ""
        return f"{value:z.2f}" if self.signed else f"{100 * value:.0f}"

    def arranged(self, rows: Ints, columns: Ints) -> "HeatmapData":
        """The same heatmap with the rows and columns at these places, in this order."""
        block = np.ix_(rows, columns)
        return replace(
            self,
            rows=self.rows[rows],
            columns=self.columns[columns],
            row_names=self.row_names[rows],
            column_names=self.column_names[columns],
            values=self.values[block],
            counts=self.counts[block],
            sizes=self.sizes[rows],
            row_fields=self.row_fields[rows],
            column_fields=self.column_fields[columns],
            tallies=None if self.tallies is None else self.tallies[block],
            intervals=None if self.intervals is None else self.intervals[block],
        )

    def order(self, by: str) -> tuple[Ints, Ints]:
        """Places of rows and of columns: by `name`, by `similarity`, or as they are.

        A field's options stay together, and a confusion matrix keeps its diagonal.
        """
        if by == "similarity":
            down = _similar_first(self.values)
            across = _similar_first(self.values.T)
        else:
            down, across = (
                np.argsort([n.casefold() if by == "name" else "" for n in names], kind="stable")
                for names in (self.row_names, self.column_names)
            )
        if self.tallies is not None:
            return down, down
        return _by_field(down, self.row_fields), _by_field(across, self.column_fields)


def _by_field(order: Ints, fields: Texts) -> Ints:
    """The order with each field's options moved up to the first of them."""
    first: dict[str, int] = {}
    ranks = [
        first.setdefault(field, rank) if field else rank for rank, field in enumerate(fields[order])
    ]
    return order[np.argsort(ranks, kind="stable")]


def _similar_first(values: Floats) -> Ints:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import pdist

    if len(values) < 3:
        return np.arange(len(values))
    distances = pdist(np.nan_to_num(values))
    return leaves_list(
        linkage(distances, "average", optimal_ordering=len(values) <= MOST_TO_PERFECT)
    )


def _chosen(basis: Basis, filled: Floats, answers: Floats) -> Floats:
    return {"answers": answers, "difference": filled - answers}.get(basis, filled)


def rates_map(scope: SheetSlice, quality: Quality, basis: Basis) -> HeatmapData | str:
    """The heatmap of P(attribute | category), or a message that says what is missing for it."""
    labels = scope.labels
    aim = "to see how common each attribute is in each category."
    if not len(scope.rows) and len(labels.items.included()):
        return "No item passes the filter."
    category = labels.fields.get(CATEGORY_FIELD)
    groups = field_groups(scope, quality, category) if category else None
    if not category or not groups or not groups.completed.nnz:
        return f"Give some items a category {aim}"
    if not len(scope.columns):
        return f"Add fields {aim}"
    by_term: dict[int, Floats] = {}
    for key, rates in group_rates(scope, quality, groups, category).items():
        if (field := labels.fields[key]) is not category:
            # A yes/no field has one term, for its last value.
            by_value = np.stack(rates).transpose(2, 0, 1)[-len(field.terms) :]
            by_term |= dict(zip(field.terms.tolist(), by_value, strict=True))
    sizes = groups.completed.sum(axis=1).astype(int)
    shown = np.flatnonzero(sizes)
    rates = Rates(*np.stack([by_term[term] for term in scope.columns.tolist()], axis=2)[:, shown])
    if not rates.answers.any():
        return f"Answer a few cells {aim}"
    is_estimate = basis == "probabilities"
    signed = basis == "difference"
    return HeatmapData(
        f"Share of each category, {BASES[basis]}",
        AxisTitles("category", "attribute", "difference" if signed else "share of items, %"),
        category.terms[shown],
        scope.columns,
        groups.names[shown],
        labels.attributes.name[scope.columns],
        rates.share if is_estimate else _chosen(basis, rates.completed, rates.answered),
        rates.answers,
        sizes[shown],
        signed,
        np.full(len(shown), "", object),
        labels.attributes.group[scope.columns],
        intervals=np.stack([rates.low, rates.high], axis=2) if is_estimate else None,
    )


def together_map(scope: SheetSlice, basis: Basis) -> HeatmapData | str:
    """The heatmap of correlations between attributes, or a message that says what is missing.

    For answers, a correlation is over the items that have both.
    """
    columns = scope.columns
    basis = "completed" if basis == "probabilities" else basis
    sums = np.zeros((2, 3, len(columns), len(columns)))
    for cells in scope.by_rows():
        sums += [_pair_counts(cells.said[0]), _pair_counts(cells.completed)]
    if len(columns) < 2 or not (counts := sums[0, 0]).any():
        return "Answer a few cells of two or more attributes to see which go together."
    values = _chosen(basis, _correlations(*sums[1]), _correlations(*sums[0])).clip(-1, 1)
    names = scope.labels.attributes.name[columns]
    sizes = np.full(len(counts), len(scope.rows))
    title = f"Correlation of attributes, {BASES[basis]}"
    fields = scope.labels.attributes.group[columns]
    return HeatmapData(
        title,
        AxisTitles("attribute", "attribute", "correlation"),
        columns,
        columns,
        names,
        names,
        values,
        counts,
        sizes,
        True,
        fields,
        fields,
    )


def _pair_counts(values: Ints) -> list[Floats]:
    """For each two columns, the rows where both are known, both are yes, and the first is."""
    known = (values != OPEN).astype(np.float32)
    yes = (values > 0).astype(np.float32)
    return [known.T @ known, yes.T @ yes, yes.T @ known]


def _correlations(counts: Floats, both: Floats, first: Floats) -> Floats:
    spread = np.sqrt(first * (counts - first) * first.T * (counts - first.T))
    blank = np.full(both.shape, np.nan)
    return np.divide(counts * both - first * first.T, spread, out=blank, where=spread > 0)
