"""Attributes that implications and choices tie together, and reasoning about them.

Every array here is items × the tied set's attributes. `barred` marks the cells of attributes that
do not apply to the item's category.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import NO, OPEN, YES


@dataclass(frozen=True)
class TiedAttributes:
    """A tied set: attributes that implications and choices connect to each other."""

    columns: Ints
    implies: Floats
    """1 where the row's attribute implies the column's, directly or through others."""
    groups: list[Ints]
    """For each choice, the places of its options."""

    @cached_property
    def has_implications(self) -> bool:
        return bool(self.implies.any())

    def demands(self, values: Ints, barred: Bools) -> tuple[Bools, Bools]:
        """Where an item's other cells demand a yes, and where a no."""
        yes = values == YES
        no = values == NO
        required = np.zeros_like(yes)
        excluded = barred.copy(order="K")
        for members in self.groups:
            # A group is off for an item that none of its members applies to.
            applies = ~barred[:, members].all(axis=1, keepdims=True)
            required[:, members] = applies & ~_in_another_column(~no[:, members])
            excluded[:, members] |= _in_another_column(yes[:, members])
        if self.has_implications:
            required |= yes @ self.implies > 0
            excluded |= no @ self.implies.T > 0
        return required, excluded

    def follow(self, values: Ints, barred: Bools) -> tuple[Ints, Bools]:
        """The values with all that follows from them, and the cells where demands clash."""
        # Sums over a few attributes are far quicker when each one's cells lie together.
        barred = np.asfortranarray(barred)
        values = np.array(values, np.int8, order="F")
        values[barred & (values == OPEN)] = NO
        while True:
            yes, no = self.demands(values, barred)
            new = (values == OPEN) & (yes != no)
            if not new.any():
                return values, (yes | (values == YES)) & (no | (values == NO))
            np.copyto(values, yes, where=new)

    def broken(self, answers: Ints, barred: Bools) -> Bools:
        """The answers whose opposite follows from the item's other answers."""
        broken = np.zeros(answers.shape, bool)
        rows = np.flatnonzero(self.follow(answers, barred)[1].any(axis=1))
        said = answers[rows]
        barred = barred[rows]
        for place in np.flatnonzero((said != OPEN).any(axis=0)):
            without = said.copy()
            without[:, place] = OPEN
            yes, no = self.demands(self.follow(without, barred)[0], barred)
            broken[rows, place] = ((said == YES) & no | (said == NO) & yes)[:, place]
        blameless = rows[~broken[rows].any(axis=1)]
        broken[blameless] = answers[blameless] != OPEN
        return broken

    def complete(self, values: Ints, estimates: Floats, barred: Bools) -> tuple[Ints, Bools]:
        """Yes or no for every open cell, and whether each item then obeys the rules."""
        values, obeys = self._choose(self.follow(values, barred)[0], estimates, barred, 0)
        # An item whose answers break a rule still gets one yes in each group that lacks one.
        for members in self.groups:
            block = np.ix_(np.flatnonzero(~obeys), members)
            free = (values[block] == OPEN) & ~(values[block] == YES).any(axis=1, keepdims=True)
            best = np.where(free, estimates[block], -1).argmax(axis=1, keepdims=True)
            chosen = free & (best == np.arange(len(members)))
            values[block] = np.where(values[block] == OPEN, chosen, values[block])
        likely = (values == OPEN) & (estimates >= 0.5)
        return np.where(values == OPEN, likely | (likely @ self.implies > 0), values), obeys

    def _choose(
        self, values: Ints, estimates: Floats, barred: Bools, group: int
    ) -> tuple[Ints, Bools]:
        """Fill in the groups from `group` on. Returns the values, and which items obey the rules.

        It takes each group's likeliest member, and backtracks for items where that clashes.
        """
        values, clashes = self.follow(values, barred)
        possible = np.asarray(~clashes.any(axis=1))
        if group == len(self.groups):
            return values, possible
        members = self.groups[group]
        obeys = np.zeros(len(values), bool)
        decided = (values[:, members] != OPEN).all(axis=1)
        for rank, tried in enumerate(members[np.argsort(-estimates[:, members], axis=1)].T):
            if (obeys | ~possible).all():
                break
            free = values[np.arange(len(values)), tried] == OPEN
            rows = np.flatnonzero(possible & ~obeys & (free | (decided & (rank == 0))))
            if len(rows):
                trial = values[rows]
                trial[free[rows], tried[rows][free[rows]]] = YES
                trial, fits = self._choose(trial, estimates[rows], barred[rows], group + 1)
                values[rows[fits]] = trial[fits]
                obeys[rows[fits]] = True
        return values, obeys


def _in_another_column(marks: Bools) -> Bools:
    """For each cell, whether another one of its row is marked."""
    return marks.sum(axis=1, keepdims=True, dtype=np.int32) > marks
