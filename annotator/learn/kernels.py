"""The RBF kernel, and columns whose inner products approximate it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from annotator.common.arrays import Floats, batches
from annotator.common.tasks import checkpoint


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """The squared Euclidean distances, points × centres."""
    distances = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)


def rbf_kernel(points: Floats, centres: Floats) -> Floats:
    """The kernel, points × centres, for rows whose mean squared length is about 1."""
    exponents = squared_distances(points, centres)
    exponents *= -0.5
    return np.exp(exponents, out=exponents)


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
        basis = _uncentred(features, self.centres, self.axes)
        return _centred(basis, features, self.mean)


def fit_kernel_basis(
    features: Floats, most: int = 256, landmarks: int = 1024
) -> tuple[KernelBasis, Floats]:
    """The basis, and the given rows in it: n × at most `most`."""
    known = np.flatnonzero(features.any(axis=1))
    centres = features[np.random.default_rng(0).permutation(known)[:landmarks]]
    axes = np.zeros((len(centres), 0), np.float32)
    if len(centres) > 1:
        values, vectors = eigh(centred_kernel(centres), driver="evd")
        keep = np.flatnonzero(values > 1e-3)[::-1][:most]
        axes = vectors[:, keep] / np.sqrt(values[keep])
    basis = _uncentred(features, centres, axes)
    mean = (basis.sum(axis=0, dtype=np.float64) / max(len(known), 1)).astype(np.float32)
    return KernelBasis(centres, axes, mean), _centred(basis, features, mean)


def _uncentred(features: Floats, centres: Floats, axes: Floats) -> Floats:
    known = np.flatnonzero(features.any(axis=1))
    basis = np.zeros((len(features), axes.shape[1]), np.float32)
    for part in batches(len(known), len(centres), 2_000_000):
        checkpoint()
        rows = known[part]
        basis[rows] = rbf_kernel(features[rows], centres) @ axes
    return basis


def _centred(basis: Floats, features: Floats, mean: Floats) -> Floats:
    """Subtract the mean from `basis` in place, keeping rows with no features at zero."""
    basis -= mean
    basis[~features.any(axis=1)] = 0
    return basis
