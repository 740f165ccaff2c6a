"""Boxes that may hold an object of one kind, and how people's verdicts change their chances."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.learn.logistic import fit_logistic

# How far verdicts may move a logit: by what a box looks like, by its first logit, and all alike.
EMBEDDING_SPREAD = 2.0
SLOPE_SPREAD = 0.15
SHIFT_SPREAD = 0.7
MOST_VERDICTS = 2000


class Proposals(NamedTuple):
    boxes: Floats
    logits: Floats
    embeddings: Floats
    """A unit vector for each box."""


def unit_rows(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def relearnt_logits(proposals: Proposals, right: Ints, wrong: Ints) -> Floats:
    """The logits, corrected by the places of the proposals that have proved right and wrong."""
    judged = np.concatenate([right, wrong])
    if not len(judged):
        return proposals.logits
    sample = np.random.default_rng(0).permutation(len(judged))[:MOST_VERDICTS]
    rows = judged[sample]
    embeddings = proposals.embeddings.astype(np.float32)
    design = np.column_stack(
        [
            EMBEDDING_SPREAD * (embeddings - embeddings[rows].mean(axis=0)),
            SLOPE_SPREAD * proposals.logits,
            np.full(len(embeddings), SHIFT_SPREAD),
        ]
    )
    weights, _ = fit_logistic(design[rows], 1.0 * (sample < len(right)), proposals.logits[rows])
    return proposals.logits + design @ weights
