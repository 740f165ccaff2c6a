"""Probabilistic latent semantic analysis by EM: P(d, w) = P(d) Σ_z P(z|d) P(w|z).

The E step is folded into the M step through the ratios n(d, w) / P(w|d), so the d × w × z array is
never built.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from annotator.common.arrays import Floats

BLOCK = 2000
TINY = 1e-12


def normalised(weights: Floats) -> Floats:
    """Scale rows to sum to 1. The floor keeps EM out of denormal numbers, which are very slow."""
    weights = np.maximum(weights, TINY, dtype=np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _predicted(counts: csr_array, mixtures: Floats, topics: Floats) -> Floats:
    """P(w|d) wherever a count is stored."""
    parts = [np.empty(0, np.float32)]
    for start in range(0, len(mixtures), BLOCK):
        block = mixtures[start : start + BLOCK] @ topics
        ends = counts.indptr[start : start + BLOCK + 1]
        rows = np.repeat(np.arange(len(block)), np.diff(ends))
        parts.append(block[rows, counts.indices[ends[0] : ends[-1]]])
    return np.concatenate(parts)


def log_likelihood(
    counts: csr_array, mixtures: Floats, topics: Floats, smoothing: float = 0
) -> float:
    """The mean log-likelihood per word.

    `smoothing` mixes in a uniform share, so that one unseen word does not decide.
    """
    predicted = (1 - smoothing) * _predicted(counts, mixtures, topics) + smoothing / topics.shape[1]
    return float(counts.data @ np.log(predicted, dtype=np.float64) / max(counts.data.sum(), TINY))


def _ratios(counts: csr_array, mixtures: Floats, topics: Floats) -> csr_array:
    data = counts.data / _predicted(counts, mixtures, topics)
    return csr_array((data, counts.indices, counts.indptr), shape=counts.shape)


def step(counts: csr_array, mixtures: Floats, topics: Floats) -> tuple[Floats, Floats]:
    """One EM step on `mixtures`, P(z|d) as d × z, and `topics`, P(w|z) as z × w."""
    ratios = _ratios(counts, mixtures, topics)
    return normalised(mixtures * (ratios @ topics.T)), normalised(topics * (ratios.T @ mixtures).T)


def step_topics(counts: csr_array, mixtures: Floats, topics: Floats) -> Floats:
    """One EM step with P(z|d) held."""
    return normalised(topics * (_ratios(counts, mixtures, topics).T @ mixtures).T)


def step_mixtures(counts: csr_array, mixtures: Floats, topics: Floats) -> Floats:
    """One EM step with P(w|z) held."""
    return normalised(mixtures * (_ratios(counts, mixtures, topics) @ topics.T))


def step_dense_mixtures(counts: Floats, mixtures: Floats, topics: Floats) -> Floats:
    """The same for dense counts."""
    weights = np.maximum(mixtures * (counts / (mixtures @ topics) @ topics.T), TINY)
    return weights / weights.sum(axis=1, keepdims=True)


def iterate(
    advance: Callable[[], None], held_out: Callable[[], float] | None, most: int, tolerance: float
) -> int:
    """Advance until the held-out likelihood stops rising, or `most` times. Returns how often."""
    last = -np.inf
    for done in range(1, most + 1):
        advance()
        if held_out:
            now = held_out()
            # From a random start the first steps gain little, so they are not judged.
            if now - last < tolerance and done > 2:
                return done
            last = now
    return most
