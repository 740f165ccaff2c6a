"""Splits: their usual names, and which of them the models learn from."""

import re

from annotator.labels.labels import Labels
from annotator.labels.tables import folded

ALL_SPLITS = ("all",)
"""As `Settings.learn_from`: test and validation splits too."""
_SPELLINGS = {
    "train": "train(ing)?|train_?val",
    "val": "val|valid|validate|validation|dev|eval|evaluation",
    "test": "test(ing)?|test[-_]?dev|hold[-_ ]?out",
}
_AROUND = r"(?:(?:seg|img|images?|data|\d+)[-_ ])?(?:{})(?:[-_ ]?(?:set|data|split|images?|\d+))?"


def split_kind(name: str) -> str:
    """`train`, `val` or `test` for a usual spelling, such as `Validation` or `train2017`."""
    kinds = _SPELLINGS.items()
    return next((k for k, own in kinds if re.fullmatch(_AROUND.format(own), folded(name))), "")


def learnt_splits(labels: Labels, learn_from: tuple[str, ...]) -> tuple[str, ...]:
    """The splits whose answers the models see; empty for all.

    Unless some are named, test and validation splits are held out. A project that has nothing
    else has nothing to test, and learns from them.
    """
    if learn_from:
        return () if learn_from == ALL_SPLITS else learn_from
    splits = labels.splits()
    kept = tuple(name for name in splits if split_kind(name) not in ("val", "test"))
    return kept if len(kept) < len(splits) else ()
