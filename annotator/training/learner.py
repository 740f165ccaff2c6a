"""Trains the model of either sheet."""

from threadpoolctl import threadpool_limits

from annotator.features.feature_set import FeatureSet
from annotator.labels.estimates import Estimates
from annotator.learn.memo import Memo
from annotator.training.attributes import train_attributes
from annotator.training.snapshot import Snapshot
from annotator.training.tags import train_tags
from annotator.training.trained_sheet import TrainedSheet

SLOW_FROM_CELLS = 3_000_000
SLOW_FROM_ROWS = 30_000


def is_slow_to_fit(snapshot: Snapshot) -> bool:
    """Whether a first fit takes so long that rough estimates are worth making before it."""
    rows = len(snapshot.rows)
    is_large = rows >= SLOW_FROM_ROWS or rows * len(snapshot.columns) >= SLOW_FROM_CELLS
    return snapshot.what.has_items and is_large


def train(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo | None = None
) -> tuple[TrainedSheet | None, Estimates]:
    """A complete fit. With the `memo` of an earlier one, only what has changed is fitted again."""
    if not len(snapshot.rows):
        return None, Estimates(snapshot.revision, settled=True)
    trainer = train_attributes if snapshot.what.has_items else train_tags
    # The matrices are small: more threads are slower, and would change the last digits.
    with threadpool_limits(1):
        return trainer(feature_set, snapshot, memo or Memo())
