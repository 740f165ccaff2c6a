"""Brings a tuned encoder's chances into the estimates of the fields that it helps."""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.features.feature_set import TunedChances
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, Vocabulary
from annotator.learn.tuned_shares import ChancePair, fit_shares
from annotator.training.choices import category_values, field_values, option_groups
from annotator.training.snapshot import Snapshot


class TunedFields:
    """The shares of a complete fit, which hold through quick refits."""

    def __init__(
        self,
        snapshot: Snapshot,
        chances: TunedChances,
        answers: Ints,
        estimates: Floats,
        category_chances: Floats,
    ) -> None:
        """`answers` and `estimates` are for the snapshot's rows and columns."""
        self._rows = snapshot.rows
        self._chances = chances
        gains = {}
        for terms in self._fields(snapshot, snapshot.columns):
            places = np.searchsorted(snapshot.columns, terms)
            pair = self._pair(ATTRIBUTES, terms, estimates[:, places])
            gains[int(terms[0])] = pair.gains(field_values(answers[:, places]))
        if chances and category_chances.size:
            terms = np.array(list(snapshot.senses))
            own = category_chances[np.ix_(self._rows, terms)]
            pair = self._pair("categories", terms, own)
            gains[CATEGORY_FIELD] = pair.gains(category_values(snapshot, self._rows))
        shares = zip(gains, fit_shares(list(gains.values())), strict=True)
        self.shares = {key: share for key, share in shares if share}
        """By key, for the fields that it helps."""

    def pool(self, snapshot: Snapshot, columns: Ints, estimates: Floats) -> None:
        """Change the estimates of rows × `columns` in place."""
        for terms in self._fields(snapshot, columns):
            if share := self.shares.get(terms[0]):
                places = np.searchsorted(columns, terms)
                pooled = self._pair(ATTRIBUTES, terms, estimates[:, places]).pooled(share)
                estimates[:, places] = pooled[:, -len(terms) :]

    def pool_category(self, snapshot: Snapshot, chances: Floats) -> None:
        """Change the categories' chances in place. They are by the project's row numbers."""
        if share := self.shares.get(CATEGORY_FIELD):
            terms = np.array(list(snapshot.senses))
            cells = np.ix_(self._rows, terms)
            pooled = self._pair("categories", terms, chances[cells]).pooled(share)
            chances[cells] = pooled.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)

    def _fields(self, snapshot: Snapshot, columns: Ints) -> list[Ints]:
        """The attributes of each field among `columns` that the encoder was tuned on."""
        if not self._chances:
            return []
        groups = [terms for terms in option_groups(snapshot) if terms[0] in columns]
        alone = np.setdiff1d(columns, np.concatenate([np.arange(0), *groups]))
        return [
            terms
            for terms in [*groups, *alone[:, None]]
            if any((ATTRIBUTES, term) in self._chances for term in terms.tolist())
        ]

    def _pair(self, vocabulary: Vocabulary, terms: Ints, own: Floats) -> ChancePair:
        unknown = np.full(len(own), np.nan, np.float32)
        columns = [self._chances.get((vocabulary, term), unknown) for term in terms.tolist()]
        tuned = np.stack(columns, axis=1)
        if len(terms) == 1:
            return ChancePair(np.hstack([1 - own, own]), np.hstack([1 - tuned, tuned]))
        return ChancePair(own, tuned)
