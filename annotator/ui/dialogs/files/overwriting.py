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


def ask_where(
    parent: QWidget, title: str, start: Path, kinds: str, confirm: bool = False
) -> Path | None:
    """Ask for a file to write; None if cancelled. `kinds` are Qt's filters, each with one suffix.

    Without `confirm` it does not ask about replacing, since `write_asking` knows better when to.
    """

    def use_suffix(kind: str) -> None:
        dialog.setDefaultSuffix(kind.rpartition("(*")[2].removesuffix(")"))

    dialog = QFileDialog(parent, title, str(start.parent), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.filterSelected.connect(use_suffix)
    use_suffix(kinds.split(";;")[0])
    dialog.selectFile(start.name)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def write_asking(parent: QWidget, path: Path, write: Callable[[bool], T]) -> T:
    """Call `write(overwrite)` while the person waits. Raises `Cancelled` if they keep the file."""
    title = f"Writing {path.name}…"
    try:
        return run_waiting(parent, title, partial(write, False))
    except WouldOverwrite as error:
        if not agree(parent, f"{error} Replacing it loses what it holds.", "Replace it"):
            raise Cancelled from None
    return run_waiting(parent, title, partial(write, True))
