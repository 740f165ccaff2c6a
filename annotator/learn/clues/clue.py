"""A detail, or a source of hints, as a sparse matrix that base models can multiply."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from annotator.common.arrays import Floats, Ints
from annotator.labels.clues.hints import HintTable
from annotator.labels.tables import folded
from annotator.learn.clues.marks import MARKS, name_key, name_marks, text_marks
from annotator.learn.graphs.tracing import looked_up
from annotator.learn.measures import OF_DETAIL, Measures
from annotator.learn.stacking.base_model import sparse_rows

# A rarer word teaches little, and a model file would give away that some item has it.
FEWEST_TEXTS = 5

Times = Callable[[Floats], Floats]
"""Multiplies some rows of a clue's matrix by another matrix."""


@dataclass(frozen=True, eq=False)
class Clue:
    name: str
    matrix: Any
    """Rows × columns."""
    lengths: Floats
    """What each row is divided by for learning, as a column."""
    is_learnable: Floats
    """For each column, 1 or 0."""
    naming: Mapping[Any, Sequence[int]]
    """By term, the columns that name it."""
    about: Sequence[Any] = ()
    """For hints: each column's field, by one of its terms, or None."""
    keys: Mapping[Any, str] = field(default_factory=dict)
    """For a detail: by term, what is sought in the texts."""
    columns: Ints | None = None
    """For a detail: each mark's column, or else the first, which is empty."""

    @property
    def is_detail(self) -> bool:
        return self.columns is not None

    def on_rows(self, rows: Ints | slice) -> Times:
        matrix = sparse_rows(self.matrix, rows)
        return lambda weights: matrix @ weights

    def on_others(self, measures: Measures) -> tuple[Times, Floats]:
        """The same for new rows of a detail, with their lengths. It can be traced."""
        assert self.columns is not None
        marks = measures(OF_DETAIL + folded(self.name))
        columns = looked_up(self.columns, marks)
        lengths = np.sqrt((marks > 0).sum(axis=1, keepdims=True).clip(1))
        return lambda weights: looked_up(weights, columns).sum(axis=1), lengths


def detail_clue(name: str, texts: Collection[str], names: Mapping[Any, str]) -> Clue:
    by_text = {text: text_marks(text) for text in set(texts)}
    counts = np.array([len(by_text[text]) for text in texts], int)
    marks = np.fromiter(chain.from_iterable(by_text[text] for text in texts), np.int32)
    sought = {term: name_marks(own) for term, own in names.items()}
    is_common = np.bincount(marks, minlength=MARKS) >= FEWEST_TEXTS
    kept = np.union1d(np.flatnonzero(is_common), np.fromiter(chain([0], *sought.values()), int))
    columns = np.zeros(MARKS, np.int64)
    columns[kept] = np.arange(len(kept))
    places = columns[marks]
    cells = (places > 0).astype(np.float32), places, np.append(0, np.cumsum(counts))
    matrix = csr_array(cells, (len(counts), len(kept)))
    matrix.eliminate_zeros()
    return Clue(
        name,
        matrix,
        np.sqrt(counts.clip(1), dtype=np.float32)[:, None],
        is_common[kept].astype(np.float32),
        {term: columns[own].tolist() for term, own in sought.items() if own},
        keys={term: name_key(own) for term, own in names.items()},
        columns=columns,
    )


def hint_clue(name: str, table: HintTable, count: int) -> Clue:
    """An option's column holds its chance. A yes/no field's or a tag's runs from -1 to 1."""
    is_option = np.array([bool(option) for _, option in table.values], bool)
    values = np.where(is_option[table.places], table.chances, 2 * table.chances - 1)
    naming: dict[Any, list[int]] = {}
    for place, term in enumerate(table.terms):
        naming.setdefault(term, []).append(place)
    return Clue(
        name,
        csr_array((values, (table.rows, table.places)), (count, len(table.values))),
        np.ones((count, 1), np.float32),
        np.ones(len(table.values), np.float32),
        naming,
        table.fields,
    )
