"""Items × fields as people see them, with one value in each cell."""

from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import NOT_APPLICABLE, Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.labels.views.choice_cells import ChoiceCells
from annotator.labels.views.conditions import Applicability


class _Guess(NamedTuple):
    """What is made of a field that others depend on. Arrays are by item."""

    completed: Ints
    confidence: Floats
    chances: Floats


class Controllers:
    """The fields that others depend on, for some items. Each is worked out once."""

    def __init__(self, labels: Labels, estimates: Estimates, rows: Ints) -> None:
        self.applicability = Applicability(labels, rows)
        self._fields = labels.fields
        self._cells = partial(FieldCells, labels, estimates, rows)
        self._guesses: dict[int, _Guess] = {}

    def guess(self, key: int) -> _Guess:
        for field in self._fields.after_controllers(self._fields[key], self._guesses):
            cells = self._cells(np.array([field.key]), self)
            parts = cells.completed[:, 0], cells.confidence[:, 0], cells.chances(0)
            self._guesses[field.key] = _Guess(*parts)
        return self._guesses[key]


class _Conditional:
    """A field whose conditions may rest on other fields' estimates. Arrays are by item."""

    def __init__(
        self, field: Field, own: Cells | ChoiceCells, controllers: Controllers, estimates: Estimates
    ) -> None:
        self.answers = own.answers.ravel()
        self.hows = own.hows.ravel()
        self.broken = own.broken.ravel()
        self.margin = own.margin.ravel()
        self.surprise = own.surprise.ravel()
        self.shown_chance = own.shown_chance.ravel()
        unanswered = self.answers == OPEN
        out = unanswered & controllers.applicability.ruled_out(field)
        self.known = np.where(out, NOT_APPLICABLE, own.known.ravel())

        relevance = np.ones(len(out), np.float32)
        may_not_apply = np.zeros(len(out), bool)
        for key, allowed in field.conditions:
            guess, confidence, chances = controllers.guess(key)
            out |= (self.known == OPEN) & (guess != OPEN) & ~np.isin(guess, allowed)
            may_not_apply |= (self.known == OPEN) & (guess == OPEN)
            chance = np.nan_to_num(chances[:, allowed].sum(axis=1), nan=1)
            relevance *= np.where(guess == NOT_APPLICABLE, 1 - confidence, chance)
        self.completed = np.where(out, NOT_APPLICABLE, own.completed.ravel())
        if estimates.hides_blind_guesses and not estimates.shows_unlearnt:
            self.completed[may_not_apply & ~out] = OPEN
        guessed = np.where(out, 1 - relevance, relevance * own.confidence.ravel())
        self.confidence = np.where(self.known == OPEN, guessed, np.float32(1))


def _joined(name: str) -> cached_property[Array]:
    """An array of `FieldCells` that is put together, on first use, from its parts' of this name."""
    return cached_property(lambda cells: cells._join(name))


class FieldCells:
    """It has the arrays of `Cells`, and its `columns` are the fields' keys.

    A value is a place among the field's options, OPEN or NOT_APPLICABLE.
    """

    answers = _joined("answers")
    hows = _joined("hows")
    known = _joined("known")
    """Answers and what follows from them; OPEN for the rest."""
    completed = _joined("completed")
    """What is known, or else the best guess; OPEN only where there is no estimate."""
    confidence = _joined("confidence")
    """The chance that a completed value is right; NaN where there is no estimate."""
    shown_chance = _joined("shown_chance")
    """The chance of yes for a yes/no field, and of the guessed option for a choice."""
    broken = _joined("broken")
    """Where an answer breaks a rule, or two options are yes."""
    margin = _joined("margin")
    """By how much the likeliest value leads the next."""
    surprise = _joined("surprise")
    """For an answer, how many times as likely its held-out estimates make another value."""

    def __init__(
        self,
        labels: Labels,
        estimates: Estimates,
        rows: Ints,
        keys: Ints,
        controllers: Controllers | None = None,
    ) -> None:
        """`controllers` can be shared by cells of the same rows and estimates."""
        self.rows = rows
        self.columns = keys
        self.fields = [labels.fields[key] for key in keys.tolist()]
        self._labels = labels
        self._estimates = estimates
        controllers = controllers or Controllers(labels, estimates, rows)
        self._applicability = controllers.applicability
        self._choices = {
            place: ChoiceCells(labels, estimates, rows, field, self._applicability)
            for place, field in enumerate(self.fields)
            if field.is_choice
        }
        self._parts: list[tuple[list[int], Cells | ChoiceCells | _Conditional]] = []
        plain = []
        for place, field in enumerate(self.fields):
            if field.conditions:
                own = self.choice(place) if field.is_choice else self._attributes(field.terms)
                self._parts.append(([place], _Conditional(field, own, controllers, estimates)))
            elif field.is_choice:
                self._parts.append(([place], self.choice(place)))
            else:
                plain.append(place)
        if plain or not self._parts:
            self._parts.append((plain, self._attributes(keys[plain])))

    def _attributes(self, terms: Ints) -> Cells:
        return Cells(
            self._labels, ATTRIBUTES, self._estimates, self.rows, terms, self._applicability
        )

    def choice(self, place: int) -> ChoiceCells:
        """One choice field in detail, whatever its conditions say."""
        return self._choices[place]

    def yes_no(self) -> tuple[list[int], Cells]:
        """The places of the yes/no fields, and their cells whatever other fields' guesses say."""
        places = [place for place, field in enumerate(self.fields) if not field.is_choice]
        for own, part in self._parts:
            if own == places and isinstance(part, Cells):
                return places, part
        return places, self._attributes(self.columns[places])

    def held_out(self, place: int) -> Ints:
        """One field's guesses, made without seeing the answers; OPEN where there is none."""
        if self.fields[place].is_choice:
            return self.choice(place).held_out
        chances = self.shown_chance[:, place]
        threshold = self._estimates.thresholds(self._labels.attributes, self.columns[[place]])
        return np.where(np.isnan(chances), OPEN, chances >= threshold)

    def sort_keys(self, place: int) -> Floats:
        """Highest for the surest yes, or the surest of the first option. NaN without a value."""
        if not self.fields[place].is_choice:
            return self.chances(place)[:, YES]
        values = self.completed[:, place]
        return np.where(values >= 0, self.confidence[:, place] / 2 - values, np.nan)

    def chances(self, place: int) -> Floats:
        """Items × one field's options, summing to one; NaN without an estimate."""
        field = self.fields[place]
        if field.is_choice:
            return self.choice(place).chances
        yes = self._attributes(field.terms).beliefs
        return np.hstack([1 - yes, yes])

    @property
    def doubt(self) -> Floats:
        return 1 - self.confidence

    @cached_property
    def free(self) -> Bools:
        """Where only an estimate can speak."""
        return self.known == OPEN

    @property
    def ruled(self) -> Bools:
        return (self.answers == OPEN) & ~self.free

    @cached_property
    def on_show(self) -> Ints:
        """`completed`, without the guesses that have no chance to show for themselves."""
        return np.where(self.free & np.isnan(self.shown_chance), OPEN, self.completed)

    @cached_property
    def askable(self) -> Bools:
        return self.free & (self.hows >= 0) & (self.completed != NOT_APPLICABLE)

    def _join(self, name: str) -> Array:
        blocks = [
            getattr(part, name).reshape(len(self.rows), len(own)) for own, part in self._parts
        ]
        if len(blocks) == 1:
            return blocks[0]
        joined = np.empty((len(self.rows), len(self.fields)), np.result_type(*blocks), order="F")
        for (places, _), values in zip(self._parts, blocks, strict=True):
            joined[:, places] = values
        return joined


AnyCells: TypeAlias = Cells | FieldCells


def value_cells(
    labels: Labels,
    what: SheetKind,
    estimates: Estimates,
    rows: Ints,
    keys: Ints,
    controllers: Controllers | None = None,
) -> AnyCells:
    """What is asked and counted, one value at a time: items × fields, or images × tags."""
    if what.has_items:
        return FieldCells(labels, estimates, rows, keys, controllers)
    return Cells(labels, what, estimates, rows, keys)


def answers_at(labels: Labels, what: SheetKind, rows: Ints, keys: Ints) -> Ints:
    """The answers in some cells, each given by a row and the key of a field or tag."""
    answers = np.full(len(rows), OPEN)
    for key in np.unique(keys):
        own = keys == key
        cells = value_cells(labels, what, Estimates(), rows[own], np.array([key]))
        answers[own] = cells.answers[:, 0]
    return answers
