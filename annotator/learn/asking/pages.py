"""Chooses the pages of the sweep view. Uses numpy alone, so the window may import it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Estimates, Likeness
from annotator.labels.kinds import Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.learn.asking.sampling import questions_on

PAGE_SIZE = 40
PageSource: TypeAlias = Literal["questions", "likely", "doubtful", "alike"]


@dataclass(frozen=True)
class SweepPage:
    """A page of rows to answer for one term, with their guesses, the likeliest first."""

    vocabulary: Vocabulary
    term: int
    rows: Ints
    guesses: Ints
    estimates: Floats


@dataclass(frozen=True)
class PageRequest:
    """What the sweep view wants on its next page."""

    vocabulary: Vocabulary
    showable: Ints
    """The rows that may be on the page."""
    term: int = NONE
    """The term to ask about; NONE for the one that most needs work."""
    source: PageSource = "questions"
    like: int = NONE
    rather_not: list[int] = field(default_factory=list)
    """Terms that are chosen only when no other needs work; of those, the first listed."""


def choose_page(labels: Labels, estimates: Estimates, request: PageRequest) -> SweepPage | None:
    """The next page for a request, or None when nothing is left to ask."""
    if request.vocabulary == "categories":
        return _category_page(labels, estimates, request)
    what = request.vocabulary
    terms = labels.terms(request.vocabulary).live()
    columns = terms[(terms == request.term) | (request.term == NONE)]
    cells, questions = questions_on(labels, what, estimates, columns, request.showable, PAGE_SIZE)
    rows = cells.rows
    showable = np.isin(cells.rows, request.showable)
    if not questions.count:
        return None
    needy = cells.columns[questions.neediest(PAGE_SIZE, np.isin(cells.columns, request.rather_not))]
    term = _preferred(needy.tolist(), request)
    place = int(np.flatnonzero(cells.columns == term)[0])
    if request.source == "questions":
        chosen = questions.page(place, PAGE_SIZE)[0]
    else:
        chosen = np.flatnonzero(cells.askable[:, place] & showable)
        chosen = chosen[
            _best(rows[chosen], cells.estimates[chosen, place], estimates.likeness, request)
        ]
    guesses = cells.completed[chosen, place]
    chances = cells.estimates[chosen, place]
    return _ordered(request, term, rows[chosen], guesses, chances)


def _category_page(labels: Labels, estimates: Estimates, request: PageRequest) -> SweepPage | None:
    items = labels.items
    rejections = labels.rejections
    terms = labels.categories.live()
    rows = items.included()[np.isin(items.included(), request.showable)]
    rows = rows[items.category[rows] == NONE]
    suggested = estimates.suggested_categories(rows)
    sureness = np.append(estimates.sureness, 0).take(rows, mode="clip")

    def unasked(term: int) -> Bools:
        return ~np.isin(rows, rejections.item[~rejections.removed & (rejections.category == term)])

    needs = {
        term: int((left & (suggested == term)).sum())
        for term in (terms if request.term == NONE else terms[terms == request.term]).tolist()
        if (left := unasked(term)).any()
    }
    if not needs:
        return None
    ranked = sorted(needs, key=lambda term: -needs[term])
    term = _preferred([term for term in ranked if needs[term]] or ranked, request)
    # Other items fill the page only when none is suggested, as for a new category.
    chosen = np.flatnonzero(unasked(term) & ((suggested == term) | (needs[term] == 0)))
    chances = np.where(suggested == term, sureness, np.nan)
    chosen = chosen[_best(rows[chosen], chances[chosen], estimates.likeness, request)]
    return _ordered(request, term, rows[chosen], suggested[chosen] == term, chances[chosen])


def _preferred(terms: list[int], request: PageRequest) -> int:
    others = [term for term in terms if term not in request.rather_not]
    return others[0] if others else min(terms, key=request.rather_not.index)


def _best(rows: Ints, chances: Floats, likeness: Likeness, request: PageRequest) -> Ints:
    """The places in `rows` that best suit the request.

    Ties are shuffled, so that a page does not come from one folder.
    """
    if request.source == "alike":
        points = likeness.at(np.append(rows, request.like)).vectors.astype(np.float32)
        ranks = np.square(points[:-1] - points[-1]).sum(axis=1)
    else:
        ranks = -chances if request.source == "likely" else np.abs(chances - 0.5)
    return np.lexsort((np.random.default_rng(0).random(len(rows)), ranks))[:PAGE_SIZE]


def _ordered(
    request: PageRequest, term: int, rows: Ints, guesses: Ints, chances: Floats
) -> SweepPage:
    guesses = guesses.astype(np.int8)
    order = np.lexsort((-chances, -guesses))
    return SweepPage(request.vocabulary, term, rows[order], guesses[order], chances[order])
