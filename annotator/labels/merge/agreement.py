"""How far people agree, on the cells that several of them have answered."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, YES, CellRecords, How, standing


class Agreement(NamedTuple):
    """The agreement score of one term or one person, and the number of cells behind it."""

    name: str
    cells: int
    score: float
    """Krippendorff's alpha for a term; for a person, the share of others' answers that agree."""


def krippendorff(yeses: Ints, noes: Ints) -> float:
    """Krippendorff's alpha, from each cell's counts of yes and no.

    NaN where everybody always said the same.
    """
    paired = yeses + noes > 1
    yeses = yeses[paired]
    noes = noes[paired]
    if not (yeses.any() and noes.any()):
        return float("nan")
    observed = (yeses * noes / (yeses + noes - 1)).sum()
    return float(1 - observed * (yeses.sum() + noes.sum() - 1) / (yeses.sum() * noes.sum()))


def agreement(labels: Labels, what: SheetKind) -> tuple[list[Agreement], list[Agreement]]:
    """How far people agree, by term and by person.

    Each person's own last answer counts, and no settlement does.
    """
    sheet = labels.sheets[what]
    rows = labels.rows(what)
    terms = labels.terms(what)
    by_term = []
    cells = Counter[str]()
    agreeing = Counter[str]()
    compared = Counter[str]()
    for term in terms.live().tolist():
        records = [record for record in sheet.records(term) if record.how != How.SETTLED]
        # A file's answer that a person saw and corrected is no second opinion.
        kept = standing(records, len(sheet.values))
        said = CellRecords.of(records)
        imported = np.array([record.how == How.IMPORTED for record in records], bool)
        stands = np.isin(*(s.records * len(sheet.values) + s.rows for s in (said, kept)))
        said = said.only(stands | ~imported[said.records]).latest_by_author(records)
        said = said.only((said.values >= NO) & np.isin(said.rows, rows))
        yeses, noes = (
            np.bincount(said.rows[said.values == v], minlength=len(sheet.values)) for v in (YES, NO)
        )
        said = said.only((yeses + noes)[said.rows] > 1)
        if not len(said.rows):
            continue
        by_term.append(
            Agreement(terms.name[term], len(np.unique(said.rows)), krippendorff(yeses, noes))
        )
        authors = np.array([record.author for record in records], object)[said.records]
        same = np.where(said.values == YES, yeses[said.rows], noes[said.rows]) - 1
        for author in set(authors):
            own = authors == author
            cells[author] += int(own.sum())
            agreeing[author] += int(same[own].sum())
            compared[author] += int(((yeses + noes)[said.rows[own]] - 1).sum())
    return by_term, [
        Agreement(name, cells[name], agreeing[name] / compared[name]) for name in sorted(cells)
    ]


def agreement_tables(labels: Labels, what: SheetKind) -> list[list[list[str]]]:
    """Agreement by term and by person, as two tables of text with headers.

    There are none if no cell was answered twice.
    """
    by_term, by_person = agreement(labels, what)
    terms = [
        [a.name, f"{a.cells:,}", "" if np.isnan(a.score) else f"{a.score:.2f}"] for a in by_term
    ]
    people = [[a.name, f"{a.cells:,}", f"{100 * a.score:.1f} %"] for a in by_person]
    tables = [
        [[what.term_noun, "shared cells", "Krippendorff's alpha"], *terms],
        [["person", "shared cells", "agrees with others"], *people],
    ]
    return tables if by_term else []
