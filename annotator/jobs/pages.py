"""Chooses the pages of the sweep view. Uses numpy alone, so the window may import it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from annotator.jobs.asking import questions_on
from annotator.labels.answers import WHATS
from annotator.labels.arrays import Bools, Floats, Ints
from annotator.labels.edit import Vocabulary
from annotator.labels.estimates import Estimates, Likeness
from annotator.labels.labels import Labels
from annotator.labels.records import What
from annotator.labels.tables import NONE

SIZE = 40
Source: TypeAlias = Literal["questions", "likely", "doubtful", "alike"]


@dataclass(frozen=True)
class Page:
    """The likeliest first."""

    vocabulary: Vocabulary
    term: int
    rows: Ints
    guesses: Ints
    estimates: Floats


@dataclass(frozen=True)
class Wish:
    vocabulary: Vocabulary
    showable: Ints
    """The rows that may be on the page."""
    term: int = NONE
    """NONE for the one that most needs work."""
    source: Source = "questions"
    like: int = NONE
    rather_not: list[int] = field(default_factory=list)
    """Terms that are chosen only when no other needs work; of those, the first listed."""


def sheet_of(vocabulary: Vocabulary) -> What:
    """The sheet whose rows, and whose estimates, a vocabulary goes with."""
    return WHATS[vocabulary == "tags"]


def choose_page(labels: Labels, estimates: Estimates, wish: Wish) -> Page | None:
    """None when nothing is left to ask."""
    if wish.vocabulary == "categories":
        return _category_page(labels, estimates, wish)
    what = wish.vocabulary
    terms = labels.terms(wish.vocabulary).live()
    columns = terms[(terms == wish.term) | (wish.term == NONE)]
    cells, questions = questions_on(labels, what, estimates, columns, wish.showable, SIZE)
    rows = cells.rows
    showable = np.isin(cells.rows, wish.showable)
    if not questions.count:
        return None
    needy = cells.columns[questions.neediest(SIZE, np.isin(cells.columns, wish.rather_not))]
    term = _preferred(needy.tolist(), wish)
    place = int(np.flatnonzero(cells.columns == term)[0])
    if wish.source == "questions":
        chosen = questions.page(place, SIZE)[0]
    else:
        chosen = np.flatnonzero(cells.askable[:, place] & showable)
        chosen = chosen[
            _best(rows[chosen], cells.estimates[chosen, place], estimates.likeness, wish)
        ]
    guesses = cells.completed[chosen, place]
    chances = cells.estimates[chosen, place]
    return _ordered(wish, term, rows[chosen], guesses, chances)


def _category_page(labels: Labels, estimates: Estimates, wish: Wish) -> Page | None:
    items = labels.items
    rejections = labels.rejections
    terms = labels.categories.live()
    rows = items.included()[np.isin(items.included(), wish.showable)]
    rows = rows[items.category[rows] == NONE]
    suggested = estimates.suggested_categories(rows)
    sureness = np.append(estimates.sureness, 0).take(rows, mode="clip")

    def unasked(term: int) -> Bools:
        return ~np.isin(rows, rejections.item[~rejections.removed & (rejections.category == term)])

    needs = {
        term: int((left & (suggested == term)).sum())
        for term in (terms if wish.term == NONE else terms[terms == wish.term]).tolist()
        if (left := unasked(term)).any()
    }
    if not needs:
        return None
    ranked = sorted(needs, key=lambda term: -needs[term])
    term = _preferred([term for term in ranked if needs[term]] or ranked, wish)
    # Other items fill the page only when none is suggested, as for a new category.
    chosen = np.flatnonzero(unasked(term) & ((suggested == term) | (needs[term] == 0)))
    chances = np.where(suggested == term, sureness, np.nan)
    chosen = chosen[_best(rows[chosen], chances[chosen], estimates.likeness, wish)]
    return _ordered(wish, term, rows[chosen], suggested[chosen] == term, chances[chosen])


def _preferred(terms: list[int], wish: Wish) -> int:
    others = [term for term in terms if term not in wish.rather_not]
    return others[0] if others else min(terms, key=wish.rather_not.index)


def _best(rows: Ints, chances: Floats, likeness: Likeness, wish: Wish) -> Ints:
    """Places in `rows`. Ties are shuffled, so that a page does not come from one folder."""
    if wish.source == "alike":
        points = likeness.at(np.append(rows, wish.like)).vectors.astype(np.float32)
        ranks = np.square(points[:-1] - points[-1]).sum(axis=1)
    else:
        ranks = -chances if wish.source == "likely" else np.abs(chances - 0.5)
    return np.lexsort((np.random.default_rng(0).random(len(rows)), ranks))[:SIZE]


def _ordered(wish: Wish, term: int, rows: Ints, guesses: Ints, chances: Floats) -> Page:
    guesses = guesses.astype(np.int8)
    order = np.lexsort((-chances, -guesses))
    return Page(wish.vocabulary, term, rows[order], guesses[order], chances[order])
