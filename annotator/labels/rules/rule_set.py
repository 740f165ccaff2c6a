"""A project's rules, ready for reasoning. What follows from them is computed, never stored."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.records import OPEN, YES
from annotator.labels.rules.tied_attributes import TiedAttributes
from annotator.labels.tables import NONE, Rules, Terms


def groups_of(attributes: Terms) -> dict[str, list[int]]:
    """By its name, the options of each choice. One with a single option left constrains nothing."""
    groups = defaultdict(list)
    for row in attributes.live().tolist():
        groups[attributes.group[row]].append(row)
    return {name: rows for name, rows in groups.items() if name and len(rows) > 1}


@dataclass(frozen=True)
class RuleSet:
    """The rules in force: the tied sets of attributes, and where attributes do not apply."""

    tied_sets: list[TiedAttributes] = field(default_factory=list)
    bars: Bools | None = None
    """Categories, and a last row for none, × attributes: where the attribute does not apply."""

    @classmethod
    def of(cls, attributes: Terms, categories: Terms, rules: Rules) -> "RuleSet":
        rows = rules.in_force(attributes, categories)
        implying = rows[rules.implied[rows] != NONE]
        barring = rows[rules.category[rows] != NONE]
        pairs = np.stack([rules.attribute[implying], rules.implied[implying]], axis=1)
        groups = list(groups_of(attributes).values())
        ties = np.arange(len(attributes))
        for members in groups:
            ties[members] = members[0]
        for related in pairs:
            ties[np.isin(ties, ties[related])] = ties[related[0]]
        by_tie = defaultdict(list)
        for members in groups:
            by_tie[ties[members[0]]].append(members)
        shared = np.flatnonzero(np.bincount(ties) > 1)
        tied_sets = [_tied_set(np.flatnonzero(ties == tie), pairs, by_tie[tie]) for tie in shared]
        if not len(barring):
            return cls(tied_sets)
        bars = np.zeros((len(categories) + 1, len(attributes)), bool)
        bars[rules.category[barring], rules.attribute[barring]] = True
        for tied in tied_sets:
            bars[:, tied.columns] |= bars[:, tied.columns] @ tied.implies.T > 0
        return cls(tied_sets, bars)

    def barred(self, categories: Ints, columns: Ints) -> Bools:
        """For categories × attributes, whether the attribute does not apply to the category."""
        if self.bars is None:
            return np.zeros((len(categories), len(columns)), bool, order="F")
        return self.bars[np.ix_(categories, columns)]

    def tied_to(self, columns: Ints) -> list[TiedAttributes]:
        """The tied sets that hold any of some attributes."""
        places = {self._places.get(column) for column in columns.tolist()}
        return [self.tied_sets[place] for place in sorted(own for own in places if own is not None)]

    @cached_property
    def _places(self) -> dict[int, int]:
        sets = enumerate(self.tied_sets)
        return {column: place for place, tied in sets for column in tied.columns.tolist()}

    def ties(self, count: int) -> Ints:
        """For each attribute, a number that it shares with the others in its tied set."""
        ties = np.arange(count)
        for tied in self.tied_sets:
            ties[tied.columns] = tied.columns[0]
        return ties

    def refuse_contradictions(self, attributes: Terms, categories: Terms) -> None:
        for tied in self.tied_sets:
            names = attributes.name[tied.columns]
            size = len(tied.columns)
            each = np.where(np.eye(size, dtype=bool), YES, OPEN)
            barred = np.zeros(each.shape, bool)
            never = np.flatnonzero(~tied.complete(each, np.zeros(each.shape), barred)[1])
            for place, members in product(never, tied.groups):
                rivals = names[members[(members == place) | (tied.implies[place, members] > 0)]]
                if len(rivals) > 1:
                    raise AnnotatorError(
                        f"“{names[place]}” could never be yes: “{rivals[0]}” and “{rivals[1]}” "
                        "would both be yes, but only one option of "
                        f"“{attributes.group[tied.columns[members[0]]]}” can be."
                    )
            if len(never):
                groups = [attributes.group[tied.columns[members[0]]] for members in tied.groups]
                raise AnnotatorError(
                    f"“{names[never[0]]}” could never be yes: with it, no choice from each of the "
                    f"fields {first_few(groups)} would obey the implications."
                )
            kinds = categories.live()
            barred = self.barred(kinds, tied.columns)
            obeys = tied.complete(np.full(barred.shape, OPEN), np.zeros(barred.shape), barred)[1]
            for kind in kinds[~obeys][:1]:
                raise AnnotatorError(
                    f"No item of the category “{categories.name[kind]}” could obey the rules on "
                    f"{first_few(names.tolist())}: every choice that is left to it breaks one."
                )


def _tied_set(columns: Ints, pairs: Ints, groups: list[list[int]]) -> TiedAttributes:
    implies = np.zeros((len(columns), len(columns)), bool)
    implies[*np.searchsorted(columns, pairs[np.isin(pairs[:, 0], columns)]).T] = True
    for through in np.flatnonzero(implies.any(axis=0) & implies.any(axis=1)):
        implies[implies[:, through]] |= implies[through]
    np.fill_diagonal(implies, False)
    members = [np.searchsorted(columns, group) for group in groups]
    return TiedAttributes(columns, implies.astype(np.float32), members)
