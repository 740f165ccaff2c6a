"""A folder of images."""

import os
from pathlib import Path
from typing import NamedTuple

from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.source import Entry, Source

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")


class Listing(NamedTuple):
    """Sorted paths below a folder, hidden ones aside."""

    images: list[str]
    others: list[str]


def list_folder(folder: Path) -> Listing:
    names = list[str]()
    others = list[str]()
    for parent, folders, files in os.walk(folder, onerror=lambda e: others.append(e.filename)):
        folders[:] = [name for name in folders if not name.startswith(".") and not _ours(name)]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in files:
            if name.startswith(".") or _ours(name):
                continue
            # A name that is not valid text can be neither stored nor exported.
            readable = name.lower().endswith(IMAGE_SUFFIXES) and _is_text(prefix + name)
            (names if readable else others).append(prefix + name)
    return Listing(sorted(names), sorted(others))


def read_folder(folder: Path, listing: Listing) -> Source:
    """Every image as a whole-image item."""
    if not listing.images:
        raise AnnotatorError(f"{folder}: no images here ({', '.join(IMAGE_SUFFIXES)}).")
    source = Source(folder.resolve().name, "folder", [Entry(image=name) for name in listing.images])
    if others := [name.encode(errors="replace").decode() for name in listing.others]:
        source.warnings.append(f"{counted(len(others), 'other file')} skipped: {some(others, 3)}.")
    return source


def folder_categories(image_names: list[str]) -> list[str]:
    """The name of the sub-folder that holds each image; all empty unless there are several."""
    names = [name.rpartition("/")[0].rpartition("/")[2] for name in image_names]
    return names if len(set(names) - {""}) > 1 else [""] * len(names)


def _ours(name: str) -> bool:
    return name.endswith((".annot", ".annot-cache", ".annot-backups", ".annot-journal", "__MACOSX"))


def _is_text(name: str) -> bool:
    return name == name.encode(errors="replace").decode()
