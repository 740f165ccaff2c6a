"""The columns that the logistic regressions learn from, each scaled to its prior deviation."""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats
from annotator.common.tasks import checkpoint
from annotator.learn.attributes.problem import ItemInputs
from annotator.learn.kernels import KernelBasis, fit_kernel_basis
from annotator.learn.projections import affordable_components

# Prior variances: of a category's own rate, of what like-looking categories share, of box geometry.
OWN_VARIANCE = 2.0
SHARED_VARIANCE = 20.0
GEOMETRY_VARIANCE = 0.03
# How far apart the kernel holds items of different categories.
DAMPING = 0.7
CONSTANT = 1.5


@dataclass(frozen=True)
class Geometry:
    """Standardises a box's size, shape and place."""

    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, boxes: Floats | None) -> "Geometry | None":
        """Fit to the items' boxes; None if no item has one."""
        if boxes is None or np.isnan(boxes[:, 0]).all():
            return None
        measures = _measures(boxes[~np.isnan(boxes[:, 0])])
        return cls(measures.mean(axis=0), measures.std(axis=0) + 1e-6)

    def columns(self, items: ItemInputs) -> Floats:
        """The items' standardised box measures; zero for an item without a box."""
        columns = np.zeros((len(items.features), len(self.mean)), np.float32)
        if items.boxes is not None:
            boxed = ~np.isnan(items.boxes[:, 0])
            scores = (_measures(items.boxes[boxed]) - self.mean) / self.deviation
            columns[boxed] = scores.clip(-4, 4)
        return columns * GEOMETRY_VARIANCE**0.5


def _measures(boxes: Floats) -> Floats:
    x, y, width, height = boxes.T
    sizes = np.log1p(width), np.log1p(height), np.log1p(width) - np.log1p(height)
    return np.stack([*sizes, x <= 0, y <= 0, x + width / 2, y + height / 2, y + height], axis=1)


@dataclass(frozen=True)
class DesignRecipe:
    """How items become columns: their features, auxiliary labels, geometry and a constant."""

    auxiliary_map: Floats
    """Multiplies Z."""
    kernel: KernelBasis | None = None
    """None to take the features as they are."""
    geometry: Geometry | None = None

    def columns(self, items: ItemInputs) -> Floats:
        features = self.kernel.apply(_kernel_input(items)) if self.kernel else items.features
        return self.joined(features, items)

    def joined(self, features: Floats, items: ItemInputs) -> Floats:
        """All the columns, given `features` that have been through the kernel already."""
        parts = [features, items.auxiliary @ self.auxiliary_map]
        if self.geometry:
            parts.append(self.geometry.columns(items))
        parts.append(np.full((len(features), 1), CONSTANT, np.float32))
        return np.hstack(parts, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Design:
    """A recipe, and the columns that it gives for a problem's items."""

    recipe: DesignRecipe
    columns: Floats
    feature_count: int
    """How many of the first columns are features."""


def linear_design(items: ItemInputs, auxiliary_scale: float) -> Design:
    """A design of the plain features beside Z. A scale of 0 leaves Z out."""
    scaled = auxiliary_scale * np.eye(items.auxiliary.shape[1], dtype=np.float32)
    recipe = DesignRecipe(scaled if auxiliary_scale else scaled[:, :0])
    return Design(recipe, recipe.columns(items), items.features.shape[1])


def kernel_design(items: ItemInputs) -> Design:
    """The default design: an RBF kernel, Z with `category_prior_map`, and the boxes' geometry."""
    kernel, basis = fit_kernel_basis(
        _kernel_input(items), affordable_components(len(items.features))
    )
    checkpoint()
    recipe = DesignRecipe(category_prior_map(items), kernel, Geometry.fit(items.boxes))
    return Design(recipe, recipe.joined(basis, items), basis.shape[1])


def category_prior_map(items: ItemInputs) -> Floats:
    """Transforms Z so that a plain Gaussian prior gives like-looking categories like rates."""
    z = items.auxiliary
    looks = (z.T @ items.features) / np.maximum(z.sum(axis=0), 1)[:, None]
    own = OWN_VARIANCE * np.eye(z.shape[1]) * (1 if looks.size else 3)
    return np.linalg.cholesky(SHARED_VARIANCE * (looks @ looks.T) + own).astype(np.float32)


def _kernel_input(items: ItemInputs) -> Floats:
    # An item without features stays at zero.
    damping = DAMPING * items.auxiliary * items.features.any(axis=1, keepdims=True)
    return np.hstack([items.features, damping], dtype=np.float32)
