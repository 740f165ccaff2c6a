"""Puts vectors of any origin on a common footing."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from annotator.labels.arrays import Floats, batches
from annotator.learn.pause import Pause, no_pause

SAMPLE = 20_000
MIXED_UNITS = 50


def gaussian_normalise(features: Floats) -> Floats:
    """Tian's (7) and (8): about 99 % of each column lands in [0, 1], and the rest is clipped."""
    features = features.astype(np.float32)
    deviation = features.std(axis=0)
    scores = (features - features.mean(axis=0)) / (3 * np.where(deviation > 1e-7, deviation, 1))
    return ((scores + 1) / 2).clip(0, 1)


def commensurate(vectors: Floats) -> Floats:
    """Measurements in mixed units get one scale. An embedding's columns are left as they are."""
    deviation = vectors[:: len(vectors) // SAMPLE + 1].std(axis=0, dtype=np.float64)
    varying = deviation[deviation > 0]
    if not len(varying) or varying.max() < MIXED_UNITS * np.median(varying):
        return vectors
    return (vectors / np.where(deviation > 0, deviation, 1)).astype(np.float32)


def principal_components(vectors: Floats, most: int = 256, pause: Pause = no_pause) -> Floats:
    """n × at most `most`, centred, with a mean squared length of 1."""
    sample = vectors[:: len(vectors) // SAMPLE + 1].astype(np.float32)
    if len(sample) < 2 or not np.ptp(sample, axis=0).any():
        return np.zeros((len(vectors), 0), np.float32)
    mean = sample.mean(axis=0)
    sample -= mean
    # Brought to unit size first, since squares of the user's numbers may overflow.
    size = np.abs(sample).max()
    sample /= size
    if len(sample) < sample.shape[1]:
        _, singular, axes = np.linalg.svd(sample, full_matrices=False)
        variances = singular**2
        axes = axes.T
    else:
        variances, axes = eigh(sample.T @ sample, driver="evd")
        variances = variances[::-1]
        axes = axes[:, ::-1]
    keep = min(most, int(np.count_nonzero(variances > variances[0] * 1e-6)))
    axes = axes[:, :keep] / (size * np.sqrt(variances[:keep].sum() / len(sample)))
    components = np.empty((len(vectors), keep), np.float32)
    for rows in batches(*vectors.shape):
        pause()
        components[rows] = (vectors[rows] - mean) @ axes
    return components


def family_components(features: Floats, sizes: Sequence[int], most: int = 48) -> list[Floats]:
    """Each family of columns on its own, partly whitened, with a mean squared length of 1.

    Otherwise the family with the most columns would decide every distance.
    """
    families = []
    for block in np.split(features, np.cumsum(sizes)[:-1], axis=1):
        components = principal_components(block, most)
        spread = np.sqrt(components.std(axis=0))
        families.append(components / (spread * np.linalg.norm(spread)))
    return families


def squared_distances(points: Floats, centres: Floats) -> Floats:
    distances = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)


def kernel_basis(
    features: Floats, most: int = 256, landmarks: int = 1024, pause: Pause = no_pause
) -> Floats:
    """n × at most `most`: inner products approximate a centred RBF kernel (Nyström's method).

    `features` come from `principal_components`; rows that are zero there stay zero.
    """
    known = np.flatnonzero(features.any(axis=1))
    if len(known) < 2:
        return np.zeros((len(features), 0), np.float32)
    centres = features[np.random.default_rng(0).permutation(known)[:landmarks]]
    kernel = np.exp(-squared_distances(centres, centres) / 2)
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    values, axes = eigh(kernel, driver="evd")
    keep = np.flatnonzero(values > 1e-3)[::-1][:most]
    axes = axes[:, keep] / np.sqrt(values[keep])
    basis = np.zeros((len(features), len(keep)), np.float32)
    for part in batches(len(known), len(centres), 2_000_000):
        pause()
        rows = known[part]
        basis[rows] = np.exp(-squared_distances(features[rows], centres) / 2) @ axes
    basis -= (basis.sum(axis=0, dtype=np.float64) / len(known)).astype(np.float32)
    basis[np.setdiff1d(np.arange(len(basis)), known, assume_unique=True)] = 0
    return basis
