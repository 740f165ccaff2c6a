"""Pools a project's estimates with those of the model that it started from."""

from functools import partial

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.learn.pooling import inherited_share
from annotator.learn.saved.learnt import Inheritance
from annotator.store.models.card import ModelColumn
from annotator.training.pooling.earlier import Earlier
from annotator.training.pooling.pooled_fields import FieldEvidence, OwnEstimates, PooledFields, Term
from annotator.training.snapshot import Snapshot

# On pictures unlike its own, a model counts as if it had no more examples than this.
EXAMPLES_ON_UNFAMILIAR = 3


def founded_keys(places: dict[Term, int], columns: list[ModelColumn]) -> Ints:
    """`Estimates.inherited`: the terms that a model has learnt."""
    founded = (term for term, place in places.items() if columns[place].is_learnt)
    keys = [CATEGORY_FIELD if vocabulary == "categories" else row for vocabulary, row in founded]
    return np.unique(np.array(keys, np.int64))


class InheritedFields:
    """The earlier model's shares, apart for the rows that are familiar to it and for the others."""

    def __init__(self, snapshot: Snapshot, earlier: Earlier, own: OwnEstimates) -> None:
        self.earlier = earlier
        chances, unfamiliar = earlier.judgement
        self.pools: list[PooledFields] = []
        for rows, most in ((~unfamiliar, np.inf), (unfamiliar, EXAMPLES_ON_UNFAMILIAR)):
            by_term = {
                term: np.where(rows, chances[:, place], np.float32(np.nan))
                for term, place in earlier.places.items()
            }
            self.pools.append(PooledFields(snapshot, by_term, own, partial(self._shares, most)))

    @property
    def keys(self) -> Ints:
        return founded_keys(self.earlier.places, self.earlier.columns)

    def saved(self, places: dict[Term, int]) -> Inheritance:
        """The same pooling for a model file, given each term's column in it."""
        return Inheritance(*(pool.saved(places, self.earlier.places) for pool in self.pools))

    def _shares(self, most_examples: float, fields: list[FieldEvidence]) -> list[float]:
        places = self.earlier.places
        shares = []
        for terms, pair, values in fields:
            examples = max(self.earlier.columns[places[t]].examples for t in terms if t in places)
            shares.append(inherited_share(pair, values, int(min(examples, most_examples))))
        return shares
