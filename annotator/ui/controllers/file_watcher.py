"""Watches the files behind an open window, keeps the backup, and offers help when they fail."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from annotator.common.errors import AnnotatorError
from annotator.labels.tables import NONE
from annotator.project import SUFFIX, Damaged, Unwritable
from annotator.ui.controllers.image_files import ImageFiles
from annotator.ui.controllers.opener import Opener
from annotator.ui.controllers.team import Team
from annotator.ui.dialogs.files.overwriting import ask_where
from annotator.ui.state import Document, Notices, Pictures, Processes, Selection
from annotator.ui.state.notices import Offer
from annotator.ui.widgets.basic import complain
from annotator.ui.widgets.waiting import run_waiting

EVERY_MS = 1000


class FileStatus(NamedTuple):
    """What one check found of the project's file, its cache and the current image."""

    vanished: bool
    changed: bool
    cache: int | None
    picture: tuple[int, int, int] | None
    """The current image, and its file's size and time."""
    trouble: AnnotatorError | None


@dataclass(eq=False)
class FileWatcher:
    """Checks the project's files every second, keeps the backup, and reports trouble."""

    parent: QWidget
    document: Document
    processes: Processes
    selection: Selection
    pictures: Pictures
    notices: Notices
    opener: Opener
    images: ImageFiles
    team: Team

    def __post_init__(self) -> None:
        self._project = self.document.project
        self._cache: int | None = None
        self._file_stats: dict[int, tuple[int, int, int]] = {}
        self._copy: tuple[Path, int] | None = None
        """The last copy that was made, and the revision that it holds."""
        self._displaced: Path | None = None
        self._troubled = False
        self._gone = False
        self._warnings = set[str]()
        self.document.unsaved.connect(self._unsaved)
        timer = QTimer(self.parent, interval=EVERY_MS)
        timer.timeout.connect(
            lambda: self.document.file_work.submit("care", self._check_files, self._react)
        )
        timer.start()
        if self._project.read_only:
            self._offer_copy("This project is read-only, so no answer can be saved in it.")

    @property
    def _rescued(self) -> Path | None:
        """The path of a copy that holds every edit, if there is one."""
        return self._copy[0] if self._copy and self._copy[1] == self._project.revision else None

    def _rescue(self) -> Path:
        if not (path := self._rescued):
            revision = self._project.revision
            path = self._project.rescue()
            self._copy = path, revision
        return path

    def check_on_close(self) -> None:
        """On closing, save a copy if the project's file has vanished, and tell the user.

        After closing, a file that was deleted is gone for good.
        """
        if self._project.vanished() and not self._rescued:
            try:
                kept = f"Your answers are kept in {self._rescue()}."
            except Damaged:
                if self._project.path.exists():  # It was restored.
                    return
                kept = "It was damaged, so restore its backup."
            except AnnotatorError as error:
                kept = f"No copy could be made: {error}"
            complain(None, f"{self._project.path} was moved, replaced or deleted. {kept}")

    def save_copy(self) -> None:
        """Ask where to save a copy of the project, and continue in it."""
        start = Path.home() / self._project.path.name
        kind = f"Projects (*{SUFFIX})"
        if path := ask_where(self.parent, "Continue in a copy", start, kind, confirm=True):
            self.continue_in(path)

    def continue_in(self, path: Path) -> None:
        """Save a copy of the project at `path`, and open it."""
        run_waiting(
            self.parent, "Copying…", partial(self._project.save_copy, path), can_cancel=False
        )
        self._copy = path, self._project.revision
        self.opener.open(path)

    def _warn(self, text: str, offer: Offer | None = None) -> None:
        """Show a warning that is withdrawn if the project's file comes back."""
        self._warnings.add(text)
        self.notices.warn(text, offer)

    def _offer_copy(self, text: str) -> None:
        self._warn(text, ("Continue in a copy…", self.save_copy))

    def _offer_restoring(self, text: str) -> None:
        restore = partial(self.opener.restore, self._project.path)
        self._warn(text, ("Restore the backup…", restore))

    def _unsaved(self, error: AnnotatorError) -> None:
        if self._project.vanished():
            self._warn(f"Not saved. {error}")
            # So that the next check offers the rescued copy again.
            self._troubled = False
        elif isinstance(error, Unwritable):
            self._offer_copy(f"Not saved. {error} Earlier answers are safe.")
        elif isinstance(error, Damaged):
            self._offer_restoring(f"Not saved. {error}")
        else:
            self.notices.failed.emit(f"Not done. {error}")

    def _check_files(self) -> FileStatus:
        """Check the files and keep the backup. Runs on a thread, since a disk may be slow."""
        project = self._project
        image = self.selection.image
        vanished = project.vanished()
        changed = False
        cache = picture = trouble = None
        try:
            if vanished:
                self._rescue()
            elif not (changed := project.changed_elsewhere()):
                self._displaced = project.back_up() or self._displaced
        except AnnotatorError as error:
            trouble = error
        with suppress(AnnotatorError):
            cache = None if vanished else project.cache_identity()
        with suppress(OSError, ValueError):
            stat = project.image_path(image).stat() if image != NONE else None
            picture = (image, stat.st_size, stat.st_mtime_ns) if stat else None
        return FileStatus(vanished, changed, cache, picture, trouble)

    def _react(self, seen: FileStatus) -> None:
        if QApplication.activeModalWidget():
            return
        if seen.vanished != self._gone:
            self._gone = seen.vanished
            self._troubled = False
            if not seen.vanished:
                while self._warnings:
                    self.notices.withdraw(self._warnings.pop())
                self.notices.announce("The project is back in its place.")
                self.pictures.forget()
                self.processes.start_over()
        if (seen.vanished or seen.trouble) and not self._troubled:
            self._report(seen)
        if displaced := self._displaced:
            self._displaced = None
            self.notices.warn(
                "An older or different file has taken the project's place. "
                f"The work that it lacks is kept in {displaced}.",
                ("Merge it in", partial(self.team.merge_in, [displaced])),
            )
        self._troubled = bool(seen.vanished or seen.trouble)
        if seen.changed and self._project.changed_elsewhere():
            self.document.reload()
        if seen.cache is not None and self._cache not in (None, seen.cache):
            self.notices.warn("The cache was deleted or damaged, so the images are analysed again.")
            self.processes.start_over()
        self._cache = self._cache if seen.cache is None else seen.cache
        if (
            seen.picture
            and self._file_stats.setdefault(seen.picture[0], seen.picture) != seen.picture
        ):
            self._file_stats[seen.picture[0]] = seen.picture
            self.pictures.forget()
            self.processes.start_over()
            self.images.check()

    def _report(self, seen: FileStatus) -> None:
        path = self._project.path
        open_ = self.opener.open
        kept = f" Your answers are kept in {self._rescued}." if self._rescued else ""
        if seen.vanished and path.exists():
            offer: Offer = "Open the new file", partial(open_, path)
            self._warn(f"Another file has taken the place of {path}.{kept}", offer)
        elif seen.vanished and kept:
            offer = "Continue there", lambda: open_(self._rescue())
            self._warn(f"{path} was moved or deleted.{kept}", offer)
        elif seen.vanished:
            self._offer_copy(f"{path} cannot be reached. Is its drive connected?")
        elif isinstance(seen.trouble, Damaged) and seen.trouble.path.resolve() == path:
            self._offer_restoring(str(seen.trouble))
        else:
            self._warn(f"The backup is not up to date. {seen.trouble}")
