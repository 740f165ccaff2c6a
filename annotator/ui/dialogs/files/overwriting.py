"""Asks where to write, and about replacing a file only if that may lose somebody's work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QFileDialog, QWidget

from annotator.common.tasks import Cancelled
from annotator.project import WouldOverwrite
from annotator.ui.widgets.basic import agree
from annotator.ui.widgets.waiting import run_waiting

T = TypeVar("T")


def save_dialog(parent: QWidget, title: str, start: Path, kinds: str) -> QFileDialog:
    """A dialog that does not ask about replacing, since `write_asking` knows better when to."""
    dialog = QFileDialog(parent, title, str(start.parent), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(start.suffix)
    dialog.selectFile(start.name)
    return dialog


def write_asking(parent: QWidget, path: Path, write: Callable[[bool], T]) -> T:
    """Call `write(overwrite)` while the person waits. Raises `Cancelled` if they keep the file."""
    title = f"Writing {path.name}…"
    try:
        return run_waiting(parent, title, partial(write, False))
    except WouldOverwrite as error:
        if not agree(parent, f"{error} Replacing it loses what it holds.", "Replace it"):
            raise Cancelled from None
    return run_waiting(parent, title, partial(write, True))
