"""Remembers the files that were written, to replace only those and to know them on import."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from annotator.common.errors import AnnotatorError
from annotator.store.files import relative_to, reporting
from annotator.store.opening import create_project_file
from annotator.store.project_file import ProjectFile

# Only the newest exports' values are kept, so that a project stays small.
MOST_EXPORTS = 100
MOST_BYTES = 64 * 2**20


class ExportLayout(NamedTuple):
    """What an export looks like from the outside."""

    digest: str
    format: str = ""
    """Empty for an export of an earlier release, whose values are not known."""
    headers: Sequence[str] = ()
    """A table's folded headers, without those of its marks."""
    is_distinctive: bool = False
    """Whether no table that the project had imported has those headers."""
    holds_estimates: bool = True
    learnt: Sequence[str] = ()
    """The names of the fields and tags that were learnt."""


class LoggedExport(NamedTuple):
    number: int
    path: str
    layout: ExportLayout


def digest_of(path: Path) -> str:
    with reporting(path), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ExportLog:
    """The log in one project file."""

    def __init__(self, file: ProjectFile) -> None:
        self._file = file

    def spelling(self, path: Path) -> str:
        return relative_to(self._file.folder, path)

    def note_files(self, digests: Mapping[Path, str]) -> None:
        rows = [(self.spelling(path), digest) for path, digest in digests.items()]
        with self._file.transaction("IMMEDIATE") as db:
            db.executemany("INSERT OR IGNORE INTO written_files VALUES (?, ?)", rows)

    def digests(self, path: Path) -> set[str]:
        """Those of all that has been written to a path."""
        with self._file.transaction() as db:
            query = "SELECT digest FROM written_files WHERE path = ?"
            return {digest for (digest,) in db.execute(query, (self.spelling(path),))}

    def note_cells(self, path: Path | None, layout: ExportLayout, cells: bytes) -> None:
        """A data frame has no path. Frames are counted apart, so that they push out no file."""
        row = self.spelling(path) if path else "", json.dumps(layout._asdict()), cells
        with self._file.transaction("IMMEDIATE") as db:
            db.execute("DELETE FROM written_cells WHERE (path, layout, cells) = (?, ?, ?)", row)
            db.execute("INSERT INTO written_cells (path, layout, cells) VALUES (?, ?, ?)", row)
            db.execute(
                """DELETE FROM written_cells WHERE id IN (
                     SELECT id FROM (
                       SELECT id, count() OVER newest AS place, sum(size) OVER newest AS total
                       FROM (SELECT id, path, length(cells) AS size FROM written_cells) WHERE size
                       WINDOW newest AS (PARTITION BY path = '' ORDER BY id DESC))
                     WHERE place > ? OR (place > 1 AND total > ?))""",
                (MOST_EXPORTS, MOST_BYTES),
            )

    def exports(self) -> list[LoggedExport]:
        """The newest first."""
        with self._file.transaction() as db:
            rows = db.execute("SELECT id, path, layout FROM written_cells ORDER BY id DESC")
            return [LoggedExport(n, path, ExportLayout(**json.loads(own))) for n, path, own in rows]

    def cells(self, export: LoggedExport) -> bytes:
        with self._file.transaction() as db:
            query = "SELECT cells FROM written_cells WHERE id = ?"
            return db.execute(query, (export.number,)).fetchone()[0]


@contextmanager
def personal_log(create: bool = True) -> Iterator[ExportLog | None]:
    """The user's own log, for `apply` and read-only projects. None if it cannot be had.

    Without one, files are only refused more often.
    """
    path = platformdirs.user_data_path("annotator") / "exports.sqlite"
    file = None
    with suppress(OSError, AnnotatorError):
        if create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            create_project_file(path)
        file = ProjectFile(path)
    try:
        yield ExportLog(file) if file and not file.read_only else None
    finally:
        if file:
            file.close()
