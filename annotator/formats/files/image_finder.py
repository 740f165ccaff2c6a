"""Finds the image files that an annotation file names. Every format does it this way."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from annotator.common.pages import split_page
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.labels.tables import folded

USUAL = (".", "images", "JPEGImages", "../images", "../JPEGImages", "..")
"""Where datasets keep their images, seen from the annotation file."""
# Such as CelebA's img_align_celeba.
PICTURE_FOLDER = re.compile(r"(img|image|photo|pic)(?!.*(mask|seg|label|thumb))")


def parts_of(name: str) -> list[str]:
    """The folders and file name in a path, whichever slashes it uses."""
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def without_ending(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name


def with_ending(name: str, file: Path | None) -> str:
    """A name that lacks its file's ending gets it."""
    lacks = file and folded(parts_of(name)[-1]) == folded(file.stem)
    return name + file.suffix if file and lacks else name


class ImageFinder:
    """Looks for image files in the usual folders around some base folders, the first one first."""

    def __init__(self, bases: Sequence[Path], usual: tuple[str, ...] = USUAL) -> None:
        self._bases = bases
        self._usual = usual
        self._folders = cache(self._list_folders)
        self._contents = cache(_FolderContents)

    def find(self, name: str, split: str = "") -> Path | None:
        """The image file with this name, with or without its ending and in any letter case.

        A path from another machine is tried without its leading folders.
        """
        name = split_page(name)[0]
        spelt = name.replace("\\", "/")
        parts = parts_of(name)
        foreign = spelt.startswith(("/", "../")) or spelt[1:3] == ":/" or "://" in spelt
        tails = [spelt, *("/".join(parts[start:]) for start in range(1, len(parts)) if foreign)]
        for tail in tails:
            for folder in self._folders(split):
                if os.path.isfile(path := os.path.join(folder, tail)):
                    return Path(path)
        return next(filter(None, (self.find_loosely(tail, split) for tail in tails)), None)

    def find_loosely(self, name: str, split: str = "") -> Path | None:
        """Like `find`, from the folders' listings alone. Of `a.jpg` and `a.png`, `a` is neither."""
        *inside, last = parts_of(name) or [""]
        for folder in self._folders(split):
            for part in inside:
                folder = os.path.join(
                    folder, self._contents(folder).folders.get(folded(part), part)
                )
            if found := self._contents(folder).images_named(last):
                return Path(folder, found[0]) if len(found) == 1 else None
        return None

    def _list_folders(self, split: str) -> list[str]:
        found = []
        for base in self._bases:
            usual = [os.path.join(base, folder) for folder in self._usual]
            usual += self._named_for_pictures(base)
            found += [*(os.path.join(folder, split) for folder in usual if split), *usual]
        return [folder for folder in dict.fromkeys(found) if os.path.isdir(folder)]

    def _named_for_pictures(self, base: Path) -> list[str]:
        """The sub-folder whose name says that it holds the pictures, if just one does."""
        folders = self._contents(str(base)).folders
        named = [name for key, name in folders.items() if PICTURE_FOLDER.match(key)]
        return [os.path.join(base, named[0])] if len(named) == 1 else []


class _FolderContents:
    def __init__(self, folder: str) -> None:
        self.folders: dict[str, str] = {}
        self._images: dict[str, list[str]] = {}
        try:
            entries = list(os.scandir(folder))
        except (OSError, ValueError):
            return
        for entry in entries:
            if entry.name.lower().endswith(IMAGE_SUFFIXES):
                for key in (entry.name, without_ending(entry.name)):
                    self._images.setdefault(folded(key), []).append(entry.name)
            elif entry.is_dir():
                self.folders[folded(entry.name)] = entry.name

    def images_named(self, name: str) -> list[str]:
        """Those in the name's own letter case, if there are any."""
        found = self._images.get(folded(name), [])
        return [own for own in found if name in (own, without_ending(own))] or found
