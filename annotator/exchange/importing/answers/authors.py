"""Imports a file that says who gave which answers."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from annotator.common.arrays import Ints
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.store.files import relative_to


def by_author(
    draft: Draft, source: Source, columns: list[SourceColumn], rows: Ints
) -> Iterator[tuple[list[SourceColumn], Ints]]:
    """Each author's part of the columns and of the entries' rows. The draft is theirs meanwhile."""
    authors = np.array([entry.author for entry in source.entries], object)
    if not any(authors):
        yield columns, rows
        return
    importer = draft.edit.author
    for author in dict.fromkeys(authors):
        draft.edit.author = author or importer
        others = np.flatnonzero(authors != author)
        yield (
            [column.without(others) for column in columns],
            np.where(authors == author, rows, NONE),
        )
    draft.edit.author = importer


def is_shared(source: Source, rows: Ints) -> bool:
    """Whether several people have answered the same row. `rows` are the entries'."""
    if not any(entry.author for entry in source.entries):
        return False
    pairs = {
        (row, entry.author)
        for row, entry in zip(rows.tolist(), source.entries, strict=True)
        if row != NONE
    }
    return len(pairs) > len({row for row, _ in pairs})


def author_of(labels: Labels, folder: Path, path: Path, name: str) -> str:
    """Whose answers a file holds: its name, or its path if an earlier file has that name too.

    `folder` is the project's. A file that has merely moved is the same file.
    """
    spelt = relative_to(folder, path)
    for earlier in labels.sources.path[labels.sources.live()]:
        if earlier == spelt:
            break
        if PurePosixPath(earlier).name == name and (folder / earlier).exists():
            return spelt if "/" in spelt else f"./{spelt}"
    return name
