"""Imports a file that says who gave which answers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Ints
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.records import How, Record
from annotator.labels.tables import NONE

OVERLAP = "Several people answered the same items. Where they disagree, the cell stays open."


def by_author(
    draft: Draft, source: Source, what: SheetKind, columns: list[SourceColumn], rows: Ints
) -> Iterator[tuple[list[SourceColumn], Ints]]:
    """Each author's part of the columns and of the entries' rows. The draft is theirs meanwhile.

    Where people have answered the same rows, their answers stand side by side, as after a merge.
    """
    authors = np.array([entry.author for entry in source.entries], object)
    if not any(authors):
        yield columns, rows
        return
    edit = draft.edit
    importer = edit.author
    first_record = len(edit.records)
    shares = []
    for author in dict.fromkeys(authors):
        edit.author = author or importer
        others = np.flatnonzero(authors != author)
        yield (
            [column.without(others) for column in columns],
            np.where(authors == author, rows, NONE),
        )
        shares.append(np.setdiff1d(rows[authors == author], NONE))
    edit.author = importer
    if len(every := np.concatenate(shares)) > len(np.unique(every)):
        if OVERLAP not in source.warnings:
            source.warnings.append(OVERLAP)
        edit.records[first_record:] = [
            _beside_others(draft, r) for r in edit.records[first_record:]
        ]


def _beside_others(draft: Draft, record: Record) -> Record:
    """The record, replacing only what its own author's files said."""
    earlier = draft.labels.sheets[record.what].records(record.column)
    keys = [old.key for old in earlier if (old.author, old.how) == (record.author, How.IMPORTED)]
    return replace(record, replaces=np.array(keys, np.int64))
