"""What to put before a person next: questions, pages to sweep and cells to review."""

from itertools import compress
from typing import TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import AnyCells, FieldCells, answers_at
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.asking.mistakes import ranked_cells, slip_chances, suspicions
from annotator.learn.asking.pages import choose_page
from annotator.learn.asking.questions import together_by_row
from annotator.learn.asking.sampling import questions_on
from annotator.learn.asking.sweep_page import PAGE_SIZE, PageRequest, SweepPage

__all__ = [
    "PAGE_SIZE",
    "Cell",
    "PageRequest",
    "SweepPage",
    "answered_among",
    "best_questions",
    "choose_page",
    "continuing_first",
    "disputed_cells",
    "image_to_tag",
    "likely_mistakes",
    "open_in_order",
    "slip_chances",
]

Cell: TypeAlias = tuple[int, int]
"""A row of a sheet, and the key of a field or a tag."""


def best_questions(
    labels: Labels,
    what: SheetKind,
    estimates: Estimates,
    keys: Ints,
    showable: Ints,
    count: int,
    seen: int = NONE,
) -> list[Cell]:
    """The cells of some fields or tags that are most worth answering, in the order to ask them.

    `seen` is the row that the person is looking at. Doubtful answers may be among them.
    """
    cells, questions = questions_on(labels, what, estimates, keys, showable, count)
    questions.add_second_looks(cells)
    rows, columns = questions.ranked(
        count, np.flatnonzero(cells.rows == seen) if what.has_items else None
    )
    rows = cells.rows[rows]
    if what.has_items:
        rows, columns = together_by_row(rows, columns)
    return list(zip(rows.tolist(), cells.columns[columns].tolist(), strict=True))


def continuing_first(cells: list[Cell], last: Cell, may_stay: bool) -> list[Cell]:
    """Ranked questions, led by those on the last one's row or field, whichever has more.

    A person is quickest if only the picture changes, or only the question. Without `may_stay`,
    the field has had its turn.
    """
    on_row = [cell for cell in cells if cell[0] == last[0] and cell != last]
    on_field = [cell for cell in cells if cell[1] == last[1] and cell != last and may_stay]
    return list(dict.fromkeys([*max(on_row, on_field, key=len), *cells]))


def image_to_tag(labels: Labels, estimates: Estimates, showable: Ints) -> int:
    """A typical image of the cluster that has most images for each tagged one; or NONE."""
    is_tagged = labels.is_tagged()
    if not len(rows := showable[~is_tagged[showable]]):
        return NONE
    likeness = estimates.likeness.at(rows)
    tagged = estimates.likeness.at(np.flatnonzero(is_tagged)).clusters
    clusters, sizes = np.unique(likeness.clusters, return_counts=True)
    covered = (clusters[:, None] == tagged).sum(axis=1)
    members = np.flatnonzero(likeness.clusters == clusters[np.argmax(sizes / (1 + covered) ** 2)])
    points = likeness.vectors[members].astype(np.float32)
    distances = np.square(points - points.mean(axis=0)).sum(axis=1)
    # Until the images are analysed all are alike, and neighbours in a folder would teach little.
    ties = np.random.default_rng(0).random(len(members))
    return int(rows[members[np.lexsort((ties, distances))[0]]])


def answered_among(labels: Labels, what: SheetKind, cells: list[Cell]) -> set[Cell]:
    """Those of some cells that have an answer."""
    if not cells:
        return set()
    rows, keys = np.array(cells).T
    return set(compress(cells, answers_at(labels, what, rows, keys) != OPEN))


def open_in_order(
    labels: Labels, estimates: Estimates, showable: Ints, key: int, count: int
) -> list[Cell]:
    """The first of the `showable` items on which one field can still be asked."""
    if key not in labels.fields.keys:
        return []
    askable = FieldCells(labels, estimates, showable, np.array([key])).askable[:, 0]
    return [(row, key) for row in showable[askable][:count].tolist()]


def likely_mistakes(scope: SheetSlice) -> Ints:
    """Rows of (row, key) for the answers to look at again, the most suspect first."""
    return ranked_cells(scope, suspicions)


def disputed_cells(scope: SheetSlice) -> Ints:
    """Rows of (row, key) for the cells on which people disagree."""
    return ranked_cells(scope, _disputed)


def _disputed(cells: AnyCells) -> Floats:
    return cells.hows == DISPUTED
