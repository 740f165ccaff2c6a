"""How a long fit lets its caller serve something more urgent."""

from collections.abc import Callable
from typing import TypeAlias

Pause: TypeAlias = Callable[[], object]
"""Called between steps. It may raise to abandon the fit."""


def no_pause() -> None:
    """For callers with nothing else to do."""
