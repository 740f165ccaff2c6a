"""What the words that are typed into the filter find."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Texts
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.rules.tag_tree import tag_meant
from annotator.labels.tables import folded
from annotator.labels.views.cells import Cells
from annotator.labels.views.field_cells import FieldCells

_WORD = re.compile(r'["“„][^"“”]*["“”]?|\S+')
_QUOTES = '"“”„'


class Passing(NamedTuple):
    items: Bools
    images: Bools
    """Those that pass even without an item."""


@dataclass
class WordSearch:
    labels: Labels
    estimates: Mapping[SheetKind, Estimates]

    def find(self, text: str) -> Iterator[Passing]:
        """One result for each name, word or quotation. All of them must hold."""
        words = _WORD.findall(re.sub(r" ?= ?", "=", folded(text)))
        while words:
            # The longest run of words that names a value counts as one, as “navy blue” does.
            for length in range(len(words), 0, -1):
                if found := self._by_value(" ".join(words[:length])):
                    break
            yield found or self._by_text(words[0].strip(_QUOTES))
            del words[:length]

    def _by_value(self, name: str) -> Passing | None:
        """None if no option, yes/no field or tag is called so."""
        labels = self.labels
        values = [(own, value) for own in labels.fields if (value := _named(own, name)) is not None]
        tag = labels.tags.find(tag_meant(labels.tags, name))
        if not values and tag is None:
            return None
        items = np.zeros(len(labels.items), bool)
        for field, value in values:
            items |= self._having(field, value)
        images = np.zeros(len(labels.images), bool)
        if tag is not None:
            learnt = self.estimates.get(TAGS, Estimates()).without_blind_guesses()
            cells = Cells(labels, TAGS, learnt, np.arange(len(images)), np.array([tag]))
            images = cells.completed[:, 0] == YES
        return self._found(items, images)

    def _having(self, field: Field, value: int) -> Bools:
        """A choice's guess counts as the grid shows it, and any other once it is learnt."""
        estimates = self.estimates[ATTRIBUTES]
        if field.is_category or not field.is_choice:
            estimates = estimates.without_blind_guesses()
        every = np.arange(len(self.labels.items))
        cells = FieldCells(self.labels, estimates, every, np.array([field.key]))
        return cells.on_show[:, 0] == value

    def _by_text(self, part: str) -> Passing:
        labels = self.labels
        anywhere = re.compile(re.escape(part))
        items = _matching(labels.items.id, anywhere) | _matching(labels.items.note, anywhere)
        # So that “men” does not find “women”.
        at_start = re.compile(f"(?<![a-z]){re.escape(part)}")
        for texts in labels.details().values():
            items |= _matching(texts, at_start)
        return self._found(items, _matching(labels.images.name, anywhere))

    def _found(self, items: Bools, images: Bools) -> Passing:
        return Passing(items | np.append(images, False)[self.labels.items.image], images)


def _named(field: Field, name: str) -> int | None:
    """The value that `black`, `colour=black`, `striped` or `striped=no` stands for."""
    own = folded(field.name)
    if name == own and not field.is_choice:
        return YES
    option = re.sub(f"^{re.escape(own)}(=|: ?)", "", name)
    if field.is_choice:
        return field.find(option)
    return field.options.index(option) if option != name and option in field.options else None


def _matching(texts: Texts, pattern: re.Pattern[str]) -> Bools:
    return np.fromiter((bool(pattern.search(own.casefold())) for own in texts), bool, len(texts))
