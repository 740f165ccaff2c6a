"""Keeps the parts of one fit for the next.

A part is used again only if it would come out the same, so a warm fit ends where a cold one does.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Memo:
    """A store of named parts of a fit, each kept for as long as its inputs stay the same."""

    def __init__(self) -> None:
        self._parts: dict[Hashable, tuple[tuple[Any, ...], Any]] = {}

    def get(self, name: Hashable, inputs: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """The part with this name, computed again only if its inputs have changed.

        `inputs` are all that the part depends on, and must never be changed afterwards.
        """
        old = self._parts.pop(name, None)
        kept = [old[1]] if old and all(map(_same, old[0], inputs)) else []
        # An outdated part is let go first, as it may be large.
        del old
        self._parts[name] = inputs, (part := kept[0] if kept else compute())
        return part

    def within(self, name: Hashable, *inputs: Any) -> "Memo":
        """A nested memo for parts that share some inputs. It is emptied when those change."""
        return self.get(name, inputs, Memo)


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) and old is not new:
        return isinstance(new, np.ndarray) and np.array_equal(old, new, old.dtype.kind == "f")
    return old is new or (not isinstance(new, np.ndarray) and old == new)
