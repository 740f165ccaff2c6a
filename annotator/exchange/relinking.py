"""Finds images again after they were moved or renamed, by content wherever that is known."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import batches
from annotator.common.pages import split_page, with_page
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted, first_few
from annotator.formats.files.image_finder import parts_of
from annotator.formats.files.listing import list_folder
from annotator.formats.shared.shapes import in_pixels
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.operations import box_fields
from annotator.labels.labels import Labels
from annotator.labels.tables import Images
from annotator.store.cache.analysis_cache import FileState
from annotator.store.files import rebaser, relative_to
from annotator.store.project_file import ProjectFile
from annotator.vision.decode import upright_size

END = 2**16
CHECKED_AT_ONCE = 200
COMPRESSED = (b"\xff\xd8", b"\x89P", b"RI")


def fingerprint(path: Path) -> FileState:
    """An image file's size, time and digest.

    Of a compressed file only the ends are read: any change to the picture shows there.
    """
    checkpoint(1)
    with open(path, "rb") as file:
        stat = os.fstat(file.fileno())
        digest = hashlib.sha256(head := file.read(END))
        if head.startswith(COMPRESSED):
            file.seek(max(END, stat.st_size - END))
        while block := file.read(END):
            digest.update(block)
    return FileState(stat.st_size, stat.st_mtime_ns, digest.hexdigest()[:32])


class ImageCheck(NamedTuple):
    """The rows of the images whose files are missing or have changed."""

    missing: list[int]
    changed: list[int]
    lost: list[int]
    """Those of the missing whose content was once seen."""


def check_images(file: ProjectFile, images: Images) -> ImageCheck:
    """Find missing and changed images, and remember the content of new ones."""
    found = ImageCheck([], [], [])
    live = images.live()
    paths = images.path
    for part in batches(len(live), 1, CHECKED_AT_ONCE):
        checkpoint()
        rows = live[part].tolist()
        fresh = {}
        known = file.fingerprints(rows[0], rows[-1])
        for image in rows:
            path = os.path.join(file.folder, paths[image])
            old = known.get(image)
            try:
                stat = os.stat(path)
                # A labelme file with its picture inside changes whenever it is saved.
                if path.lower().endswith(".json") or (old and old.matches(stat)):
                    continue
                new = fingerprint(Path(path))
            except (OSError, ValueError):
                found.missing.append(image)
                found.lost.extend([image] if old else [])
                continue
            if old and (old.size, old.digest) != (new.size, new.digest):
                found.changed.append(image)
            else:
                fresh[image] = new
        file.set_fingerprints(fresh)
    return found


@dataclass
class FoundImages:
    """The outcome of a search for moved images: the file found for each image row, if any."""

    by_content: dict[int, Path] = field(default_factory=dict)
    by_name: dict[int, Path] = field(default_factory=dict)
    """For images whose content was never seen."""
    different: dict[int, Path] = field(default_factory=dict)
    """The same name and other content: perhaps edited, perhaps another picture."""
    lost: list[int] = field(default_factory=list)

    def lines(self, labels: Labels) -> list[str]:
        """The outcome in words, a line for each kind of match."""
        groups: dict[str, Iterable[int]] = {
            "found by content": self.by_content,
            "found by name": self.by_name,
            "found by name, but with other content": self.different,
            "not found, or found more than once": self.lost,
        }
        named = {text: labels.images.name[list(images)].tolist() for text, images in groups.items()}
        lines = [
            f"{counted(len(names), 'image')} {text}: {first_few(names, 3)}."
            for text, names in named.items()
            if names
        ]
        return lines or ["No image is missing or has changed."]


def find_images(file: ProjectFile, labels: Labels, folder: Path) -> FoundImages:
    """Search a folder for the missing and changed images, by content and then by name."""
    paths = {image: labels.images.path[image] for image in labels.images.live().tolist()}
    missing, changed, _ = check_images(file, labels.images)
    wanted = dict.fromkeys([*missing, *changed])
    known = file.fingerprints()
    found = FoundImages()
    in_use = {
        (file.folder / path).resolve() for image, path in paths.items() if image not in wanted
    }
    sizes = {known[image].size for image in wanted if image in known}
    by_digest = defaultdict(list)
    by_file = defaultdict(list)
    for name in list_folder(folder).images if wanted else ():
        if (path := folder / name).resolve() not in in_use:
            for key in {path.name.casefold(), path.stem.casefold()}:
                by_file[key].append(path)
            with suppress(OSError):
                if path.stat().st_size in sizes:
                    by_digest[fingerprint(path).digest].append(path)
    taken: set[Path] = set()
    for image in wanted:
        if image in known and (same := by_digest[known[image].digest]):
            # Copies are all the same picture, so the nearest name will do.
            path = max(same, key=lambda p: (p not in taken, _shared_tail(p, paths[image])))
            found.by_content[image] = path
            taken.add(path)
    guesses = {}
    for image in wanted.keys() - found.by_content.keys():
        namesakes = [p for p in by_file[parts_of(paths[image])[-1].casefold()] if p not in taken]
        tails = [_shared_tail(path, paths[image]) for path in namesakes]
        if tails and tails.count(max(tails)) == 1:
            guesses[image] = namesakes[int(np.argmax(tails))], max(tails)
    # Of two images that claim one file, only one whose path fits it better may have it.
    claims = Counter(guesses.values())
    best = dict(sorted(guesses.values()))
    for image in sorted(wanted.keys() - found.by_content.keys()):
        if (guess := guesses.get(image)) and claims[guess] == 1 and best[guess[0]] == guess[1]:
            (found.different if image in known else found.by_name)[image] = guess[0]
        else:
            found.lost.append(image)
    return found


def _shared_tail(path: Path, old: str) -> int:
    pairs = zip(reversed(path.parts), reversed(parts_of(old)), strict=False)
    return [*(new.casefold() == part.casefold() for new, part in pairs), False].index(False)


def relink(draft: Draft, project_folder: Path, files: dict[int, Path]) -> None:
    """Point images at new files, and place the boxes that waited for their image's size."""
    items = draft.labels.items
    draft.set(
        "images", list(files), path=[relative_to(project_folder, path) for path in files.values()]
    )
    images = draft.labels.images
    # A name that outlived its file's could come to mean another picture in an export.
    renamed = {}
    for image, path in files.items():
        name, page = split_page(images.name[image])
        if (old := parts_of(images.path[image])[-1]) != path.name and name.endswith(old):
            renamed[image] = with_page(name.removesuffix(old) + path.name, page)
    draft.set("images", list(renamed), name=list(renamed.values()))
    for item in np.flatnonzero(
        np.isin(items.image, list(files)) & np.isnan(items.x) & (items.shape != "")
    ):
        if all(size := upright_size(files[items.image[item]])):
            box = in_pixels(json.loads(items.shape[item])["box"], *size)
            draft.set("items", item, shape="", **box_fields(box))
    draft.edit.title = f"find {counted(len(files), 'image')}"


def rebase(draft: Draft, old: Path, new: Path) -> None:
    """Rewrite paths so that they point at the same files from another folder."""
    for table in ("images", "sources"):
        paths = getattr(draft.labels, table).path
        draft.set(table, np.arange(len(paths)), path=list(map(rebaser(old, new), paths)))
    draft.edit.title = "move the project"
