"""Writing files whole or not at all, and failing in the user's terms."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
