"""The one front door to a project, for scripts, the command line and the window alike."""

import getpass
import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Concatenate, ParamSpec, Self

import numpy as np
import platformdirs

from annotator import __version__
from annotator.formats import registry
from annotator.formats.folder import folder_categories
from annotator.formats.long import write_questions
from annotator.formats.npz import read_vectors
from annotator.jobs.catalogue import Catalogue, take_snapshot
from annotator.jobs.crops import write_crops
from annotator.jobs.messages import Progress, Snapshot
from annotator.labels.answers import NO, YES, What
from annotator.labels.cells import Cells
from annotator.labels.draft import Draft
from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.importing import import_source, import_vectors
from annotator.labels.matrix import Matrix, Values
from annotator.labels.settings import Settings
from annotator.learn.audit import Audit
from annotator.learn.questions import Questions
from annotator.store.cache import Cache, cache_folder
from annotator.store.files import replacing, reporting
from annotator.store.project_file import MAGIC, ProjectFile, create_project_file
from annotator.store.saved_estimates import load_estimates, save_estimates

SUFFIX = ".annot"
P = ParamSpec("P")


@dataclass(frozen=True)
class ImportOptions:
    format: str | None = None
    images: Path | None = None
    """Where the named files are; by default the source's folder."""
    absent_is_no: bool = False
    author: str | None = None
    """By default the source's name."""
    what: What | None = None
    """What a wide table's columns are; by default attributes, unless all are existing tags."""
    folder_categories: bool = True
    accept_estimates: bool = False


class HoldsEstimates(AnnotatorError):
    """The table is one that this project exported as completed."""


def is_project(path: Path) -> bool:
    """By its name or by being a database, which is never a table to import."""
    if path.is_dir():
        return False
    with reporting(path), open(path, "rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(len(MAGIC)) == MAGIC


def project_path_for(source: Path) -> Path:
    """Where the window keeps the project for a folder or table: with it, if that is writable."""
    source = source.resolve()
    folder, name = (source, source.name) if source.is_dir() else (source.parent, source.stem)
    # The administrator may write anywhere, but a folder marked read-only is meant to stay so.
    writable = os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222
    if writable or (folder / (name + SUFFIX)).exists():
        return folder / (name + SUFFIX)
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
    folder = platformdirs.user_data_path("annotator") / digest
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / (name + SUFFIX)


class Project:
    """Every edit reaches the file before it reaches `labels`."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self._new = create and not path.exists()
        if self._new:
            create_project_file(path)
        self.file = ProjectFile(path)
        self.path = path.resolve()
        self.cache = Cache(cache_folder(self.path))
        self.author = getpass.getuser()
        try:
            self.reload()
        except AnnotatorError:
            self.file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(discard_if_new=failure is not None)

    def close(self, discard_if_new: bool = False) -> None:
        self.file.close()
        if discard_if_new and self._new and self.revision == 0:
            self.path.unlink()

    def reload(self) -> None:
        self.labels = self.file.read()
        saved = self.file.setting("models")
        self.settings = Settings(
            **{f.name: saved[f.name] for f in fields(Settings) if f.name in saved}
        )

    @property
    def revision(self) -> int:
        return self.file.revision

    def image_path(self, image: int) -> Path:
        return self.path.parent / self.labels.images.path[image]

    def save_settings(self) -> None:
        self.file.set_setting("models", asdict(self.settings))

    def info(self) -> dict[str, int]:
        labels = self.labels
        items, attributes = labels.items.live(), labels.attributes.live()
        cells = labels.sheets["attributes"].values[np.ix_(items, attributes)]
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
        self.file.commit(edit)
        self.labels.apply(edit)
        return edit

    def undo(self) -> Edit | None:
        if edit := self.file.step(True, self.labels):
            self.labels.revert(edit)
        return edit

    def redo(self) -> Edit | None:
        if edit := self.file.step(False, self.labels):
            self.labels.apply(edit)
        return edit

    # Files in and out

    def read_source(self, path: Path, options: ImportOptions) -> tuple[Edit, list[str]]:
        """The edit that imports a folder or table, yet to be committed, and warnings."""
        with reporting(path):
            source = registry.read_source(
                path, options.format, options.what, self.labels.tags.by_name()
            )
        if options.images and not options.images.is_dir():
            raise AnnotatorError(f"{options.images}: no such folder.")
        if path.is_dir() and options.folder_categories:
            names = folder_categories([entry.image for entry in source.entries])
            for entry, name in zip(source.entries, names, strict=True):
                entry.category = name
        fingerprint = registry.source_fingerprint(source)
        if (
            self.file.exported_completed(self._relative(path), fingerprint)
            and not options.accept_estimates
        ):
            raise HoldsEstimates(
                f"{path}: this project exported it as completed, so it holds estimates, which "
                "importing would turn into answers."
            )
        folder = self._relative(path if path.is_dir() else options.images or path.parent)

        def locate(name: str) -> str:
            spelt = name.replace("\\", "/")
            if os.path.isabs(spelt):
                return self._relative(Path(spelt))
            return os.path.normpath(f"{folder}/{spelt}").replace(os.sep, "/")

        @cache
        def exists(relative: str) -> bool:
            return os.path.isfile(os.path.join(self.path.parent, relative))

        draft = Draft(self.labels, options.author or source.name)
        try:
            return draft.edit, import_source(draft, source, locate, exists, options.absent_is_no)
        except AnnotatorError as error:
            raise AnnotatorError(f"{path}: {error}") from None

    def read_vectors(self, path: Path) -> tuple[Edit, list[str]]:
        with reporting(path):
            ids, vectors = read_vectors(path)
        draft = Draft(self.labels, self.author)
        return draft.edit, import_vectors(draft, path.name, ids, vectors)

    def export(
        self,
        path: Path,
        what: What = "attributes",
        values: Values = "completed",
        format: str | None = None,
        estimates: Estimates | None = None,
        confirmed: bool = True,
    ) -> Matrix:
        """Without `estimates`, they are first brought up to date."""
        self._refuse_as_target(path)
        if not confirmed and values != "answers":
            raise AnnotatorError(f"{path}: only an export of answers can leave out confirmed ones.")
        writer = registry.writer_name(path, format)
        with replacing(path) as temporary:
            estimates = estimates or (Estimates() if values == "answers" else self.estimates(what))
            matrix = Matrix.of(
                self.labels, what, values, estimates, self.labels.rows(what), confirmed
            )
            registry.WRITERS[writer](temporary, matrix)
            disguised = writer == "wide" and values == "completed" and not matrix.answered.all()
            fingerprint = registry.matrix_fingerprint(matrix) if disguised else None
            self.file.note_export(self._relative(path), fingerprint)
        return matrix

    def ask(
        self, path: Path, what: What, count: int, crops: Path | None = None
    ) -> tuple[int, list[str]]:
        """Write the best questions as a long table. Returns how many there were, and warnings."""
        self._refuse_as_target(path)
        if registry.writer_name(path, None) == "npz":
            raise AnnotatorError(f"{path}: questions are written as .csv or .tsv.")
        with replacing(path) as temporary:
            estimates = self.estimates(what)
            cells = self.cells(what, estimates)
            rows, columns = Questions(cells, estimates.likeness.at(cells.rows)).ranked(count)
            rows, columns, files, warnings = (
                cells.rows[rows],
                cells.columns[columns],
                None,
                list[str](),
            )
            if crops:
                files, warnings = write_crops(
                    crops, path.parent, self.path.parent, self.labels, what, rows
                )
            write_questions(temporary, self.labels, what, rows, columns, files)
            self.file.note_export(self._relative(path), None)
        return len(rows), warnings

    def _refuse_as_target(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX or path.resolve() == self.path:
            raise AnnotatorError(f"{path}: an export cannot take the place of a project.")

    def _relative(self, path: Path) -> str:
        """Absolute only on another Windows drive. A linked file keeps its own name."""
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        same_drive = path.drive == self.path.drive
        return Path(os.path.relpath(path, self.path.parent) if same_drive else path).as_posix()

    # Analysis and models

    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.path, self.labels, self.settings)

    def snapshot(self, what: What) -> Snapshot:
        return take_snapshot(self.labels, what, self.revision, self.settings)

    def analyse(self) -> Iterator[Progress]:
        # Imported late, like the learners: the window's process must never load them.
        from annotator.jobs.analysis import Analyser

        with reporting(self.cache.folder):
            yield from Analyser().run(self.catalogue())

    def estimates(self, what: What) -> Estimates:
        """Up to date: from the cache, or else fitted now."""
        if saved := self.saved_estimates(what):
            return saved
        from annotator.jobs.learners import Learner

        catalogue = self.catalogue()
        if catalogue.phrases:
            from annotator.jobs.analysis import Analyser

            list(Analyser().read_names(catalogue))
        _, estimates = Learner().fit(catalogue, self.snapshot(what))
        self.save_estimates(what, estimates)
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
        return load_estimates(self.cache.folder, what, self._stamp(), self.revision)

    def save_estimates(self, what: What, estimates: Estimates) -> None:
        save_estimates(self.cache.folder, what, estimates, self._stamp())

    def _stamp(self) -> str:
        with reporting(self.cache.folder):
            return repr((__version__, self.file.state(), self.settings, self.cache.state()))
