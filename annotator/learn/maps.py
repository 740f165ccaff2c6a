"""The numbers behind the heatmaps."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats, Ints, Texts
from annotator.labels.cells import Cells
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.learn.metrics import category_rates

Basis: TypeAlias = Literal["probabilities", "completed", "answers", "difference"]
BASES: dict[Basis, str] = {
    "probabilities": "with probabilities",
    "completed": "completed",
    "answers": "answers only",
    "difference": "completed less answers",
}
FEW_ANSWERS = 5
"""A value with fewer behind it is drawn faded."""
# Beyond this many names, finding their very best order takes too long.
MOST_TO_PERFECT = 500


@dataclass(frozen=True)
class Map:
    title: str
    rows: Ints
    columns: Ints
    """Terms: categories or attributes down, attributes across."""
    row_names: Texts
    column_names: Texts
    values: Floats
    counts: Floats
    """The answers behind each value."""
    sizes: Ints
    """The items behind each row."""
    signed: bool
    """Whether values run from -1 rather than 0."""

    def arranged(self, rows: Ints, columns: Ints) -> "Map":
        """By places."""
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
        )

    def order(self, by: str) -> tuple[Ints, Ints]:
        """Places of rows and of columns: by `name`, by `similarity`, or as they are."""
        if by == "similarity":
            return _similar_first(self.values), _similar_first(self.values.T)
        down, across = (
            np.argsort([n.casefold() if by == "name" else "" for n in names], kind="stable")
            for names in (self.row_names, self.column_names)
        )
        return down, across


def _similar_first(values: Floats) -> Ints:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(values) < 3:
        return np.arange(len(values))
    return leaves_list(
        linkage(np.nan_to_num(values), "average", optimal_ordering=len(values) <= MOST_TO_PERFECT)
    )


def _chosen(basis: Basis, filled: Floats, answers: Floats) -> Floats:
    return {"answers": answers, "difference": filled - answers}.get(basis, filled)


def rates_map(labels: Labels, cells: Cells, basis: Basis) -> Map | str:
    """P(attribute | category); or what is missing for it."""
    kinds, aim = (
        labels.items.category[cells.rows],
        "to see how common each attribute is in each category.",
    )
    if not (given := kinds != NONE).any() or not len(cells.columns):
        return f"{'Add attributes' if given.any() else 'Give some items a category'} {aim}"
    if (cells.answers == OPEN).all():
        return f"Answer a few cells {aim}"
    kinds, count, order = kinds[given], len(labels.categories), labels.categories.live()
    answers, counts = category_rates(
        np.where(cells.answers == OPEN, np.nan, cells.answers)[given], kinds, count
    )
    filled = cells.beliefs
    if basis != "probabilities":
        filled = np.where(cells.completed == OPEN, np.nan, cells.completed)
    values = _chosen(basis, category_rates(filled[given], kinds, count)[0], answers)
    rows = order[np.isin(order, kinds)]
    names = labels.categories.name[rows], labels.attributes.name[cells.columns]
    title = f"P(attribute | category), {BASES[basis]}"
    return Map(
        title,
        rows,
        cells.columns,
        *names,
        values[rows],
        counts[rows],
        np.bincount(kinds)[rows],
        basis == "difference",
    )


def together_map(labels: Labels, cells: Cells, basis: Basis) -> Map | str:
    """Correlations between attributes; for answers, over the items that have both."""
    if len(cells.columns) < 2 or (cells.answers == OPEN).all():
        return "Answer a few cells of two or more attributes to see which go together."
    answers, counts = _correlations(cells.answers)
    values = _chosen(basis, _correlations(cells.completed)[0], answers).clip(-1, 1)
    names, sizes = labels.attributes.name[cells.columns], np.full(len(counts), len(cells.rows))
    title = (
        f"Correlation of attributes, {BASES['completed' if basis == 'probabilities' else basis]}"
    )
    return Map(title, cells.columns, cells.columns, names, names, values, counts, sizes, True)


def _correlations(values: Ints) -> tuple[Floats, Floats]:
    known, yes = (values != OPEN).astype(np.float32), (values > 0).astype(np.float32)
    counts, both, first = (
        m.astype(np.float64) for m in (known.T @ known, yes.T @ yes, yes.T @ known)
    )
    spread = np.sqrt(first * (counts - first) * first.T * (counts - first.T))
    return np.divide(
        counts * both - first * first.T, spread, out=np.full(both.shape, np.nan), where=spread > 0
    ), counts
