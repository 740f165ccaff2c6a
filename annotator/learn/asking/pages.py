"""Chooses the pages of the sweep view. Uses numpy alone, so the window may import it."""

import numpy as np

from annotator.labels.estimates import Estimates
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells
from annotator.learn.asking.choice_pages import choice_page
from annotator.learn.asking.sampling import questions_on
from annotator.learn.asking.sweep_page import PAGE_SIZE, PageRequest, SweepPage


def choose_page(labels: Labels, estimates: Estimates, request: PageRequest) -> SweepPage | None:
    """The next page for a request, or None when nothing is left to ask."""
    what = request.what
    keys = labels.value_keys(what)
    keys = keys[(keys == request.key) | (request.key == NONE)]
    cells, questions = questions_on(
        labels, what, estimates, keys, request.showable, PAGE_SIZE, by_field=True
    )
    if not questions.count:
        return None
    needy = cells.columns[questions.neediest(PAGE_SIZE, np.isin(cells.columns, request.rather_not))]
    key = _preferred(needy.tolist(), request)
    place = int(np.flatnonzero(cells.columns == key)[0])
    candidates = np.flatnonzero(cells.askable[:, place] & np.isin(cells.rows, request.showable))
    if isinstance(cells, FieldCells) and cells.fields[place].is_choice:
        return choice_page(cells, place, candidates, questions, estimates.likeness, request)
    chances = cells.shown_chance[:, place]
    if request.source == "questions":
        chosen = questions.page(place, PAGE_SIZE)[0]
    else:
        own = chances[candidates]
        order = request.ranking(cells.rows[candidates], own, np.abs(own - 0.5), estimates.likeness)
        chosen = candidates[order[:PAGE_SIZE]]
    guesses = cells.completed[:, place].astype(np.int8)
    chosen = chosen[np.lexsort((-chances[chosen], -guesses[chosen]))]
    return SweepPage(what, key, cells.rows[chosen], guesses[chosen], chances[chosen])


def _preferred(keys: list[int], request: PageRequest) -> int:
    others = [key for key in keys if key not in request.rather_not]
    return others[0] if others else min(keys, key=request.rather_not.index)
