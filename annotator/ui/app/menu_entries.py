"""What a menu is made of, and the sets of views in which an entry can be enabled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from annotator.ui.app.parts import Parts


@dataclass(frozen=True)
class Action:
    """A menu entry: its text, its keys, what it runs and where it is enabled."""

    name: str
    text: str
    keys: str
    """The shortcuts that run it, with spaces between."""
    run: Callable[[Parts], object] | None = None
    """What the action does. None for a switch, which toggles the option of the same name."""
    views: tuple[str, ...] = ("main",)
    """The views in which the action is enabled."""
    listed_as: tuple[str, str] | None = None
    """The keys and the text of a line that stands for several actions in the list of keys."""
    tip: str = ""
    """More words on it, for its button and for finding it by name."""


class Submenu(NamedTuple):
    """A menu, or one within another. None is a separator."""

    title: str
    entries: "list[Action | Submenu | None]"


ANYWHERE = ("main", "sweep", "audit", "review")
SWEEP = ("sweep",)
PAGES = ("sweep", "review")
NOT_AUDIT = ("main", "sweep")
