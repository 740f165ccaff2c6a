"""The latest suggested objects, kept in the cache."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.arrays import Texts
from annotator.labels.suggestions import Suggestions
from annotator.store.files import replacing

FILE_NAME = "suggestions.npz"


def save_suggestions(folder: Path, suggestions: Suggestions, paths: Texts) -> None:
    """`paths` are the images', by row."""
    arrays: dict[str, Any] = vars(suggestions) | {"kinds": suggestions.kinds.astype(str)}
    with replacing(folder / FILE_NAME) as temporary:
        np.savez_compressed(temporary, paths=paths.astype(str), **arrays)


def load_suggestions(folder: Path, paths: Texts) -> Suggestions:
    """Those on images that still have the path that they had."""
    try:
        with np.load(folder / FILE_NAME) as saved:
            arrays = dict(saved)
        earlier = arrays.pop("paths")[: len(paths)].astype(object)
        suggestions = Suggestions(**arrays | {"kinds": arrays["kinds"].astype(object)})
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return Suggestions()
    unmoved = np.flatnonzero(earlier == paths[: len(earlier)])
    return suggestions.take(np.isin(suggestions.images, unmoved))
