"""What people must be told of a merge, since it could not keep everything on show as it was."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import counted, first_few
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import VOCABULARIES, TableName, Vocabulary, sheet_of
from annotator.labels.labels import Labels
from annotator.labels.records import NO, YES, standing
from annotator.labels.tables import NONE, member_name

MOST_LISTED = 20


class MergeReport:
    """Made before the first of some merges, and told of each project that is merged in."""

    def __init__(self, labels: Labels) -> None:
        self._numbered = set(_numbered(labels))
        self._hidden = {(own.key, own.row) for own in _hidden_answers(labels)}

    def note_other(self, labels: Labels, pairs: Mapping[TableName, Ints]) -> None:
        """An answer that was hidden there already has been deleted by someone who could see it."""
        for own in _hidden_answers(labels):
            self._hidden.add((own.key, int(pairs[sheet_of(own.what).row_table][own.row])))

    def warnings(self, merged: Labels) -> list[str]:
        found = [
            f"Two different things had the same name. Both are kept, and one is now “{name}”."
            for name in _numbered(merged)
            if name not in self._numbered
        ]
        hidden = (own for own in _hidden_answers(merged) if (own.key, own.row) not in self._hidden)
        if texts := sorted({_text(merged, own) for own in hidden}):
            found.append(
                f"{counted(len(texts), 'answer')} kept but not shown, being on something deleted: "
                f"{first_few(texts, MOST_LISTED)}."
            )
        return found


class _Answer(NamedTuple):
    what: Vocabulary
    key: int
    row: int
    column: int
    value: int
    author: str


def _numbered(labels: Labels) -> list[str]:
    return [name for vocabulary in VOCABULARIES for name in labels.terms(vocabulary).numbered]


def _hidden_answers(labels: Labels) -> Iterator[_Answer]:
    """The answers that nobody has replaced, but whose row or term is deleted."""
    for what in VOCABULARIES:
        removed = labels.table(sheet_of(what).row_table).removed
        for records in labels.sheet(what).families.values():
            columns = np.array([record.column for record in records], np.int64)
            deleted = labels.terms(what).surviving(columns) == NONE
            if not deleted.any() and not removed.any():
                continue
            said = standing(records)
            said = said.only((said.values >= NO) & (deleted[said.records] | removed[said.rows]))
            for row, value, place in np.transpose(said).tolist():
                record = records[place]
                yield _Answer(what, record.key, row, record.column, value, record.author)


def _text(labels: Labels, answer: _Answer) -> str:
    """Such as `a (colour=navy, by ann)`."""
    name = labels.terms(answer.what).name[answer.column]
    name = member_name(CATEGORY_NAME, name) if answer.what == "categories" else name
    row = labels.row_names(sheet_of(answer.what))[answer.row]
    return f"{row} ({'' if answer.value == YES else 'not '}{name}, by {answer.author})"
