"""The one front door to a project, for scripts, the command line and the window alike."""

import getpass
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Concatenate, ParamSpec, Self

import numpy as np
import platformdirs

from annotator import __version__
from annotator.formats.npz import holds_vectors, read_vectors
from annotator.jobs import exporter, importer, relinking, team
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.exporter import Exported, ExportOptions, OverwritesSource
from annotator.jobs.importer import HoldsEstimates, ImportOptions
from annotator.jobs.messages import Progress
from annotator.jobs.question_table import write_question_table
from annotator.jobs.snapshot import Snapshot
from annotator.labels.arrays import block
from annotator.labels.cells import Cells
from annotator.labels.draft import Draft
from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.importing import import_vectors
from annotator.labels.records import NO, YES, What
from annotator.labels.settings import Settings
from annotator.labels.source import Source
from annotator.learn.audit import Audit
from annotator.learn.evaluation import Evaluation, evaluate
from annotator.store import backups
from annotator.store.backups import restore
from annotator.store.cache import Cache, cache_folder
from annotator.store.failures import ChangedElsewhere, Damaged, NotAProject, Restorable, Unwritable
from annotator.store.files import private_folder, reporting
from annotator.store.places import SUFFIX, is_project, project_path_for
from annotator.store.project_file import ProjectFile, create_project_file
from annotator.store.saved_estimates import load_estimates, save_estimates

__all__ = [
    "SUFFIX",
    "ChangedElsewhere",
    "Damaged",
    "ExportOptions",
    "HoldsEstimates",
    "ImportOptions",
    "OverwritesSource",
    "Project",
    "Restorable",
    "Unwritable",
    "is_project",
    "project_path_for",
    "restore",
]

P = ParamSpec("P")


class Project:
    """Every edit reaches the file before it reaches `labels`."""

    def __init__(self, path: Path, create: bool = False) -> None:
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
                self.reload()
                self.author: str = self.file.setting("author").get("name") or getpass.getuser()
                failing.pop_all()
        except (Damaged, NotAProject) as error:
            if backups.list_backups(self.path):
                raise Restorable(str(error)) from error
            raise
        self._edited = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(discard_if_new=failure is not None)

    def close(self, discard_if_new: bool = False, stop: Callable[[], bool] = bool) -> None:
        """`stop` cuts the last backup short."""
        try:
            if self._edited and not self.file.vanished() and (kept := self.back_up(stop)):
                logging.warning("%s lacks earlier work, which is kept in %s.", self.path, kept)
        except AnnotatorError as error:
            logging.warning("The backup is not up to date. %s", error)
        self._edited = False
        self.file.close()
        if discard_if_new and self._new and self.revision == 0:
            self.path.unlink()

    def reload(self) -> None:
        self.labels = self.file.read()
        self._backed_up = -1
        saved = self.file.setting("models")
        saved["learn_from"] = tuple(saved.get("learn_from", ()))
        self.settings = Settings(
            **{f.name: saved[f.name] for f in fields(Settings) if f.name in saved}
        )

    @property
    def read_only(self) -> bool:
        return not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK))

    @property
    def revision(self) -> int:
        return self.file.revision

    def image_path(self, image: int) -> Path:
        return self.path.parent / self.labels.images.path[image]

    def save_settings(self) -> None:
        self.file.set_setting("models", asdict(self.settings))

    def sign_as(self, author: str) -> None:
        self.file.set_setting("author", {"name": author})
        self.author = author

    def info(self) -> dict[str, int]:
        labels = self.labels
        items = labels.items.live()
        attributes = labels.attributes.live()
        cells = block(labels.sheets["attributes"].values, items, attributes)
        return {
            "images": len(labels.images.live()),
            "items": len(items),
            "attributes": len(attributes),
            "categories": len(labels.categories.live()),
            "tags": len(labels.tags.live()),
            "yes": int(np.count_nonzero(cells == YES)),
            "no": int(np.count_nonzero(cells == NO)),
        }

    # Editing

    def edit(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> Edit | None:
        """Make one of `labels.operations`. None if it changes nothing."""
        draft = Draft(self.labels, self.author)
        operation(draft, *args, **kwargs)
        return self.commit(draft.edit)

    def commit(self, edit: Edit) -> Edit | None:
        if edit.empty:
            return None
        seen = self.revision
        self.file.commit(edit)
        self._edited = True
        # Another program gave answers meanwhile, if the revision did not move on.
        self.labels.apply(edit) if self.revision > seen else self.reload()
        return edit

    def undo(self) -> Edit | None:
        if edit := self.file.step(True, self.labels):
            self.labels.revert(edit)
            self._edited = True
        return edit

    def redo(self) -> Edit | None:
        if edit := self.file.step(False, self.labels):
            self.labels.apply(edit)
            self._edited = True
        return edit

    # Keeping it safe

    def back_up(self, stop: Callable[[], bool] = bool) -> Path | None:
        """If another file has taken the project's place, returns where its old work is kept."""
        revision = self.revision
        if revision in (0, self._backed_up) or self.read_only:
            return None
        displaced = backups.back_up(self.file, stop)
        self._backed_up = -1 if stop() else revision
        return displaced

    def save_copy(self, path: Path) -> None:
        """With its history, and pointing at the same images."""
        if path.exists() and path.samefile(self.path if self.path.exists() else path.parent):
            raise AnnotatorError(f"{path}: this is the open project. Choose another place.")
        self.file.copy_to(path)
        with Project(path) as copy:
            copy.edit(relinking.rebase, self.path.parent, copy.path.parent)

    def rescue(self) -> Path:
        """Copies a project whose file has gone to the user's data folder."""
        folder = private_folder(platformdirs.user_data_path("annotator") / "rescued", self.path)
        self.save_copy(
            path := folder / f"{self.path.stem} {time.strftime('%Y-%m-%d %H%M%S')}{SUFFIX}"
        )
        return path

    # Files in and out

    def read(self, path: Path, options: ImportOptions) -> Source:
        return importer.read(self.file, self.labels, path, options)

    def plan(self, path: Path, source: Source, options: ImportOptions) -> tuple[Edit, list[str]]:
        """The edit that imports what was read, yet to be committed, and warnings."""
        return importer.plan(self.file, self.labels, path, source, options)

    def read_source(self, path: Path, options: ImportOptions) -> tuple[Edit, list[str]]:
        if holds_vectors(path):
            return self.read_vectors(path)
        return self.plan(path, self.read(path, options), options)

    def read_vectors(self, path: Path) -> tuple[Edit, list[str]]:
        with reporting(path):
            ids, vectors = read_vectors(path)
        draft = Draft(self.labels, self.author)
        return draft.edit, import_vectors(draft, path.name, ids, vectors)

    def export(
        self, path: Path, options: ExportOptions, estimates: Estimates | None = None
    ) -> Exported:
        """Without `estimates`, they are first brought up to date."""

        def current() -> Estimates:
            return estimates or self.estimates(options.what)

        return exporter.export(self.file, self.labels, self.catalogue, current, path, options)

    def ask(
        self, path: Path, what: What, count: int, crops: Path | None = None
    ) -> tuple[int, list[str]]:
        return write_question_table(
            self.file, self.labels, self.estimates, path, what, count, crops
        )

    def check_images(self, stop: Callable[[], bool] = bool) -> relinking.Checked:
        return relinking.check_images(self.file, self.labels.images, stop)

    def find_images(self, folder: Path) -> relinking.Findings:
        if not folder.is_dir():
            raise AnnotatorError(f"{folder}: no such folder.")
        return relinking.find_images(self.file, self.labels, folder)

    def relink(self, found: relinking.Findings, accept_different: bool) -> Edit | None:
        different = found.different if accept_different else {}
        edit = self.edit(
            relinking.relink, self.file.folder, found.by_content | found.by_name | different
        )
        with reporting(self.file.folder):
            seen = found.by_name | different
            self.file.set_fingerprints({i: relinking.fingerprint(path) for i, path in seen.items()})
        return edit

    def refuse_target(self, path: Path) -> None:
        """If it is a project, a source or an image."""
        exporter.refuse_targets(self.file, self.labels, [path], overwrite=False)

    def evaluate(
        self, path: Path, what: What, options: ImportOptions, estimates: Estimates | None = None
    ) -> Evaluation:
        truth = importer.reference(self.file, self.labels, path, what, options)
        cells = self.cells(what, estimates or self.estimates(what))
        result = evaluate(cells, truth[np.ix_(cells.rows, cells.columns)])
        if not result.cells:
            raise AnnotatorError(f"{path}: it answers none of the project's open cells of {what}.")
        return result

    # Teams

    def split(self, folder: Path, people: Sequence[str], overlap: float) -> dict[Path, int]:
        return team.split(self.file, self.labels, folder, people, overlap)

    def plan_merge(self, others: Sequence[Path]) -> team.Merge:
        return team.plan_merge(self.file, self.labels, self.author, others)

    # Analysis and models

    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.path, self.labels, self.settings)

    def snapshot(self, what: What) -> Snapshot:
        return Snapshot.of(self.labels, what, self.revision, self.settings)

    def analyse(self, scheduler: str = "") -> Iterator[Progress]:
        """On this machine, or on the Dask cluster at that address."""
        # Imported late, like the learners: the window's process must never load them.
        from annotator.jobs.analysis import Analyser
        from annotator.jobs.pools import cluster_pool, local_pool

        with cluster_pool(scheduler) if scheduler else local_pool() as pool:
            yield from Analyser(pool).run(self.catalogue())

    def estimates(self, what: What) -> Estimates:
        """Up to date: from the cache, or else fitted now."""
        if saved := self.saved_estimates(what):
            return saved
        from annotator.jobs.learners import Learner

        catalogue = self.catalogue()
        if catalogue.phrases:
            from annotator.jobs.analysis import Analyser
            from annotator.jobs.pools import local_pool

            with local_pool() as pool:
                list(Analyser(pool).read_names(catalogue))
        # Taken first, since a window's analysis may fill the cache meanwhile.
        stamp = self._stamp()
        (_, estimates) = Learner().fit(catalogue, self.snapshot(what))
        with suppress(AnnotatorError):
            save_estimates(self.cache.folder, what, estimates, stamp)
        return estimates

    def cells(self, what: What, estimates: Estimates) -> Cells:
        """All that are learnt from."""
        labels = self.labels
        return Cells(labels, what, estimates, labels.rows(what), labels.terms(what).live())

    def audit(self) -> Audit | None:
        """The latest one."""
        saved = self.file.setting("audit")
        return Audit(**saved) if saved else None

    def save_audit(self, audit: Audit) -> None:
        self.file.set_setting("audit", asdict(audit))

    def saved_estimates(self, what: What) -> Estimates | None:
        if not (self.cache.folder / f"{what}.npz").exists():
            return None
        return load_estimates(self.cache.folder, what, self._stamp(), self.revision)

    def save_estimates(self, what: What, estimates: Estimates) -> None:
        save_estimates(self.cache.folder, what, estimates, self._stamp())

    def _stamp(self) -> str:
        return repr((__version__, self.file.state, self.settings, self.cache.state()))
