"""A project's details and hints as plain data, for a learner in another process."""

from dataclasses import dataclass, field

import numpy as np

from annotator.common.arrays import Ints, Texts
from annotator.labels.clues.hints import HINTS, HintSource, Term, hint_sources
from annotator.labels.fields.details import Details, names_authors
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.labels.tables import NONE, folded

MOST_DETAILS = 24
"""How many are learnt from."""


def used_details(labels: Labels, settings: Settings) -> Details:
    """Who answered says nothing of an item, and would flatter the held-out scores."""
    ignored = set(map(folded, settings.ignored_details))
    ignored |= set(map(folded, filter(names_authors, labels.details())))
    used = [pair for pair in labels.details().items() if folded(pair[0]) not in ignored]
    return dict(used[:MOST_DETAILS])


def term_names(labels: Labels) -> dict[Term, str]:
    """What a text would call each option, yes/no field and tag."""
    names: dict[Term, str] = {
        (TAGS, row): labels.tags.name[row] for row in labels.tags.live().tolist()
    }
    for own in labels.fields:
        terms = [(own.vocabulary, row) for row in own.terms.tolist()]
        names |= dict(zip(terms, own.options if own.is_choice else [own.name], strict=True))
    return names


def first_items(labels: Labels) -> Ints:
    """For each image the item whose details it shares, or NONE."""
    items = labels.items.live()[::-1]
    first = np.full(len(labels.images) + 1, NONE)
    first[labels.items.image[items]] = items
    return first[:-1]


def _with_hints(extras: Texts) -> Texts:
    return np.array([own if HINTS in own else "" for own in extras], object)


@dataclass(frozen=True)
class ProjectClues:
    """Arrays are by the project's row numbers. Two are equal if their names are."""

    names: dict[Term, str] = field(default_factory=dict)
    sources: list[HintSource] = field(default_factory=list)
    details: Details = field(default_factory=dict, compare=False)
    first_items: Ints = field(default_factory=lambda: np.arange(0), compare=False)
    extras: dict[SheetKind, Texts] = field(default_factory=dict, compare=False)
    """Those `extra` fields that hold hints."""

    @classmethod
    def of(cls, labels: Labels, settings: Settings) -> "ProjectClues":
        details = used_details(labels, settings)
        sources = hint_sources(labels)
        extras = {what: _with_hints(labels.extras(what)) for what in SheetKind if sources}
        if not details:
            return cls(sources=sources, extras=extras)
        return cls(term_names(labels), sources, details, first_items(labels), extras)

    def texts(self, name: str, what: SheetKind, rows: Ints) -> Texts:
        """One detail of some items or images. They are empty if the project lacks it."""
        found = (texts for own, texts in self.details.items() if folded(own) == folded(name))
        if (texts := next(found, None)) is None:
            return np.full(len(rows), "", object)
        return texts[rows] if what.has_items else np.append(texts, "")[self.first_items[rows]]
