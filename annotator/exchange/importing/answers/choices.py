"""What a source says of a choice, or of the category, as answers. They never overrule a person."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints, among
from annotator.exchange.importing.answers.disagreements import NamedCell
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import Vocabulary
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, CellRecords, How, Traits, greatest
from annotator.labels.tables import NONE


class Claims(NamedTuple):
    """Values for the options of one choice: YES, NO or CANNOT_TELL."""

    rows: Ints
    terms: Ints
    values: Ints

    def only(self, chosen: Ints | Bools) -> "Claims":
        return Claims(*(part[chosen] for part in self))

    def essence(self) -> "Claims":
        """Without repeats, and without the noes that a yes implies."""
        said = self.only((self.rows != NONE) & (self.values != OPEN))
        strengths = said.values - CANNOT_TELL
        said = said.only(strengths == greatest(strengths, said.rows))
        said = said._replace(terms=np.where(said.values == CANNOT_TELL, NONE, said.terms))
        return said.only(np.unique(said.codes(), return_index=True)[1])

    def codes(self) -> Ints:
        """A number for each, with its row in the upper half."""
        return (self.rows.astype(np.int64) << 32) + 4 * (self.terms + 1) + self.values - CANNOT_TELL


def import_choice(
    draft: Draft, what: Vocabulary, option: int, name: str, claims: Claims, overrule: bool
) -> set[NamedCell]:
    """Add the claims that are news, on the choice that has `option` and goes by `name`.

    Returns the cells in which they differ from a person's answer.
    """
    labels = draft.labels
    size = draft.size("items")
    claims = claims.essence()
    earlier = _said_before(draft, what, option)
    dropped = earlier.rows[~np.isin(earlier.codes(), claims.codes())]
    is_news = ~np.isin(claims.codes(), earlier.codes()) | among(claims.rows, dropped, size)
    clashes = set[NamedCell]()
    if labels.sheet(what).records(option):
        shown = labels.sheet(what).shown(option)
        yeses = shown.only(shown.values == YES)
        agrees = np.isin(claims.codes(), Claims(*yeses[:3]).codes())
        personal = among(claims.rows, yeses.rows[yeses.hows > How.IMPORTED], size)
        differing = claims.rows[personal & ~agrees & (claims.values == YES)]
        clashes |= {(item, name) for item in labels.items.id[differing]}
        is_news |= overrule & ~personal & ~agrees
        is_news &= (claims.values != CANNOT_TELL) | ~among(claims.rows, yeses.rows, size)
    claims = claims.only(among(claims.rows, claims.rows[is_news], size))

    # Noes alone, and several yeses, are no choice. They stay what they are, for single options.
    is_whole = (claims.values != NO) & (np.bincount(claims.rows)[claims.rows] == 1)
    whole = claims.only(is_whole)
    terms = np.where(whole.values == YES, whole.terms, CANNOT_TELL)
    draft.choose(what, option, whole.rows, terms, How.IMPORTED)
    for term in np.unique(claims.terms[~is_whole]).tolist():
        own = claims.only(~is_whole & (claims.terms == term))
        draft.answer(what, term, own.rows, own.values, How.IMPORTED)
    return clashes


def _said_before(draft: Draft, what: Vocabulary, option: int) -> Claims:
    """What this author's files last said of each row."""
    records = [
        record
        for record in draft.labels.sheet(what).records(option)
        if record.how == How.IMPORTED and record.author == draft.edit.author
    ]
    said = CellRecords.of(records)
    times = np.unique([record.time for record in records], return_inverse=True)[1][said.records]
    said = said.only(times == greatest(times, said.rows))
    terms = draft.labels.terms(what).surviving(Traits.of(records).columns)
    return Claims(said.rows, terms[said.records], said.values).essence()
