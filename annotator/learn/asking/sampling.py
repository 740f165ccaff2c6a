"""Questions for a sheet of any size. Uses numpy alone, so the window may import it."""

import numpy as np

from annotator.common.arrays import Bools, Ints, among
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.batches import unfamiliar_rows
from annotator.labels.views.field_cells import AnyCells, value_cells
from annotator.learn.asking.questions import Questions

MOST_CELLS = 2_000_000


def questions_on(
    labels: Labels,
    what: SheetKind,
    estimates: Estimates,
    keys: Ints,
    showable: Ints | None = None,
    least: int = 1,
) -> tuple[AnyCells, Questions]:
    """The cells of some fields or tags, by their keys, and the questions on them.

    Of a large sheet, only the rows with most answers and a sample of `showable` ones are used.

    The sample changes with every answer, and grows until it holds `least` questions.
    """
    rows = labels.rows(what)
    said = labels.sheets[what].values
    allowed = np.ones(len(rows), bool) if showable is None else among(rows, showable, len(said))
    fields = [labels.fields[key] for key in keys.tolist()] if what.has_items else []
    size = MOST_CELLS // max(sum(len(field.terms) for field in fields), len(keys), 1)
    chosen = np.ones(len(rows), bool)
    if sampled := len(rows) > size:
        counts = np.zeros(len(said), np.int16)
        for field in fields:
            counts += _has_answer(labels, field)
        for tag in () if fields else keys:
            counts += said[:, tag] != OPEN
        counts = counts[rows]
        noise = np.random.default_rng(int(counts.sum())).random(len(rows), np.float32)
        best = np.argpartition(counts + noise, -(size // 2))[-(size // 2) :]
        candidates = allowed & (counts < len(keys))
    while True:
        if sampled:
            share = size / 2 / max(int(candidates.sum()), 1)
            chosen = candidates & (noise < share)
            chosen[best] = True
            chosen[np.flatnonzero(among(rows, estimates.unfamiliar, len(said)))[: size // 8]] = True
            size = 4 * size
            sampled = share < 1
        cells = value_cells(labels, what, estimates, rows[chosen], keys)
        questions = questions_among(labels, what, estimates, cells, allowed[chosen])
        if not sampled or questions.count >= least:
            return cells, questions


def questions_among(
    labels: Labels,
    what: SheetKind,
    estimates: Estimates,
    cells: AnyCells,
    showable: Bools | None = None,
) -> Questions:
    """The questions on some cells, with those on unfamiliar rows first."""
    questions = Questions(cells, estimates.likeness.at(cells.rows), showable, estimates.inherited)
    questions.put_first(unfamiliar_rows(labels, what, estimates, cells.rows))
    return questions


def _has_answer(labels: Labels, field: Field) -> Bools:
    if field.is_category:
        return labels.items.category != NONE
    said = labels.sheets[ATTRIBUTES].values
    if field.is_choice:
        return np.asarray((said[:, field.terms] == YES).any(axis=1))
    return said[:, field.key] != OPEN
