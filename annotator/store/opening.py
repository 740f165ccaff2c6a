"""Making a project file, and connecting to one of any released format."""

import sqlite3
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from annotator.common.errors import AnnotatorError
from annotator.store.failures import Damaged, NotAProject, explaining
from annotator.store.files import backup_folder, is_read_only, replacing, reporting
from annotator.store.migrations import current_format, format_of, migrate
from annotator.store.schema import APPLICATION_ID, SCHEMA

MAGIC = b"SQLite format 3\0"


class Connected(NamedTuple):
    """An open connection to a project file, or to a stand-in for it."""

    db: sqlite3.Connection
    is_stand_in: bool
    """Whether `db` is a temporary, upgraded copy of a file that must not be changed."""


def create_project_file(path: Path) -> None:
    with replacing(path) as temporary, closing(_connect(temporary)) as db:
        db.executescript("BEGIN;" + SCHEMA)
        db.execute("INSERT INTO project VALUES (?, 0, 0)", (uuid.uuid4().hex,))
        db.commit()
        migrate(db)


def connect_to_project(path: Path, upgrade: bool) -> Connected:
    """A connection to the project in today's format.

    An older file is backed up and then migrated. If it is read-only, or `upgrade` is false, it is
    left alone, and a stand-in is read instead.
    """
    _check_header(path)
    with explaining(path), ExitStack() as failing:
        db = failing.enter_context(closing(_connect(path)))
        # Asked of SQLite, since the header may be that of a migration yet to be rolled back.
        found = format_of(db)
        _refuse_newer(path, found)
        if found < 1:
            raise Damaged(path, f"there is no format {found}")
        if found < current_format():
            if not upgrade or is_read_only(path):
                return Connected(_stand_in(db), is_stand_in=True)
            _keep_old_format(db, path.resolve(), found)
            migrate(db)
        failing.pop_all()
        return Connected(db, is_stand_in=False)


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)


def _check_header(path: Path) -> None:
    """Read the header ourselves: SQLite may write to a file just by opening it."""
    if path.is_dir():
        raise AnnotatorError(f"{path}: a folder. Name the project file, which ends in .annot.")
    with reporting(path), open(path, "rb") as file:
        header = file.read(100)
    if not header.startswith(MAGIC) or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise NotAProject(f"{path}: not an annotator project.")
    _refuse_newer(path, int.from_bytes(header[60:64]))


def _refuse_newer(path: Path, found: int) -> None:
    if found > current_format():
        raise AnnotatorError(
            f"{path}: written by a newer annotator (format {found}; this one reads up to "
            f"{current_format()}). Upgrade to open it."
        )


def _keep_old_format(db: sqlite3.Connection, project: Path, found: int) -> None:
    """Copy the file to its backup folder, where the release that wrote it can still open it."""
    folder = backup_folder(project)
    with reporting(folder):
        folder.mkdir(exist_ok=True)
    kept = folder / time.strftime(f"format-{found}-%Y-%m-%d-%H%M%S.annot")
    with replacing(kept) as temporary, closing(_connect(temporary)) as copy:
        db.backup(copy)


def _stand_in(db: sqlite3.Connection) -> sqlite3.Connection:
    """A temporary, read-only copy of a database, migrated to today's format."""
    # An empty name gives a temporary file, which SQLite deletes on closing.
    copy = _connect("")
    db.backup(copy)
    migrate(copy)
    # An answer written here would be lost.
    copy.execute("PRAGMA query_only = ON")
    return copy
