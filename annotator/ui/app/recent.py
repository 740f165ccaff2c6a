"""The projects that were opened last."""

import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

MOST = 8


def _saved() -> list[str]:
    saved: Any = QSettings().value("recent", [], list)
    return saved


def recent_projects() -> list[Path]:
    """The projects opened last, newest first.

    One that cannot be reached is left out, and comes back when its drive does.
    """
    return [Path(path) for path in _saved() if os.path.isfile(path)]


def remember(project: Path) -> None:
    """Put a project at the top of the recent ones."""
    QSettings().setValue("recent", list(dict.fromkeys([str(project), *_saved()]))[:MOST])
