"""What a model believes. Never mixed with answers."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints, block, padded
from annotator.common.aspects import Focus
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.tables import NONE, Terms

# Keeps an estimate from passing for an answer, even at six digits.
LOWEST_ESTIMATE = 1e-30

HIGHEST_ESTIMATE = 0.999999
EVEN = 0.5
"""The threshold that nobody has set."""


@dataclass(frozen=True)
class Likeness:
    """How the rows of a sheet resemble each other."""

    vectors: Floats = field(default_factory=lambda: np.empty((0, 0), np.float16))
    kinds: Ints = field(default_factory=lambda: np.arange(0))
    """Per row, a number shared by rows of one category or, without one, of one broad cluster."""
    clusters: Ints = field(default_factory=lambda: np.arange(0))
    """Per row, a number shared by rows that look much alike."""

    def at(self, rows: Ints) -> "Likeness":
        """The likeness of just these rows. Unknown rows, NONE among them, form one more kind."""
        known = (rows >= 0) & (rows < len(self.kinds))
        found = Likeness(
            np.zeros((len(rows), self.vectors.shape[1]), self.vectors.dtype),
            np.full(len(rows), NONE),
            np.full(len(rows), NONE),
        )
        for name, values in vars(found).items():
            values[known] = getattr(self, name)[rows[known]]
        return found

    def spread(self, rows: Ints) -> "Likeness":
        """The reverse of `at`: moves each entry to the row number that `rows` gives for it."""
        places = np.full(rows.max(initial=0) + 1, NONE)
        places[rows] = np.arange(len(rows))
        return self.at(places)


class Refit(NamedTuple):
    """New estimates for just the columns that ticks have touched."""

    revision: int
    columns: Ints
    values: Floats
    category_chances: Floats | None = None
    """None if they are as before."""


@dataclass(frozen=True)
class Estimates:
    """A model's estimates for one sheet, by the project's row numbers; NaN where there is none."""

    revision: int = -1
    """The revision of the project that the model saw."""
    values: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """An answered cell holds what the model predicted without seeing that answer, if anything."""
    category_chances: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """Items × categories, in the same way."""
    basis: str = ""
    """What they were learnt from, in words."""
    settled: bool = False
    """False while a complete refit is still to come."""
    warnings: tuple[str, ...] = ()
    likeness: Likeness = field(default_factory=Likeness)
    aspect_weights: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """Terms × aspects; zero where none were learnt. Attributes have a last row for the category."""
    tuned_fields: Ints = field(default_factory=lambda: np.arange(0))
    """The keys of the fields that a tuned encoder helps."""
    inherited: Ints = field(default_factory=lambda: np.arange(0))
    """The terms that a model file has learnt, with CATEGORY_FIELD for the category."""
    learnt: Ints = field(default_factory=lambda: np.arange(0))
    """In the same way, the terms whose estimates beat a blind guess."""
    cuts: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """By term, the estimate from which to say yes for the best F1."""
    featureless: Ints = field(default_factory=lambda: np.arange(0))
    """The rows whose pictures have no features, so that their estimates are blind guesses."""
    hides_blind_guesses: bool = False
    """Whether cells show only the estimates of learnt terms, on rows that have features."""
    shows_unlearnt: bool = False
    """Whether they then show those of the other terms too, as probabilities may."""
    unfamiliar: Ints = field(default_factory=lambda: np.arange(0))
    """The rows that are unlike anything answered, here or for that model."""
    is_rough: bool = False
    """Whether they only stand in until the first complete fit."""
    cache_serial: int = 0
    """The serial of the last `CacheGrew` that the learner had heard."""

    def focus(self, of: Field) -> Focus | None:
        """What a field's model looks at most; None unless it has learnt that."""
        count = len(self.aspect_weights) - 1
        row = count if of.is_category else int(of.terms.min())
        if count < 0 or (row >= count and not of.is_category):
            return None
        return Focus.of(self.aspect_weights[row]) if self.aspect_weights[row].any() else None

    def tag_focus(self, tag: int) -> Focus | None:
        """The same for a tag."""
        weights = self.aspect_weights[tag : tag + 1]
        return Focus.of(weights[0]) if weights.any() else None

    def thresholds(self, table: Terms, terms: Ints) -> Floats:
        """From which estimate each term is a yes: what a person has set, or else its cut."""
        chosen = table.threshold[terms].astype(np.float32)
        cuts = np.append(self.cuts, np.float32(EVEN)).take(terms, mode="clip")
        return np.where(chosen == EVEN, cuts, chosen)

    def without_blind_guesses(self) -> "Estimates":
        return replace(self, hides_blind_guesses=True, shows_unlearnt=False)

    def shown(self, values: Floats, rows: Ints, terms: Ints) -> Floats:
        """Some estimates, rows × terms, with NaN for the blind guesses if those are hidden."""
        if not self.hides_blind_guesses:
            return values
        is_shown = np.isin(terms, self.learnt) | self.shows_unlearnt
        is_founded = is_shown & ~np.isin(rows, self.featureless)[:, None]
        return values if is_founded.all() else np.where(is_founded, values, np.float32(np.nan))

    def unsettled(self) -> "Estimates":
        return replace(self, settled=False)

    def covers(self, news: Refit) -> bool:
        """Whether a refit lies within the rows and columns that these estimates have."""
        rows, columns = self.values.shape
        return len(news.values) <= rows and bool((news.columns < columns).all())

    def updated(self, news: "Estimates | Refit") -> "Estimates":
        """The estimates after a learner's message, which either replaces them or is a refit.

        A refit is written into these values in place, as they may be too large to copy.
        """
        if isinstance(news, Estimates):
            return news
        shape = len(news.values), int(news.columns.max(initial=-1)) + 1
        values = padded(self.values, tuple(map(max, shape, self.values.shape)), np.nan)
        values[: len(news.values), news.columns] = news.values
        chances = self.category_chances if news.category_chances is None else news.category_chances
        return replace(
            self, revision=news.revision, values=values, category_chances=chances, settled=False
        )

    def at(self, rows: Ints, columns: Ints) -> Floats:
        """The values of rows × columns. Those newer than the estimates are NaN."""
        return _block_or_nan(self.values, rows, columns)

    def of_categories(self, items: Ints, categories: Ints) -> Floats:
        """The chances of items × categories. Those newer than the estimates are NaN."""
        chances = _block_or_nan(self.category_chances, items, categories)
        return self.shown(chances, items, np.array([CATEGORY_FIELD]))


def _block_or_nan(values: Floats, rows: Ints, columns: Ints) -> Floats:
    old_rows = rows < values.shape[0]
    old_columns = columns < values.shape[1]
    if old_rows.all() and old_columns.all():
        return block(values, rows, columns)
    found = np.full((len(rows), len(columns)), np.nan, np.float32)
    found[np.ix_(old_rows, old_columns)] = block(values, rows[old_rows], columns[old_columns])
    return found
