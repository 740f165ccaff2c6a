"""Lists the images and other files below a folder."""

import os
from pathlib import Path
from typing import NamedTuple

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


def _ours(name: str) -> bool:
    return name.endswith((".annot", ".annot-cache", ".annot-backups", ".annot-journal", "__MACOSX"))


def _is_text(name: str) -> bool:
    return name == name.encode(errors="replace").decode()
