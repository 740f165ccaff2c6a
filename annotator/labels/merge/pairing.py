"""Which rows of another project are which of ours: by key, and else by id or name."""

from collections.abc import Hashable, Mapping

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.kinds import TABLES, VOCABULARIES, SheetKind, TableName
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE, folded


def pair_rows(ours: Labels, theirs: Labels) -> dict[TableName, Ints]:
    """By table, for each of their rows, our matching row or NONE."""
    pairs: dict[TableName, Ints] = {}
    for table in TABLES:
        by_key = dict(
            zip(ours.table(table).key.tolist(), range(len(ours.table(table))), strict=True)
        )
        pairs[table] = np.array(
            [by_key.get(key, NONE) for key in theirs.table(table).key.tolist()], np.int64
        )
    for what in SheetKind:
        # Terms that an earlier merge paired by name share records, whatever they are called now.
        holders = {
            r.key: c for c in range(len(ours.terms(what))) for r in ours.sheets[what].records(c)
        }
        for column in np.flatnonzero(pairs[what] == NONE).tolist():
            shared = (
                holders[r.key] for r in theirs.sheets[what].records(column) if r.key in holders
            )
            if (row := next(shared, NONE)) not in pairs[what]:
                pairs[what][column] = row
    for vocabulary in VOCABULARIES:
        names = (
            {row: folded(t.name[row]) for row in t.live()}
            for t in (ours.terms(vocabulary), theirs.terms(vocabulary))
        )
        _pair_by(pairs[vocabulary], *names)
    _pair_by(
        pairs["images"],
        *({row: p.images.name[row] for row in p.images.live()} for p in (ours, theirs)),
    )
    _pair_items(pairs, ours, theirs)
    return pairs


def _pair_by(pairs: Ints, ours: Mapping[int, Hashable], theirs: Mapping[int, Hashable]) -> None:
    taken = set(pairs.tolist())
    free = {name: row for row, name in ours.items() if row not in taken}
    for row, name in theirs.items():
        if pairs[row] == NONE:
            pairs[row] = free.pop(name, NONE)


def _pair_items(pairs: dict[TableName, Ints], ours: Labels, theirs: Labels) -> None:
    """Pair the remaining items by id, and their images along with them.

    The same id on pictures of different names is another item, as ids like `1` are common.
    """
    items = pairs["items"]
    images = pairs["images"]
    loose = np.flatnonzero(items == NONE)
    _pair_by(items, *({row: p.items.id[row] for row in p.items.live()} for p in (ours, theirs)))
    loose = loose[items[loose] != NONE]
    names = zip(theirs.image_names(loose), ours.image_names(items[loose]), strict=True)
    for row, spellings in zip(loose, names, strict=True):
        first, second = (name.replace("\\", "/").rpartition("/")[2] for name in spellings)
        if first and second and first != second:
            items[row] = NONE
        elif first and second and images[theirs.items.image[row]] == NONE:
            images[theirs.items.image[row]] = ours.items.image[items[row]]
