"""Between logits and chances, in the plain numpy that `graphs.tracing` can record.

Both are rows × options. A yes/no field has a single column, for yes.
"""

import numpy as np

from annotator.common.arrays import Floats

# exp overflows float32 a little above this.
LARGEST_EXPONENT = 80.0
# How far from 0 and 1 a least-squares score begins to bend.
SOFTNESS = 0.06
TAG_SOFTNESS = 0.03
TAG_SLOPE = 1.5
TAG_INTERCEPT = 1.0


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-logits, LARGEST_EXPONENT)))


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def chances_of(logits: Floats) -> Floats:
    """One field's chances."""
    return sigmoid(logits) if logits.shape[1] == 1 else softmax(logits)


def log_odds(chances: Floats, floor: float = 1e-6) -> Floats:
    return np.log((chances + floor) / (1 - chances + floor))


def score_log_odds(scores: Floats) -> Floats:
    """Log-odds from least-squares scores, which are like chances but stray outside [0, 1]."""
    return np.arcsinh(scores / SOFTNESS) - np.arcsinh((1 - scores) / SOFTNESS)


def tag_logits(scores: Floats) -> Floats:
    """Logits from scores that are like a rare tag's chances, but may be zero or less."""
    positive = (scores + np.sqrt(scores * scores + TAG_SOFTNESS**2)) / 2
    return TAG_SLOPE * np.log(positive + 1e-9) + TAG_INTERCEPT
