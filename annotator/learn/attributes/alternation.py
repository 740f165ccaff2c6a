"""The alternating steps of Liang, Guo, Chang and Chen (IJCAI 2017). Items are rows.

minimise  ‖XW − Ŷ‖² + α/2 ‖[Ŷ Z] − VUᵀ‖² + β/2 (‖U‖² + ‖V‖²) + γ/2 ‖W‖²        (3)
subject to  Ŷ = Y where answered,  0 ≤ Ŷ ≤ 1
"""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN

BETA = 1e-3


@dataclass(frozen=True)
class Regressor:
    """The features X, factored once for all the W steps."""

    x: Floats
    gamma: float
    inverse: Floats

    @classmethod
    def of(cls, x: Floats, gamma: float) -> "Regressor":
        gram = 2 * (x.T @ x).astype(np.float64) + gamma * np.eye(x.shape[1])
        return cls(x, gamma, np.linalg.inv(gram).astype(x.dtype))

    def weights(self, targets: Floats) -> Floats:
        return 2 * self.inverse @ (self.x.T @ targets)


class Alternation:
    """The variables Ŷ, W, V and U of (3), with a step that minimises over each."""

    def __init__(
        self, regressor: Regressor, answers: Ints, start: Floats, z: Floats, alpha: float, rank: int
    ) -> None:
        """`start` is n × L from the ridge regressions (5); `rank` is m, at least 1."""
        self.regressor = regressor
        self.alpha = alpha
        self._answers = answers
        self._answered = answers != OPEN
        self.a = np.hstack([np.where(self._answered, answers, start.clip(0, 1)), z])
        self.y = self.a[:, : answers.shape[1]]
        checkpoint()
        # The truncated SVD (6), from the small Gram matrix.
        squares, axes = np.linalg.eigh(self.a.T @ self.a)
        roots = np.maximum(squares[-rank:], 1e-8) ** 0.25
        self.u = axes[:, -rank:] * roots
        self.v = self.a @ (axes[:, -rank:] / roots)
        checkpoint()
        self.step_w()

    def unconstrained(self) -> Floats:
        """The minimiser of (7) without its constraints: it ranks cells that clipping ties."""
        low_rank = self.v @ self.u[: self.y.shape[1]].T
        return (2 * self._xw + self.alpha * low_rank) / (2 + self.alpha)

    def step_y(self) -> None:
        # The Hessian of (7) is a multiple of the identity, so clipping solves it exactly.
        self.y[:] = np.where(self._answered, self._answers, self.unconstrained().clip(0, 1))

    def step_w(self) -> None:
        self.w = self.regressor.weights(self.y)
        self._xw = self.regressor.x @ self.w

    def step_v(self) -> None:
        self.v = self.a @ (self.u @ self._damped_inverse(self.u))

    def step_u(self) -> None:
        self.u = self.a.T @ self.v @ self._damped_inverse(self.v)

    def round(self) -> None:
        for step in (self.step_y, self.step_w, self.step_v, self.step_u):
            # A tick is served only at a checkpoint.
            checkpoint()
            step()

    def _damped_inverse(self, factor: Floats) -> Floats:
        gram = (factor.T @ factor).astype(np.float64) + BETA / self.alpha * np.eye(factor.shape[1])
        return np.linalg.inv(gram).astype(factor.dtype)
