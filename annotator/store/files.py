"""Writing files whole or not at all, and failing in the user's terms."""

import hashlib
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.common.errors import AnnotatorError

STAGING = ".export-"
ABANDONED_SECONDS = 24 * 3600


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn system and SQLite errors in the block into an `AnnotatorError` that names the path."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AnnotatorError(f"{path}: {getattr(error, 'strerror', None) or error}.") from error


def _put(made: Path, target: Path) -> None:
    """Move a finished file or folder into its place.

    A file is flushed first, or a power cut could leave an empty one in the old one's place.
    """
    if made.is_file():
        with open(made, "rb+") as file:
            os.fsync(file.fileno())
    made.replace(target)


def is_writable(folder: Path) -> bool:
    # The administrator may write anywhere, but a folder marked read-only is meant to stay so.
    return os.access(folder, os.W_OK) and bool(folder.stat().st_mode & 0o222)


def private_folder(kind: Path, owner: Path) -> Path:
    """Make and return a folder for `owner`, for when its own place is read-only.

    It lies below `kind`, which is one of the user's own folders.
    """
    folder = kind / hashlib.sha256(os.fsencode(owner)).hexdigest()[:8]
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    temporary = path.with_name(f".{os.getpid()}-{path.name}")
    with reporting(path):
        try:
            temporary.touch()
            yield temporary
            _put(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A path of the same name in a hidden folder, for an export of one file or several."""
    home = path.absolute().parent
    prefix = f"{STAGING}{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}-"
    with reporting(path):
        # What killed exports left: of this same file, or too long ago to be still at work.
        for old in home.glob(f"{STAGING}*"):
            with suppress(OSError):
                if (
                    old.name.startswith(prefix)
                    or time.time() - old.stat().st_mtime > ABANDONED_SECONDS
                ):
                    shutil.rmtree(old)
        with TemporaryDirectory(prefix=prefix, dir=home) as folder:
            yield Path(folder, path.name)


def place_staged(temporary: Path, path: Path) -> None:
    """Move what was written under `staging` to its real place.

    A new folder appears at once. In one that exists, each file is replaced at once.
    """
    for made in sorted(temporary.parent.iterdir(), key=lambda made: made == temporary):
        target = path if made == temporary else path.with_name(made.name)
        if made.is_dir() and target.is_dir():
            for file in [file for file in made.rglob("*") if file.is_file()]:
                (target / file.relative_to(made)).parent.mkdir(parents=True, exist_ok=True)
                _put(file, target / file.relative_to(made))
        else:
            _put(made, target)


def relative_to(folder: Path, path: Path) -> str:
    """A path relative to a folder, with forward slashes.

    It is absolute only on another Windows drive. A linked file keeps its own name.
    """
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def rebaser(old: Path, new: Path) -> Callable[[str], str]:
    """A function that turns paths relative to `old` into paths relative to `new`."""
    moved = cache(lambda parent: relative_to(new, old / parent))

    def rebase(path: str) -> str:
        parent, _, name = path.rpartition("/")
        return f"{moved(parent)}/{name}".removeprefix("./")

    return rebase


def is_read_only(file: Path) -> bool:
    """Whether a database cannot be changed. Its journal needs the folder too."""
    return not (os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK))


def backup_folder(project: Path) -> Path:
    return project.with_name(project.name + "-backups")
