"""A project file and its labels in memory: opening, editing and keeping it safe."""

import getpass
import logging
import math
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self

import numpy as np
import platformdirs

from annotator.common.arrays import Ints, block
from annotator.common.errors import AnnotatorError
from annotator.common.levels import Levels
from annotator.common.tasks import Cancelled, with_time_limit
from annotator.exchange import relinking
from annotator.labels.edit import Edit
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.details import detail_named
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import NO, YES
from annotator.labels.settings import EXACT_ENCODER, QUICK_ENCODER, Settings
from annotator.store import backups
from annotator.store.cache.analysis_cache import Cache, cache_folder
from annotator.store.failures import Damaged, NotAProject, Restorable
from annotator.store.files import private_folder
from annotator.store.opening import create_project_file
from annotator.store.places import SUFFIX
from annotator.store.project_file import ProjectFile
from annotator.vision.installing import has_torch
from annotator.vision.picture_file import PictureFile, measured_levels

P = ParamSpec("P")


def _encoder_for_this_computer() -> str:
    """An NVIDIA card is quicker without rounding than a processor is with it."""
    may_use_card = shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    return EXACT_ENCODER if may_use_card and has_torch() else QUICK_ENCODER


class StoredChange(NamedTuple):
    """What has happened in the file, and is yet to be applied to the labels in memory."""

    edit: Edit | None = None
    undone: bool = False
    fresh: tuple[Labels, Settings] | None = None
    """The whole project, if it had to be read again."""


class StoredProject:
    """A project file and its labels in memory. Every edit reaches the file first.

    A change has two steps. The slow one, `store…` or `reread`, leaves the labels alone, so any
    thread may take it. `apply` then changes them, and must stay on one thread."""

    labels: Labels
    settings: Settings

    def __init__(self, path: Path, create: bool = False) -> None:
        self._edited = False
        self._new = create and not path.exists()
        if self._new:
            create_project_file(path)
        self.path = path.resolve()
        if not path.exists() and backups.list_backups(self.path):
            raise Restorable(f"{path}: no such file.")
        self.cache = Cache(cache_folder(self.path))
        try:
            with ExitStack() as failing:
                self.file = failing.enter_context(closing(ProjectFile(path)))
                if self._new:
                    self.file.set_setting("models", {"usual_encoder": _encoder_for_this_computer()})
                self.reload()
                self.author: str = self.file.setting("author").get("name") or getpass.getuser()
                failing.pop_all()
        except (Damaged, NotAProject) as error:
            if backups.list_backups(self.path):
                raise Restorable(str(error)) from error
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(discard_if_new=failure is not None)

    def close(self, discard_if_new: bool = False, backup_seconds: float = math.inf) -> None:
        """Bring the backup up to date, if that takes no longer than allowed, and close."""
        try:
            if self._edited and not self.vanished():
                kept = with_time_limit(backup_seconds).run(self.back_up)
                if kept:
                    logging.warning("%s lacks earlier work, which is kept in %s.", self.path, kept)
        except Cancelled:
            pass
        except AnnotatorError as error:
            logging.warning("The backup is not up to date. %s", error)
        self._edited = False
        self.file.close()
        if discard_if_new and self._new and self.revision == 0:
            self.path.unlink()

    def reload(self) -> None:
        self.apply(self.reread())

    @property
    def read_only(self) -> bool:
        return self.file.read_only

    @property
    def revision(self) -> int:
        return self.file.revision

    def image_path(self, image: int) -> Path:
        return self.path.parent / self.labels.images.path[image]

    def picture_file(self, image: int) -> PictureFile:
        return PictureFile.of(self.path.parent, self.labels.images, image, self.settings.levels)

    def region_map(self, image: int) -> Ints | None:
        """Each pixel's region, if the image has been cut as its file is now."""
        state = self.cache.file_state(self.labels.images.address(image))
        with suppress(OSError):
            if state and state.matches(self.image_path(image).stat()):
                return self.cache.region_map(digest=state.digest)
        return None

    def cache_identity(self) -> int:
        """A number that identifies the cache, and changes if it is deleted or discarded."""
        return self.cache.birth()

    def vanished(self) -> bool:
        """Whether the project's path no longer leads to the file that is open."""
        return self.file.vanished()

    def changed_elsewhere(self) -> bool:
        return self.file.changed_elsewhere()

    def expect_many_edits(self) -> None:
        """Makes small edits quicker, until the project is closed."""
        self.file.keep_journal()

    def remembered(self, name: str) -> dict[str, Any]:
        """The state that the window saved under a name when it closed. It holds nobody's work."""
        return self.file.setting(name)

    def remember(self, name: str, value: dict[str, Any]) -> None:
        self.file.set_setting(name, value)

    def save_settings(self) -> None:
        self.file.set_setting("models", asdict(self.settings))

    def set_levels(self, levels: Levels) -> None:
        """Show deep pictures by these levels, and measure the ranges that they lack."""
        levels = measured_levels(self.path.parent, self.labels.images, levels)
        if levels != self.settings.levels:
            self.settings = replace(self.settings, levels=levels)
            if not self.read_only:
                # The other settings may be on trial.
                self.file.set_setting("models", self.file.setting("models") | {"levels": levels})

    def ignore_details(self, names: Iterable[str]) -> None:
        """Change the settings, without saving them. Refuses a name that is no detail."""
        known = self.labels.details()
        ignored = tuple(detail_named(known, name) for name in names)
        self.settings = replace(self.settings, ignored_details=ignored)

    def keep_commits(self, commits: Mapping[str, str]) -> None:
        """Pin the networks that are not pinned yet to these commits, by name."""
        if commits.keys() <= self.settings.commits.keys():
            return
        self.settings = replace(self.settings, commits={**commits, **self.settings.commits})
        if not self.read_only:
            # The other settings may be on trial.
            saved = self.file.setting("models")
            self.file.set_setting("models", saved | {"commits": self.settings.commits})

    def sign_as(self, author: str) -> None:
        self.file.set_setting("author", {"name": author})
        self.author = author

    def info(self) -> dict[str, int]:
        """Counts of the images, items and terms, and of the yes and no answers for attributes."""
        labels = self.labels
        items = labels.items.live()
        attributes = labels.attributes.live()
        cells = block(labels.sheets[ATTRIBUTES].values, items, attributes)
        return {
            "images": len(labels.images.live()),
            "items": len(items),
            "fields": len(labels.fields),
            "attributes": len(attributes),
            "categories": len(labels.categories.live()),
            "tags": len(labels.tags.live()),
            "yes": int(np.count_nonzero(cells == YES)),
            "no": int(np.count_nonzero(cells == NO)),
        }

    # Editing

    def draft(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> Edit:
        """The edit that one of `labels.edits` would make."""
        draft = Draft(self.labels, self.author)
        operation(draft, *args, **kwargs)
        return draft.edit

    def store(self, edit: Edit) -> StoredChange:
        """Write an edit to the file, leaving the labels in memory for `apply` to change."""
        if edit.empty:
            return StoredChange()
        seen = self.revision
        self.file.commit(edit)
        # Another program gave answers meanwhile, if the revision did not move on.
        return StoredChange(edit) if self.revision > seen else self.reread()._replace(edit=edit)

    def store_step(self, undo: bool) -> StoredChange:
        """Undo the last edit, or redo the last undone one."""
        return StoredChange(self.file.step(undo, self.labels), undone=undo)

    def reread(self) -> StoredChange:
        """Read the labels and settings from the file again, for `apply` to take up."""
        labels = self.file.read()
        saved = self.file.setting("models")
        for name in ("learn_from", "ignored_details"):
            saved[name] = tuple(saved.get(name, ()))
        saved.setdefault("usual_encoder", EXACT_ENCODER)
        saved["levels"] = Levels.from_json(saved.get("levels", ()))
        known = {field.name: saved[field.name] for field in fields(Settings) if field.name in saved}
        return StoredChange(fresh=(labels, Settings(**known)))

    def apply(self, change: StoredChange) -> Edit | None:
        """Bring a stored change into memory, and return its edit, if any.

        This is the one place where an open project's labels change.
        """
        if change.fresh:
            self.labels, self.settings = change.fresh
            self._backed_up = -1
        elif change.edit and change.undone:
            self.labels.revert(change.edit)
        elif change.edit:
            self.labels.apply(change.edit)
        self._edited |= change.edit is not None
        if change.fresh or (change.edit and change.edit.changes_any("images", "path", "removed")):
            # A disk that is full must not fail an edit that is stored already.
            with suppress(AnnotatorError):
                self.set_levels(self.settings.levels)
        return change.edit

    def edit(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> Edit | None:
        """Draft, store and apply. None if the operation changes nothing."""
        return self.commit(self.draft(operation, *args, **kwargs))

    def commit(self, edit: Edit) -> Edit | None:
        """Store and apply an edit. None if it is empty."""
        return self.apply(self.store(edit))

    def undo(self) -> Edit | None:
        return self.apply(self.store_step(undo=True))

    def redo(self) -> Edit | None:
        return self.apply(self.store_step(undo=False))

    def step_title(self, undo: bool) -> str | None:
        """The title of the edit that undo, or redo, would act on."""
        return self.file.next_title(undo)

    # Keeping it safe

    def back_up(self) -> Path | None:
        """Bring the backup up to date.

        If another file has taken the project's place, returns where its old work is kept.
        """
        revision = self.revision
        if revision in (0, self._backed_up) or self.read_only:
            return None
        displaced = backups.back_up(self.file)
        self._backed_up = revision
        return displaced

    def save_copy(self, path: Path) -> None:
        """Save a copy of the project, with its history, that points at the same images."""
        if path.exists() and path.samefile(self.path if self.path.exists() else path.parent):
            raise AnnotatorError(f"{path}: this is the open project. Choose another place.")
        self.file.copy_to(path)
        with StoredProject(path) as copy:
            copy.edit(relinking.rebase, self.path.parent, copy.path.parent)

    def rescue(self) -> Path:
        """Copies a project whose file has gone to the user's data folder."""
        folder = private_folder(platformdirs.user_data_path("annotator") / "rescued", self.path)
        self.save_copy(
            path := folder / f"{self.path.stem} {time.strftime('%Y-%m-%d %H%M%S')}{SUFFIX}"
        )
        return path
