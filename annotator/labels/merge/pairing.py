"""Which rows of another project are which of ours: by key, and else by id or name."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES, TABLES, VOCABULARIES, TableName, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE, folded


def pair_rows(ours: Labels, theirs: Labels) -> dict[TableName, Ints]:
    """By table, for each of their rows, our matching row or NONE."""
    pairs: dict[TableName, Ints] = {}
    for table in TABLES:
        by_key = {key: row for row, key in enumerate(ours.table(table).key.tolist())}
        keys = theirs.table(table).key.tolist()
        pairs[table] = np.array([by_key.get(key, NONE) for key in keys], np.int64)
    for vocabulary in VOCABULARIES:
        # Terms that an earlier merge paired by name share records, whatever they are called now.
        holders = _holders(ours, vocabulary)
        for key, column in _holders(theirs, vocabulary).items():
            row = holders.get(key, NONE)
            if pairs[vocabulary][column] == NONE and row not in pairs[vocabulary]:
                pairs[vocabulary][column] = row
    _pair_choices(pairs, ours, theirs)
    for vocabulary in VOCABULARIES:
        own = ours.terms(vocabulary)
        other = theirs.terms(vocabulary)
        # An option of a choice that we lack is none of ours.
        choices = np.where(pairs["choices"] == NONE, len(ours.choices), pairs["choices"])
        choices = np.append(choices, NONE)[other.choice]
        _pair_by(
            pairs[vocabulary],
            {row: (own.choice[row], folded(own.label[row])) for row in own.live()},
            {row: (choices[row], folded(other.label[row])) for row in other.live()},
        )
    _pair_by(
        pairs["images"],
        *({row: p.images.name[row] for row in p.images.live()} for p in (ours, theirs)),
    )
    _pair_items(pairs, ours, theirs)
    return pairs


def _holders(labels: Labels, vocabulary: Vocabulary) -> dict[int, int]:
    """By the key of each record that is on a single term, that term."""
    columns = defaultdict(set)
    for record in labels.sheet(vocabulary).log:
        columns[record.key].add(record.column)
    return {key: own.pop() for key, own in columns.items() if len(own) == 1 and NONE not in own}


def _pair_choices(pairs: dict[TableName, Ints], ours: Labels, theirs: Labels) -> None:
    """A shared option outweighs the keys, which copies of format 3 have each derived alone."""
    options = theirs.attributes
    choices = np.append(ours.attributes.choice, NONE)[pairs[ATTRIBUTES]]
    # The live options come last, and so have the last word.
    order = np.argsort(options.survivor != NONE, kind="stable")
    shared = order[(options.choice[order] != NONE) & (choices[order] != NONE)]
    pairs["choices"][options.choice[shared]] = choices[shared]
    names = (
        {
            row: folded(own.choices.name[row])
            for row in own.attributes.choice[own.attributes.live()]
            if row != NONE
        }
        for own in (ours, theirs)
    )
    _pair_by(pairs["choices"], *names)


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
