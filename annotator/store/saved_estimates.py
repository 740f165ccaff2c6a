"""The last estimates, kept in the cache so that reopening and exporting need no refit."""

import zipfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from annotator.labels.answers import What
from annotator.labels.estimates import Estimates, Support
from annotator.store.files import replacing, reporting


def save_estimates(folder: Path, what: What, estimates: Estimates, stamp: str) -> None:
    """`stamp` stands for everything that they were computed from."""
    arrays = asdict(estimates.support) if estimates.support else {}
    arrays |= {"values": estimates.values, "categories": estimates.categories}
    arrays["warnings"] = np.array(estimates.warnings, str)
    with reporting(folder):
        folder.mkdir(exist_ok=True)
    with replacing(folder / f"{what}.npz") as temporary:
        np.savez(temporary, stamp=stamp, basis=estimates.basis, **arrays)


def load_estimates(folder: Path, what: What, stamp: str, revision: int) -> Estimates | None:
    """None unless they were saved with this stamp."""
    try:
        with np.load(folder / f"{what}.npz") as saved:
            if str(saved["stamp"]) != stamp:
                return None
            fields = Support.__dataclass_fields__
            support = Support(*(saved[name] for name in fields)) if "words" in saved else None
            basis, warnings = str(saved["basis"]), tuple(saved["warnings"].tolist())
            return Estimates(
                revision, saved["values"], saved["categories"], support, basis, True, warnings
            )
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
