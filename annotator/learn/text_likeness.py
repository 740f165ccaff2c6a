"""Compares pictures with texts, for an encoder that reads both."""

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.logits import softmax

# SigLIP multiplies cosines by about this much to make logits.
LOGIT_SCALE = 100.0


def cosines(pictures: Floats, texts: Floats) -> Floats:
    """Pictures × texts. The first half of a picture's vector is in the texts' space."""
    return pictures[:, : texts.shape[1]].astype(np.float32) @ texts.T


def chances_by_name(pictures: Floats, texts: Floats) -> Floats:
    """Pictures × texts, summing to one; zero where a picture's vector is zero."""
    return softmax(LOGIT_SCALE * cosines(pictures, texts)) * pictures.any(axis=1, keepdims=True)
