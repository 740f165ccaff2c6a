"""How far people agree, on the fields and tags that several of them have answered."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints, Texts
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES, CellRecords, How, Traits, greatest, standing


class Agreement(NamedTuple):
    """The agreement score of one field, tag or person, and the number of cells behind it."""

    name: str
    cells: int
    score: float
    """Krippendorff's alpha; for a person, the share of others' answers that agree."""


class Opinions(NamedTuple):
    """Who gave which value to which row."""

    rows: Ints
    values: Ints
    authors: Texts

    def only(self, chosen: Ints | Bools) -> "Opinions":
        return Opinions(*(part[chosen] for part in self))


def krippendorff(counts: Ints) -> float:
    """Krippendorff's alpha for nominal values, from cells × values of how many said so.

    NaN where everybody always said the same.
    """
    counts = counts[counts.sum(axis=1) > 1].astype(float)
    in_cell = counts.sum(axis=1)
    of_value = counts.sum(axis=0)
    if np.count_nonzero(of_value) < 2:
        return float("nan")
    observed = ((in_cell**2 - np.square(counts).sum(axis=1)) / (in_cell - 1)).sum()
    expected = (in_cell.sum() ** 2 - np.square(of_value).sum()) / (in_cell.sum() - 1)
    return float(1 - observed / expected)


def agreement(labels: Labels, what: SheetKind) -> tuple[list[Agreement], list[Agreement]]:
    """How far people agree, by field or tag and by person.

    Each person's own last answer counts, and no settlement does.
    """
    rows = labels.rows(what)
    by_key = []
    cells = Counter[str]()
    agreeing = Counter[str]()
    compared = Counter[str]()
    for key in labels.value_keys(what).tolist():
        said, cell, counts = _shared_cells(labels, what, key, rows)
        if not len(counts):
            continue
        by_key.append(Agreement(labels.value_name(what, key), len(counts), krippendorff(counts)))
        same = counts[cell, said.values] - 1
        others = counts.sum(axis=1)[cell] - 1
        for author in set(said.authors):
            own = said.authors == author
            cells[author] += int(own.sum())
            agreeing[author] += int(same[own].sum())
            compared[author] += int(others[own].sum())
    return by_key, [
        Agreement(name, cells[name], agreeing[name] / compared[name]) for name in sorted(cells)
    ]


def agreeing_pairs(labels: Labels, what: SheetKind, rows: Ints, key: int) -> tuple[int, int]:
    """How many pairs of answers to one cell agree, and how many pairs there are.

    Their ratio scores one person against another as a model is scored: the share right for a
    choice, and else F1, since only the pairs that start from a yes count.
    """
    counts = _shared_cells(labels, what, key, rows)[2]
    scored = counts if what.has_items and labels.fields[key].is_choice else counts[:, YES:]
    others = counts.sum(axis=1, keepdims=True) - 1
    return int((scored * (scored - 1)).sum()), int((scored * others).sum())


def _shared_cells(
    labels: Labels, what: SheetKind, key: int, rows: Ints
) -> tuple[Opinions, Ints, Ints]:
    """The opinions on cells that have several, each one's cell, and cells × values of counts."""
    said = _opinions(labels, what, key)
    said = said.only(np.bincount(said.rows)[said.rows] > 1)
    if len(said.rows):
        said = said.only(np.isin(said.rows, rows))
    cell = np.unique(said.rows, return_inverse=True)[1]
    counts = np.zeros((cell.max(initial=-1) + 1, said.values.max(initial=0) + 1), np.int32)
    np.add.at(counts, (cell, said.values), 1)
    return said, cell, counts


def _opinions(labels: Labels, what: SheetKind, key: int) -> Opinions:
    field = labels.fields[key] if what.has_items else None
    vocabulary = field.vocabulary if field else what
    records = [own for own in labels.sheet(vocabulary).records(key) if own.how != How.SETTLED]
    traits = Traits.of(records)
    said = CellRecords.of(records)
    # Most fields of a large project have no second opinion, and this is quick to tell.
    speakers = traits.authors[said.records]
    if (speakers == greatest(speakers, said.rows)).all():
        return Opinions(said.rows[:0], said.values[:0], np.empty(0, object))
    # A file's answer that a person saw and corrected is no second opinion.
    stands = np.isin(*(own.rows * len(records) + own.records for own in (said, standing(records))))
    said = said.only(stands | (traits.hows[said.records] != How.IMPORTED))
    if field and field.is_choice:
        said = said.latest(traits.ages, traits.authors, traits.columns)
        said = said.only((said.values == YES) | traits.whole[said.records])
    said = said.latest(traits.ages, traits.authors)
    values = said.values
    if field and field.is_choice:
        terms = labels.terms(vocabulary).surviving(traits.columns[said.records])
        values = np.where(values == YES, field.values_of(terms), OPEN)
    authors = np.array([record.author for record in records], object)
    return Opinions(said.rows, values, authors[said.records]).only(values >= 0)


def agreement_tables(labels: Labels, what: SheetKind) -> list[list[list[str]]]:
    """Agreement by field or tag and by person, as two tables of text with headers.

    There are none if no cell was answered twice.
    """
    by_key, by_person = agreement(labels, what)
    keys = [[a.name, f"{a.cells:,}", "" if np.isnan(a.score) else f"{a.score:.2f}"] for a in by_key]
    people = [[a.name, f"{a.cells:,}", f"{100 * a.score:.1f} %"] for a in by_person]
    tables = [
        [[what.value_noun, "shared cells", "Krippendorff's alpha"], *keys],
        [["person", "shared cells", "agrees with others"], *people],
    ]
    return tables if by_key else []
