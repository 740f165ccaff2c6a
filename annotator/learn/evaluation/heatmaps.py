"""The numbers behind the heatmaps."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, Texts
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.categories import learnt_categories
from annotator.labels.views.cells import Cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.metrics import category_rates

Basis: TypeAlias = Literal["probabilities", "completed", "answers", "difference"]
BASES: dict[Basis, str] = {
    "probabilities": "answers and chances",
    "completed": "completed",
    "answers": "answers only",
    "difference": "completed less answers",
}
FEW_ANSWERS = 5
"""A value with fewer answers behind it is drawn faded."""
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


def rates_map(scope: SheetSlice, basis: Basis) -> HeatmapData | str:
    """The heatmap of P(attribute | category), or a message that says what is missing for it."""
    labels = scope.labels
    aim = "to see how common each attribute is in each category."
    count = len(labels.categories)
    kinds = learnt_categories(labels, scope.estimates, scope.rows)
    if not len(scope.rows) and len(labels.items.included()):
        return "No item passes the filter."
    if not (kinds != NONE).any() or not len(scope.columns):
        return f"{'Add fields' if (kinds != NONE).any() else 'Give some items a category'} {aim}"
    # Items without a category go in a spare last row.
    kinds = np.where(kinds == NONE, count, kinds)

    def rates(cells: Cells) -> Floats:
        filled = cells.beliefs if basis == "probabilities" else _numbers(cells.completed)
        answers, counts = category_rates(_numbers(cells.said[0]), kinds, count + 1)
        values = _chosen(basis, category_rates(filled, kinds, count + 1)[0], answers)
        return np.stack([values.T, counts.T], axis=1)

    values, counts = np.array(scope.by_column(("rates", basis), rates)).transpose(1, 2, 0)
    if not counts.any():
        return f"Answer a few cells {aim}"
    sizes = np.bincount(kinds, minlength=count)
    order = labels.categories.live()
    rows = order[sizes[order] > 0]
    title = f"Share of each category, {BASES[basis]}"
    names = labels.categories.name[rows], labels.attributes.name[scope.columns]
    signed = basis == "difference"
    return HeatmapData(
        title,
        AxisTitles("category", "attribute", "difference" if signed else "share of items, %"),
        rows,
        scope.columns,
        *names,
        values[rows],
        counts[rows],
        sizes[rows],
        signed,
        np.full(len(rows), "", object),
        labels.attributes.group[scope.columns],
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


def _numbers(values: Ints) -> Floats:
    return np.where(values == OPEN, np.float32(np.nan), values)


def _pair_counts(values: Ints) -> list[Floats]:
    """For each two columns, the rows where both are known, both are yes, and the first is."""
    known = (values != OPEN).astype(np.float32)
    yes = (values > 0).astype(np.float32)
    return [known.T @ known, yes.T @ yes, yes.T @ known]


def _correlations(counts: Floats, both: Floats, first: Floats) -> Floats:
    spread = np.sqrt(first * (counts - first) * first.T * (counts - first.T))
    blank = np.full(both.shape, np.nan)
    return np.divide(counts * both - first * first.T, spread, out=blank, where=spread > 0)
