"""Makes one record of each chosen option. It was a yes, and a no for each earlier choice."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.labels.records import NO, YES, CellRecords, How, Record, replaced_keys
from annotator.labels.tables import NONE
from annotator.store.edit_log import read_records, write_record
from annotator.store.format_3.choices import ChoiceMigration


def rewrite_option_answers(db: sqlite3.Connection, choices: ChoiceMigration) -> None:
    """Each record then names all that it replaces, in whichever option."""
    query = """SELECT answers.id, edit, term FROM answers JOIN edits ON edits.id = edit
               WHERE what = 'attributes' AND state != 'dropped' ORDER BY answers.id"""
    by_choice = defaultdict(list)
    for number, edit, term in db.execute(query).fetchall():
        if choices.choice[term] != NONE:
            by_choice[choices.choice[term]].append((number, edit))
    for listed in by_choice.values():
        edits = [edit for _, edit in listed]
        records = [read_records(db, "id = ?", number)[0] for number, _ in listed]
        db.executemany("DELETE FROM answers WHERE id = ?", [(number,) for number, _ in listed])
        for edit, record in _rewritten(edits, records, choices):
            write_record(db, edit, record)


def _rewritten(
    edits: list[int], records: list[Record], choices: ChoiceMigration
) -> Iterator[tuple[int, Record]]:
    """The records of one choice, each with its edit."""
    replaced = [set[int]() for _ in records]
    by_term = defaultdict(list)
    together = defaultdict(list)
    for place, record in enumerate(records):
        by_term[record.column].append(place)
        if edits[place] >= choices.joined[record.column]:
            together[record.author, record.time].append(place)

    def note_replaced(earlier: list[int], later: list[int]) -> None:
        keys = replaced_keys([records[place] for place in earlier + later])
        for place, own in zip(later, keys[len(earlier) :], strict=True):
            replaced[place].update(own.tolist())

    for places in by_term.values():
        note_replaced([], places)
    # What was said of an option after a merge is also said of the one that it took in.
    also_on = defaultdict(list)
    taken_in = defaultdict[int, list[int]](list)
    for edit, gone, kept in choices.pointers.merges:
        taken_in[kept] += [gone, *taken_in[gone]]
        later = [place for place in by_term[kept] if edits[place] > edit]
        for term in (gone, *taken_in[gone]):
            note_replaced(by_term[term], later)
            for place in later:
                also_on[place].append(term)

    originals: dict[int, int] = {}
    chosen: dict[int, Ints] = {}
    for places in together.values():
        originals |= _copies([records[place] for place in places], choices.removed)
        for place in places:
            key = records[place].key
            records[place] = replace(records[place], key=originals.get(key, key))
        chosen |= _drop_implied_noes(records, places, replaced)
    merges = {edit for edit, _, _ in choices.pointers.merges}
    for place, record in enumerate(records):
        if edits[place] in merges and (record.values == YES).all():
            # The pointer takes the place of these copies.
            continue
        keys = {originals.get(own, own) for own in replaced[place]} - {record.key}
        record = replace(record, replaces=np.array(sorted(keys), np.int64))
        is_whole = np.isin(record.rows, chosen.get(place, ())) & (record.how == How.IMPORTED)
        for whole in np.unique(is_whole).tolist():
            yield edits[place], replace(_only(record, is_whole == whole), whole=whole)
        for term in also_on[place] if (noes := record.values == NO).any() else ():
            yield edits[place], replace(_only(record, noes), column=term)


def _only(record: Record, kept: Bools) -> Record:
    return replace(record, rows=record.rows[kept], values=record.values[kept])


def _copies(records: list[Record], removed: Bools) -> dict[int, int]:
    """Merging options copied the yeses. By each copy's key, that of its original.

    The records are of one author and one moment.
    """
    found: dict[int, int] = {}
    gone = [place for place, own in enumerate(records) if removed[own.column]]
    for first, second in product(gone, range(len(records))):
        original = records[first]
        copy = records[second]
        is_copy = (second > first or not removed[copy.column]) and (copy.values == YES).all()
        if is_copy and np.isin(copy.rows, original.rows[original.values == YES]).all():
            found.setdefault(copy.key, found.get(original.key, original.key))
    return found


def _drop_implied_noes(
    records: list[Record], places: list[int], replaced: list[set[int]]
) -> dict[int, Ints]:
    """Among the records of one author and one moment, a yes takes over from the noes of its row.

    Returns, by record, the rows in which it has done so alone.
    """
    said = CellRecords.of([records[place] for place in places])
    yeses = said.only(said.values == YES)
    yeses = yeses.only(np.isin(yeses.rows, said.rows[said.values == NO]))
    own_keys = {place: replaced[place].copy() for place in places}
    for place in places if len(yeses.rows) else ():
        record = records[place]
        implied = (record.values == NO) & np.isin(record.rows, yeses.rows)
        records[place] = _only(record, ~implied)
        for heir in np.unique(yeses.records[np.isin(yeses.rows, record.rows[implied])]):
            replaced[places[heir]] |= own_keys[place]
    keys = np.array([records[place].key for place in places])[yeses.records]
    pairs = np.unique([yeses.rows, keys], axis=1)
    alone = yeses.only(np.bincount(pairs[0])[yeses.rows] == 1)
    return {places[own]: alone.rows[alone.records == own] for own in np.unique(alone.records)}
