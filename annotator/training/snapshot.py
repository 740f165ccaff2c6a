"""One sheet as a learner sees it, and how it gets there a column at a time."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints, padded
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.rules.rule_set import RuleSet
from annotator.labels.settings import Settings
from annotator.labels.splits import learnt_splits
from annotator.labels.views.corrected import corrected_keys


@dataclass(frozen=True)
class Snapshot:
    """What a learner needs of one sheet. Arrays are indexed by the project's row numbers."""

    what: SheetKind
    revision: int
    settings: Settings
    rows: Ints
    columns: Ints
    """The rows and columns that are learnt from."""
    said: Ints
    """The sheet itself, not a copy: whoever keeps it past the next edit must copy it."""
    learnable: Bools | None
    """The rows of the splits that are learnt from; None for all."""
    categories: Ints
    """Each item's category."""
    pins: list[tuple[int, int, str]]
    """Each pin's image, tag and mask."""
    senses: dict[int, tuple[str, str]]
    """By category, its name and the WordNet sense that a person chose, if any."""
    rule_set: RuleSet
    corrected: Ints
    """The fields or tags that were learnt when their estimates were corrected in a file."""

    @classmethod
    def of(cls, labels: Labels, what: SheetKind, revision: int, settings: Settings) -> "Snapshot":
        pins = labels.pins
        terms = labels.categories
        splits = learnt_splits(labels, settings.learn_from)
        return cls(
            what,
            revision,
            settings,
            labels.rows(what),
            # In a fixed order, so that reordering the vocabulary changes no estimate.
            np.sort(labels.terms(what).live()),
            labels.sheets[what].values,
            labels.in_splits(what, splits) if splits else None,
            labels.items.category.copy(),
            [(int(pins.image[row]), int(pins.tag[row]), pins.shape[row]) for row in pins.live()],
            {row: (terms.name[row], terms.sense[row]) for row in np.sort(terms.live()).tolist()},
            labels.rules_of(what),
            corrected_keys(labels, what),
        )

    @cached_property
    def answers(self) -> Ints:
        """The answers to learn from: `said`, but open in the splits that are not learnt from.

        The answers in those splits count for the rules alone.
        """
        if self.learnable is None:
            return self.said
        return np.where(self.learnable[:, None], self.said, np.int8(OPEN))


class SnapshotHeader(NamedTuple):
    """A snapshot without its answers."""

    snapshot: Snapshot
    shape: tuple[int, ...]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "SnapshotHeader":
        return cls(replace(snapshot, said=np.empty((0, 0), np.int8)), snapshot.said.shape)


class AnswerColumn(NamedTuple):
    """One column's answers, which are all that a tick has to send."""

    revision: int
    column: int
    values: Ints

    @property
    def slot(self) -> Hashable:
        return AnswerColumn, self.column

    @classmethod
    def of(cls, said: Ints, columns: Iterable[int], revision: int) -> "list[AnswerColumn]":
        return [cls(revision, column, said[:, column].copy()) for column in columns]


def assembled(old: Snapshot | None, messages: Mapping[Hashable, Any]) -> Snapshot | None:
    """The snapshot brought up to date by messages. It shares `old`'s answers, and changes them."""
    snapshot = old
    columns = [m for m in messages.values() if isinstance(m, AnswerColumn)]
    if header := messages.get(SnapshotHeader):
        said = old.said if old else header.snapshot.said
        snapshot = replace(header.snapshot, said=padded(said, header.shape, OPEN))
    if snapshot and columns:
        for answers in columns:
            snapshot.said[: len(answers.values), answers.column] = answers.values
        snapshot = replace(
            snapshot, revision=max(snapshot.revision, *(m.revision for m in columns))
        )
    return snapshot
