"""The RBF kernel, and columns whose inner products approximate it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import in_batches


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """The squared Euclidean distances, points × centres."""
    distances = points @ (-2 * centres.T)
    distances += (points * points).sum(axis=-1, keepdims=True)
    distances += (centres * centres).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def rbf_kernel(points: Floats, centres: Floats) -> Floats:
    """The kernel, points × centres, for rows whose mean squared length is about 1."""
    exponents = squared_distances(points, centres)
    exponents *= -0.5
    return np.exp(exponents, out=exponents)


def half_precision(centres: Floats) -> Floats:
    """Rounded so that a model file, of which centres are most, can keep them in half the bytes."""
    return centres.astype(np.float16).astype(np.float32)


def centred_kernel(points: Floats) -> Floats:
    """The points' kernel with themselves, with the mean of its rows and columns taken out."""
    kernel = rbf_kernel(points, points)
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    return kernel


@dataclass(frozen=True)
class KernelBasis:
    """Nyström's approximation of a centred RBF kernel.

    It takes rows from `PrincipalAxes`. A row of zeros has no features, and stays zero.
    """

    centres: Floats
    axes: Floats
    mean: Floats

    def apply(self, features: Floats) -> Floats:
        def of(some: Floats) -> Floats:
            basis = rbf_kernel(some, self.centres) @ self.axes - self.mean
            return basis * some.any(axis=1, keepdims=True)

        return in_batches(of, features, len(self.centres))


def fit_kernel_basis(features: Floats, most: int = 256, landmarks: int = 1024) -> KernelBasis:
    """A basis of at most `most` columns."""
    known = np.flatnonzero(features.any(axis=1))
    centres = half_precision(features[np.random.default_rng(0).permutation(known)[:landmarks]])
    axes = np.zeros((len(centres), 0), np.float32)
    if len(centres) > 1:
        values, vectors = eigh(centred_kernel(centres), driver="evd")
        keep = np.flatnonzero(values > 1e-3)[::-1][:most]
        axes = vectors[:, keep] / np.sqrt(values[keep])
    mean = rbf_kernel(centres, centres).sum(axis=0) @ axes / max(len(centres), 1)
    return KernelBasis(centres, axes, mean)
