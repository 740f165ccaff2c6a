"""The last estimates, kept in the cache so that reopening and exporting need no refit."""

import zipfile
import zlib
from dataclasses import fields
from pathlib import Path

import numpy as np

from annotator.labels.estimates import Estimates, Likeness
from annotator.labels.kinds import SheetKind
from annotator.store.files import replacing, reporting

ARRAYS = [name for name, value in vars(Estimates()).items() if isinstance(value, np.ndarray)]


def estimates_file(folder: Path, what: SheetKind) -> Path:
    return folder / f"{what}.npz"


def save_estimates(folder: Path, what: SheetKind, estimates: Estimates, stamp: str) -> None:
    """Save a sheet's estimates. `stamp` stands for everything that they were computed from."""
    arrays = vars(estimates.likeness) | {name: getattr(estimates, name) for name in ARRAYS}
    arrays["warnings"] = np.array(estimates.warnings, str)
    with reporting(folder):
        folder.mkdir(exist_ok=True)
    with replacing(estimates_file(folder, what)) as temporary:
        np.savez(temporary, stamp=stamp, basis=estimates.basis, **arrays)


def load_estimates(
    folder: Path, what: SheetKind, stamp: str, revision: int, outdated_too: bool = False
) -> Estimates | None:
    """A sheet's saved estimates. With another stamp they are outdated, and come as unsettled."""
    try:
        with np.load(estimates_file(folder, what)) as saved:
            is_current = str(saved["stamp"]) == stamp
            if not (is_current or outdated_too):
                return None
            likeness = {part.name: saved[part.name] for part in fields(Likeness)}
            return Estimates(
                revision if is_current else 0,
                basis=str(saved["basis"]),
                settled=is_current,
                warnings=tuple(saved["warnings"].tolist()),
                likeness=Likeness(**likeness),
                **{name: saved[name] for name in ARRAYS},
            )
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None
