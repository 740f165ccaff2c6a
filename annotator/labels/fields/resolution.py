"""What the records of one field or tag show, once people, files and merged terms have met."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.labels.records import (
    CANNOT_TELL,
    DISPUTED,
    NO,
    OPEN,
    UNSURE,
    YES,
    CellRecords,
    How,
    Record,
    Traits,
    greatest,
    standing,
)
from annotator.labels.tables import NONE


class Shown(NamedTuple):
    """The entries that count, in order of row. Of several for one cell, the last is on show."""

    rows: Ints
    terms: Ints
    values: Ints
    hows: Ints
    records: Ints
    """For each entry, its record's place in the list of records."""
    whole: Bools
    """Whether it answers the whole choice."""

    def only(self, chosen: Ints | Bools) -> "Shown":
        return Shown(*(part[chosen] for part in self))

    def block(self, rows: Ints, terms: Ints) -> tuple[Ints, Ints]:
        """The values and the hows of rows × terms."""
        starts = np.searchsorted(self.rows, rows)
        counts = np.searchsorted(self.rows, rows, side="right") - starts
        down = np.repeat(np.arange(len(rows)), counts)
        own = self.only(np.arange(len(down)) + (starts + counts - np.cumsum(counts))[down])
        places = np.full(max(terms.max(initial=0), own.terms.max(initial=0)) + 2, NONE)
        places[terms] = np.arange(len(terms))
        across = places[own.terms]

        values = np.full((len(rows), len(terms)), OPEN, np.int8)
        hows = np.zeros(values.shape, np.int8)
        # A file's choice is a no for the other options. After a person's, that follows by rule,
        # so that a tick changes two columns at most.
        spread = own.whole & np.isin(own.hows, (UNSURE, How.IMPORTED))
        values[down[spread]] = np.minimum(own.values[spread, None], NO)
        hows[down[spread]] = own.hows[spread, None]
        wanted = across != NONE
        values[down[wanted], across[wanted]] = own.values[wanted]
        hows[down[wanted], across[wanted]] = own.hows[wanted]
        return values, hows


def resolve(records: list[Record], survivors: Ints, is_choice: bool) -> Shown:
    """`survivors` has, by column, the term that shows its answers, or NONE."""
    traits = Traits.of(records)
    terms = np.append(survivors, NONE)[traits.columns]
    said = standing(records)
    is_placed = terms[said.records] != NONE
    unsure = said.only((said.values == CANNOT_TELL) & (is_placed | traits.whole[said.records]))
    said = said.only((said.values >= NO) & is_placed)
    # Most answers have no rival, and need none of the sorting below.
    is_alone = (np.bincount(said.rows)[said.rows] == 1) & (said.values == YES)
    rest = _best_in_cells(said.only(~is_alone), traits)
    if is_choice:
        widths = np.bincount(survivors + 1, minlength=1)[terms + 1]
        rest, disputed = _among_options(rest, traits, terms, widths)
    else:
        # Where tags have been merged, no file's yes for one overrules a person's no for another.
        rest = _best(rest, traits.hows != How.IMPORTED, rest.rows)
        disputed = _differ(rest.values, rest.groups(traits.columns))

    parts = zip(rest, unsure, said.only(is_alone), strict=True)
    rows, values, places = map(np.concatenate, parts)
    hows = traits.hows[places]
    hows[np.flatnonzero(disputed)] = DISPUTED
    hows[values == CANNOT_TELL] = UNSURE
    # A yes prevails, then a dispute, then a no. Of people who agree, the latest is named.
    weights = np.select([hows == DISPUTED, values == YES, values == NO], [2, 3, 1])
    order = np.argsort((rows * 4 + weights) * len(records) + traits.ages[places], kind="stable")
    values[hows < 0] = OPEN
    return Shown(rows, terms[places], values, hows, places, traits.whole[places]).only(order)


def _ranks(traits: Traits) -> Ints:
    """Settlements come before people, and people before files."""
    return (traits.hows != How.IMPORTED) + 2 * (traits.hows == How.SETTLED)


def _best(said: CellRecords, ranks: Ints, groups: Ints) -> CellRecords:
    return said.only(ranks[said.records] == greatest(ranks[said.records], groups))


def _best_in_cells(said: CellRecords, traits: Traits) -> CellRecords:
    """In each column of each row, the answers of the highest rank, one an author."""
    said = _best(said, _ranks(traits), said.groups(traits.columns))
    return said.latest(traits.ages, traits.columns, traits.authors)


def _differ(values: Ints, groups: Ints, among: Bools | slice = slice(None)) -> Bools:
    """For each entry, whether its group has several values `among` some entries."""
    return greatest(values < greatest(values, groups, among), groups, among) > 0


def _among_options(
    said: CellRecords, traits: Traits, terms: Ints, widths: Ints
) -> tuple[CellRecords, Bools]:
    """The entries of a choice that count, and which of them are disputed.

    By record, `terms` has the option that shows it, and `widths` how many columns that one shows.
    """
    ranks = _ranks(traits)[said.records]
    said = said.only(
        (said.values == NO) | (ranks == greatest(ranks, said.rows, said.values == YES))
    )
    # A person's later choice is the one that counts. Two yeses that were no choices both stay.
    yes = said.values == YES
    ages = traits.ages[said.records]
    whole = traits.whole[said.records]
    people = said.groups(traits.authors)
    latest = np.where(whole, greatest(ages, people, yes), greatest(ages, people, yes & whole))
    said = said.only(~yes | (ages >= latest))

    yes = said.values == YES
    contested = _differ(said.values, said.groups(traits.columns))
    rivalry = _differ(terms[said.records], said.rows, yes)
    rivalry &= _differ(traits.authors[said.records], said.rows, yes)
    disputed = contested | (yes & (rivalry | (greatest(contested, said.rows) > 0)))
    # A no that was said before another option was merged in is of a narrower option.
    options = said.groups(terms)
    firsts = np.unique(said.groups(traits.columns), return_index=True)[1]
    denied = np.bincount(options[firsts[~yes[firsts]]], minlength=options.max(initial=0) + 1)
    kept = yes | disputed | (denied[options] == widths[said.records])
    return said.only(kept), disputed[kept]
