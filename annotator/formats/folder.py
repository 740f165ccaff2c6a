"""A folder of images."""

import os
from pathlib import Path

from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.source import Entry, Source

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")


def read_folder(folder: Path) -> Source:
    """Every image below the folder, hidden ones aside, as a whole-image item."""
    source = Source(folder.resolve().name)
    names, others = list[str](), list[str]()
    for parent, folders, files in os.walk(folder, onerror=lambda e: others.append(e.filename)):
        folders[:] = [name for name in folders if not name.startswith(".") and not _ours(name)]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in files:
            if name.startswith(".") or _ours(name):
                continue
            # A name that is not valid text can be neither stored nor exported.
            readable = name.lower().endswith(IMAGE_SUFFIXES) and _is_text(prefix + name)
            (names if readable else others).append(prefix + name)
    if not names:
        raise AnnotatorError(f"{folder}: no images here ({', '.join(IMAGE_SUFFIXES)}).")
    source.entries = [Entry(image=name) for name in sorted(names)]
    if others:
        listed = some(sorted(name.encode(errors="replace").decode() for name in others), 3)
        source.warnings.append(f"{counted(len(others), 'other file')} skipped: {listed}.")
    return source


def folder_categories(image_names: list[str]) -> list[str]:
    """The name of the sub-folder that holds each image; all empty unless there are several."""
    names = [name.rpartition("/")[0].rpartition("/")[2] for name in image_names]
    return names if len(set(names) - {""}) > 1 else [""] * len(names)


def _ours(name: str) -> bool:
    return name.endswith((".annot", ".annot-cache", ".annot-journal"))


def _is_text(name: str) -> bool:
    return name == name.encode(errors="replace").decode()
