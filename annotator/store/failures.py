"""What can go wrong with a project file, in the user's terms."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotator.common.errors import AnnotatorError


class ChangedElsewhere(AnnotatorError):
    """Another program wrote to the file since it was read."""


class NotAProject(AnnotatorError):
    """The file's header is not that of a project file."""


class Damaged(AnnotatorError):
    """The project file is corrupt."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: the project file is damaged ({cause}).")
        self.path = path


class Restorable(AnnotatorError):
    """The project file is damaged, and there is a backup."""


class Unwritable(AnnotatorError):
    """The project file cannot be written. Work can go on in a copy somewhere else."""


def primary_code(error: Exception) -> int:
    """An error's primary SQLite result code; 0 if it has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: Exception) -> bool:
    codes = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
    return isinstance(error, zlib.error) or primary_code(error) in codes


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn SQLite and zlib errors in the block into errors in the user's terms."""
    try:
        yield
    except (sqlite3.Error, zlib.error) as error:
        if is_damage(error):
            raise Damaged(path, error) from error
        if primary_code(error) == sqlite3.SQLITE_BUSY:
            raise AnnotatorError(f"{path}: another program is writing to it. Try again.") from error
        causes = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_READONLY: "it is read-only",
            sqlite3.SQLITE_CANTOPEN: "it cannot be written, as its disk is full or read-only",
            sqlite3.SQLITE_IOERR: "the disk failed, or is full",
        }
        if cause := causes.get(primary_code(error)):
            raise Unwritable(f"{path}: {cause}.") from error
        raise AnnotatorError(f"{path}: {str(error).rstrip('.')}.") from error
