"""Writing files whole or not at all, and failing in the user's terms."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator.labels.errors import AnnotatorError


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AnnotatorError(f"{path}: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    temporary = path.with_name(f".{os.getpid()}-{path.name}")
    with reporting(path):
        try:
            temporary.touch()
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A path of the same name in a hidden folder, for an export of one file or several."""
    with (
        reporting(path),
        TemporaryDirectory(prefix=".export-", dir=path.absolute().parent) as folder,
    ):
        yield Path(folder, path.name)


def place_staged(temporary: Path, path: Path) -> None:
    """A new folder appears at once. In one that exists, each file is replaced at once."""
    for made in sorted(temporary.parent.iterdir(), key=lambda made: made == temporary):
        target = path if made == temporary else path.with_name(made.name)
        if made.is_dir() and target.is_dir():
            for file in [file for file in made.rglob("*") if file.is_file()]:
                (target / file.relative_to(made)).parent.mkdir(parents=True, exist_ok=True)
                file.replace(target / file.relative_to(made))
        else:
            made.replace(target)


def relative_to(folder: Path, path: Path) -> str:
    """Absolute only on another Windows drive. A linked file keeps its own name."""
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
