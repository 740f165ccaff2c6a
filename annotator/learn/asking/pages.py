"""Chooses the pages of the sweep view. Uses numpy alone, so the window may import it."""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells
from annotator.learn.asking.clusters import similar_blocks
from annotator.learn.asking.sampling import questions_on
from annotator.learn.asking.sweep_page import PAGE_SIZE, PageRequest, SweepPage

LINE = 10
LINES = 5
"""A choice's page is made of whole lines, each of one option, so that a wrong guess stands out."""
CANDIDATES_FOR_LINES = 10 * LINE * LINES


def choose_page(labels: Labels, estimates: Estimates, request: PageRequest) -> SweepPage | None:
    """The next page for a request, or None when nothing is left to ask."""
    what = request.what
    keys = labels.value_keys(what)
    if wanted := (request.keys if request.key == NONE else [request.key]):
        keys = keys[np.isin(keys, wanted)]
    cells, questions = questions_on(labels, what, estimates, keys, request.showable, PAGE_SIZE)
    if not questions.count:
        return None
    best = cells.columns[
        questions.best_columns(PAGE_SIZE, np.isin(cells.columns, request.rather_not))
    ]
    key = _preferred(best.tolist(), request)
    place = int(np.flatnonzero(cells.columns == key)[0])
    candidates = np.flatnonzero(cells.askable[:, place] & np.isin(cells.rows, request.showable))
    choice = None
    if isinstance(cells, FieldCells) and cells.fields[place].is_choice:
        choice = cells.choice(place)
    any_option = choice is not None and request.option == OPEN
    by_worth = request.source == "questions" and request.option == OPEN
    if choice and by_worth:
        blocks = similar_blocks(choice, candidates, estimates.likeness.at(cells.rows))
        if blocks:
            rows = cells.rows[np.concatenate(blocks)]
            unguessed = np.full(len(rows), OPEN, np.int16), np.full(len(rows), np.nan)
            return SweepPage(what, key, rows, *unguessed, tuple(map(len, blocks)), alike=True)

    guesses = (
        np.where(choice.has_guess, choice.completed, OPEN) if choice else cells.completed[:, place]
    )
    chances = choice.confidence if choice else cells.shown_chance[:, place]
    in_lines = any_option and request.source != "alike"
    count = CANDIDATES_FOR_LINES if in_lines else PAGE_SIZE
    if by_worth:
        chosen, worth = questions.page(place, count)
    else:
        sought = choice.chances[:, request.option] if choice and not any_option else chances
        margins = choice.margin if choice and any_option else np.abs(sought - 0.5)
        order = request.ranking(
            cells.rows[candidates], sought[candidates], margins[candidates], estimates.likeness
        )
        chosen = candidates[order[:count]]
        worth = 1 / (LINE + np.arange(len(chosen)))
    if in_lines:
        chosen = _best_lines(chosen, worth, guesses)

    # Options come in their own order, but yes comes before no.
    chosen = chosen[np.lexsort((-chances[chosen], guesses[chosen] * (1 if choice else -1)))]
    sizes = np.unique(guesses[chosen], return_counts=True)[1].tolist() if choice else ()
    return SweepPage(what, key, cells.rows[chosen], guesses[chosen], chances[chosen], tuple(sizes))


def _best_lines(ranked: Ints, worth: Floats, guesses: Ints) -> Ints:
    """The rows of the lines that are worth most. `ranked` rows come best first."""
    lines = []
    for guess in np.unique(guesses[ranked]):
        own = np.flatnonzero(guesses[ranked] == guess)
        lines += np.split(own, np.arange(LINE, len(own), LINE))
    lines.sort(key=lambda line: -worth[line].sum())
    return ranked[np.concatenate(lines[:LINES])]


def _preferred(keys: list[int], request: PageRequest) -> int:
    others = [key for key in keys if key not in request.rather_not]
    return others[0] if others else min(keys, key=request.rather_not.index)
