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
    """The newest first. One that cannot be reached is left out, and comes back with its drive."""
    return [Path(path) for path in _saved() if os.path.isfile(path)]


def remember(project: Path) -> None:
    QSettings().setValue("recent", list(dict.fromkeys([str(project), *_saved()]))[:MOST])
