"""Lists the images and other files below a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
    ".bmp",
    ".gif",
    ".avif",
    ".heic",
    ".heif",
)


class Listing(NamedTuple):
    """Sorted paths below a folder, hidden ones aside."""

    images: list[str]
    others: list[str]


def list_folder(folder: Path) -> Listing:
    names = list[str]()
    others = list[str]()
    for parent, files in _walk(folder, others):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in files:
            if name.startswith(".") or _is_ignored(name):
                continue
            # A name that is not valid text can be neither stored nor exported.
            readable = name.lower().endswith(IMAGE_SUFFIXES) and _is_text(prefix + name)
            (names if readable else others).append(prefix + name)
    return Listing(sorted(names), sorted(others))


def _walk(folder: Path, unreadable: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each folder with its files. A link is followed unless it leads to or above a walked one."""
    walked = [folder.resolve()]

    def is_new(path: Path) -> bool:
        if not path.is_symlink():
            return path.resolve() not in walked if len(walked) > 1 else True
        target = path.resolve()
        if any(target.is_relative_to(old) or walked[0].is_relative_to(target) for old in walked):
            return False
        walked.append(target)
        return True

    for parent, folders, files in os.walk(
        folder, onerror=lambda error: unreadable.append(error.filename), followlinks=True
    ):
        shown = (
            name for name in sorted(folders) if not name.startswith(".") and not _is_ignored(name)
        )
        folders[:] = [name for name in shown if is_new(Path(parent, name))]
        yield parent, files


def _is_ignored(name: str) -> bool:
    return name.endswith((".annot", ".annot-cache", ".annot-backups", ".annot-journal", "__MACOSX"))


def _is_text(name: str) -> bool:
    return name == name.encode(errors="replace").decode()
