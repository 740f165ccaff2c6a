"""What the parts of a window may ask of the application."""

from pathlib import Path
from typing import Protocol


class Opener(Protocol):
    """Opens projects, each in a window that takes the current one's place."""

    def open(self, path: Path) -> None:
        """Open a project, or a folder or annotation file, which gets a project of its own."""

    def restore(self, path: Path) -> None:
        """Offer to put a damaged project's backup in its place."""

    def choose_folder(self) -> None: ...

    def begin_job(self, action: str) -> None:
        """Open a folder that the person chooses, and run an action in its window."""

    def choose_file(self) -> None: ...

    def choose_annotations(self) -> None: ...

    def open_demo(self) -> None: ...

    def welcome(self) -> None:
        """Close the project, and show the welcome screen."""

    def quit(self) -> None: ...
