"""What to put before a person next: questions, pages to sweep, audits and cells to review."""

import time
from typing import TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED
from annotator.labels.views.cells import Cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.asking.audit import Audit
from annotator.learn.asking.mistakes import ranked_cells, suspicions
from annotator.learn.asking.pages import PAGE_SIZE, PageRequest, SweepPage, choose_page
from annotator.learn.asking.sampling import questions_on

__all__ = [
    "PAGE_SIZE",
    "Audit",
    "Cell",
    "PageRequest",
    "SweepPage",
    "best_questions",
    "choose_page",
    "disputed_cells",
    "draw_audit",
    "likely_mistakes",
]

# A larger matrix is sampled for an audit in two stages, rows first.
MOST_AUDITED_CELLS = 10_000_000

Cell: TypeAlias = tuple[int, int]
"""A row of a sheet, and a term."""


def best_questions(
    labels: Labels, what: SheetKind, estimates: Estimates, showable: Ints, count: int
) -> list[Cell]:
    """The cells most worth answering among the `showable` rows, the best first."""
    terms = labels.terms(what).live()
    cells, questions = questions_on(labels, what, estimates, terms, showable, count)
    rows, columns = questions.ranked(count)
    return list(zip(cells.rows[rows].tolist(), cells.columns[columns].tolist(), strict=True))


def draw_audit(
    labels: Labels, what: SheetKind, estimates: Estimates, rows: Ints, size: int
) -> Audit:
    """A random sample of the open cells of some rows."""
    random = np.random.default_rng()
    columns = labels.terms(what).live()
    share = min(1.0, MOST_AUDITED_CELLS / max(len(rows) * len(columns), 1))
    cells = Cells(labels, what, estimates, rows[random.random(len(rows)) < share], columns)
    return Audit.draw(cells, what, size, time.time(), random, share)


def likely_mistakes(scope: SheetSlice) -> Ints:
    """Rows of (row, term) for the answers to look at again, the most suspect first."""
    return ranked_cells(scope, suspicions)


def disputed_cells(scope: SheetSlice) -> Ints:
    """Rows of (row, term) for the cells on which people disagree."""
    return ranked_cells(scope, _disputed)


def _disputed(cells: Cells) -> Floats:
    return cells.hows == DISPUTED
