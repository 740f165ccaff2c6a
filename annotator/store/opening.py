"""Making a project file, and connecting to one of any released format."""

import sqlite3
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from annotator.common.errors import AnnotatorError
from annotator.store.failures import Damaged, NotAProject, explaining
from annotator.store.files import backup_folder, is_read_only, replacing, reporting
from annotator.store.migrations import current_format, format_of, migrate
from annotator.store.schema import APPLICATION_ID, SCHEMA

MAGIC = b"SQLite format 3\0"


class _Connection(sqlite3.Connection):
    """Can be referred to weakly, unlike its base."""

    file: tuple[int, int]

    def close(self) -> None:
        _connections.discard(self)
        super().close()


_connections: WeakSet[_Connection] = WeakSet()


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
    if not _is_connected(path):
        _check_header(path)
    with explaining(path), ExitStack() as failing:
        db = failing.enter_context(closing(_connect(path)))
        # Asked of SQLite, since the header may be that of a migration yet to be rolled back.
        found = format_of(db)
        _refuse_newer(path, found)
        if found < 1:
            raise Damaged(path, f"there is no format {found}")
        if found < current_format():
            try:
                if not upgrade or is_read_only(path):
                    return Connected(_stand_in(db), is_stand_in=True)
                _keep_old_format(db, path.resolve(), found)
                migrate(db)
            except (ValueError, LookupError, TypeError) as error:
                raise Damaged(path, error) from error
        failing.pop_all()
        return Connected(db, is_stand_in=False)


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(
        path, timeout=10, isolation_level=None, check_same_thread=False, factory=_Connection
    )
    # On macOS a plain sync leaves the data in the drive's own cache. Other systems ignore this.
    db.execute("PRAGMA fullfsync = ON")
    if path:
        db.file = _identity(Path(path))
        _connections.add(db)
    return db


def _identity(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_dev, stat.st_ino


def _is_connected(path: Path) -> bool:
    return path.is_file() and any(db.file == _identity(path) for db in list(_connections))


def is_database(path: Path) -> bool:
    """One that is open here is not read: on POSIX, closing it would drop SQLite's locks."""
    if _is_connected(path):
        return True
    with reporting(path), open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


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
