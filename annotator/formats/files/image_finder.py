"""Finds the image files that an annotation file names."""

import os
from functools import cache
from pathlib import Path

from annotator.formats.files.listing import IMAGE_SUFFIXES

USUAL = (".", "images", "JPEGImages", "../images", "../JPEGImages", "..")
"""Where datasets keep their images, seen from the annotation file."""


def parts_of(name: str) -> list[str]:
    """The folders and file name in a path, whichever slashes it uses."""
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


class ImageFinder:
    """Looks for image files in the usual folders around a base folder."""

    def __init__(self, base: Path, usual: tuple[str, ...] = USUAL) -> None:
        self._base = base
        self._usual = usual
        self._folders = cache(self._list_folders)
        self._stems = cache(_by_stem)

    def find(self, name: str, split: str = "") -> Path | None:
        """The image file with this name, or None.

        A path from another machine is tried without its leading folders.
        """
        spelt = name.replace("\\", "/")
        parts = parts_of(name)
        foreign = spelt.startswith(("/", "../")) or spelt[1:3] == ":/"
        for tail in [
            spelt,
            *("/".join(parts[start:]) for start in range(1, len(parts)) if foreign),
        ]:
            for folder in self._folders(split):
                if os.path.isfile(path := os.path.join(folder, tail)):
                    return Path(path)
        return None

    def find_stem(self, stem: str, split: str = "") -> Path | None:
        """The image file for a name with no ending. Of `a.jpg` and `a.png`, neither is taken."""
        inside, _, stem = stem.rpartition("/")
        for folder in self._folders(split):
            if found := self._stems(os.path.join(folder, inside)).get(stem):
                return Path(folder, inside, found[0]) if len(found) == 1 else None
        return None

    def _list_folders(self, split: str) -> list[str]:
        bases = [os.path.join(self._base, folder) for folder in self._usual]
        candidates = [*(os.path.join(base, split) for base in bases if split), *bases]
        return [folder for folder in candidates if os.path.isdir(folder)]


def _by_stem(folder: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.lower().endswith(IMAGE_SUFFIXES):
            found.setdefault(name.rpartition(".")[0], []).append(name)
    return found
