"""Which files are projects, and where a folder's or table's project lies."""

from pathlib import Path

import platformdirs

from annotator.store.files import is_writable, private_folder
from annotator.store.opening import is_database

SUFFIX = ".annot"


def is_project(path: Path) -> bool:
    """Whether a file is a project: by its ending, or by being a database, never a table."""
    if path.is_dir():
        return False
    return is_database(path) or path.suffix.lower() == SUFFIX


def project_path_for(source: Path) -> Path:
    """The path of a folder's or table's project: with it if writable, else in the user's data."""
    source = source.resolve()
    folder, name = (source, source.name) if source.is_dir() else (source.parent, source.stem)
    if not is_writable(folder) and not (folder / (name + SUFFIX)).exists():
        folder = private_folder(platformdirs.user_data_path("annotator"), source)
    return folder / (name + SUFFIX)
