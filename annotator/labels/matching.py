"""Decides which of a project's images and items a source's entries are, and adds the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from annotator.labels.arrays import Box, Ints
from annotator.labels.draft import Draft
from annotator.labels.natives import with_native
from annotator.labels.operations import box_fields
from annotator.labels.records import OPEN
from annotator.labels.source import Entry, Source
from annotator.labels.tables import NONE


@dataclass(frozen=True)
class Files:
    """A source's images, as paths relative to the project."""

    locate: Callable[[str], str]
    """From the source's spelling."""
    exists: Callable[[str], bool]
    same: Callable[[str, str], bool] = str.__eq__
    """Whether two files have the same content."""


def match_images(draft: Draft, source: Source, files: Files) -> Ints:
    """Each entry's image."""
    images = draft.labels.images
    locate = files.locate
    exists = files.exists
    live: list[int] = images.live().tolist()
    by_path: dict[str, int] = dict(zip(images.path[live], live, strict=True))
    by_name: dict[str, int] = dict(zip(images.name[live], live, strict=True))
    by_file = defaultdict(list)
    for path, row in by_path.items():
        by_file[path.rpartition("/")[2]].append(row)
    found = {"": NONE}
    new = dict[str, str]()
    for name in dict.fromkeys(entry.image for entry in source.entries if entry.image):
        path = locate(name)
        namesake = by_name.get(name)
        if namesake is None and path not in by_path and not exists(path):
            # A table often names `a.jpg` where the project's folder has `dress/a.jpg`.
            spelt = PurePosixPath(name.replace("\\", "/"))
            same = [r for r in by_file.get(spelt.name, []) if images.path[r].endswith(f"/{spelt}")]
            namesake = same[0] if len(same) == 1 else None
        if path in by_path:
            found[name] = by_path[path]
        elif namesake is not None and not (exists(path) and exists(images.path[namesake])):
            found[name] = namesake
            if exists(path):
                draft.set("images", namesake, path=path)
        elif namesake is not None and files.same(path, images.path[namesake]):
            found[name] = namesake
        else:
            found[name] = by_path[path] = len(images) + len(new)
            unique = name
            while unique in by_name or unique in new:
                unique = f"{source.name}/{unique}"
            new[unique] = path
    draft.add("images", len(new), name=list(new), path=list(new.values()))
    _keep_notes(draft, source, found)
    return np.array([found[entry.image] for entry in source.entries], np.int64)


def _keep_notes(draft: Draft, source: Source, found: dict[str, int]) -> None:
    notes = {found[name]: note for name, note in source.images.items() if name in found}
    images = draft.preview("images", draft.labels.images)
    items = draft.labels.items
    extras = [
        with_native(images.extra[row], source.family, note.native) for row, note in notes.items()
    ]
    draft.set("images", list(notes), extra=extras)
    # The boxes that an image has already refer to the size that it has had so far.
    boxed = set(items.image[~items.removed & ~np.isnan(items.x)].tolist())
    sized = {
        row: note
        for row, note in notes.items()
        if note.width > 0 < note.height and row not in boxed
    }
    draft.set(
        "images",
        list(sized),
        width=[n.width for n in sized.values()],
        height=[n.height for n in sized.values()],
    )


def match_items(draft: Draft, source: Source, images: Ints) -> tuple[Ints, list[int]]:
    """Each entry's item (NONE if it only speaks of its image), and the entries that are new items.

    Numbers from `len(labels.items)` on are for `add_items` to fill.
    """
    items = draft.labels.items
    live = items.live().tolist()
    by_id = dict(zip(items.id[live], live, strict=True))
    image_of = items.image.tolist()
    by_place = defaultdict(list)
    for row, box in zip(live, items.boxes()[live].tolist(), strict=True):
        by_place[image_of[row], None if np.isnan(box[0]) else _rounded(box)].append(row)
    shaped = {image for image, box in by_place if box}
    shaped |= {image for image, e in zip(images.tolist(), source.entries, strict=True) if e.box}
    answered = np.zeros(len(images), bool)
    for column in source.columns["attributes"]:
        answered[column.entries] = True

    rows = np.full(len(images), NONE)
    new = list[int]()
    shapes = Counter[int]()
    repeats = Counter[tuple[int, Box]]()
    for index, (entry, image) in enumerate(zip(source.entries, images.tolist(), strict=True)):
        if not entry.is_item:
            continue
        name = entry.id or (f"{entry.image}#{shapes[image]}" if entry.box else entry.image)
        shapes[image] += entry.box is not None
        if not entry.id:
            # Without an id, the place says best which item is meant.
            there = by_place[image, entry.box and _rounded(entry.box)]
            if entry.box:
                there = there[repeats[image, entry.box] :]
                repeats[image, entry.box] += 1
            if there:
                rows[index] = there[0]
                continue
            if image in shaped and not (entry.box or answered[index] or entry.category):
                continue
        elif entry.box and (row := by_id.get(name, len(items))) < len(items):
            # Tools renumber their shapes, so an id on another box of the image may be stale.
            there = by_place[image, _rounded(entry.box)]
            old = items.box(row)
            if image_of[row] == image and old and row not in there:
                if there:
                    rows[index] = there[0]
                    continue
                if items.source[row] != source.name and not _overlap(old, entry.box):
                    name = f"{source.name}/{name}"
        while name in by_id:
            row = by_id[name]
            fits = image_of[row] == image or NONE in (image, image_of[row])
            if fits and (entry.id or (row < len(items) and items.source[row] == source.name)):
                break
            name = f"{source.name}/{name}"
        else:
            row = by_id[name] = len(items) + len(new)
            image_of.append(image)
            entry.id = name
            new.append(index)
            if not entry.box:
                by_place[image, None].append(row)
        rows[index] = row
    return rows, new


def add_items(draft: Draft, source: Source, entries: list[Entry], **fields: object) -> None:
    boxes = np.array([entry.box or (np.nan,) * 4 for entry in entries]).reshape(-1, 4)
    texts = {f: [getattr(entry, f) for entry in entries] for f in ("id", "split", "note", "shape")}
    texts["extra"] = [with_native("", source.family, entry.native) for entry in entries]
    draft.add("items", len(entries), source=source.name, **texts, **box_fields(boxes.T), **fields)


def retire_whole_items(draft: Draft, images: Ints, kept: Ints) -> None:
    """Images that gain shapes lose their whole-image item, unless someone has worked on it."""
    items = draft.labels.items
    rows = items.included()
    rows = rows[
        np.isin(items.image[rows], images) & np.isnan(items.x[rows]) & (items.shape[rows] == "")
    ]
    untouched = (draft.labels.sheets["attributes"].values[rows] == OPEN).all(axis=1)
    untouched &= (items.note[rows] == "") & (items.category[rows] == NONE)
    draft.set("items", np.setdiff1d(rows[untouched], kept), removed=True)


def _rounded(box: Iterable[float]) -> tuple[float, ...]:
    """Formats that store corners give sizes back with a last digit changed."""
    return tuple(round(value, 4) for value in box)


def _overlap(first: Box, second: Box) -> bool:
    return all(
        first[i] <= second[i] + second[i + 2] and second[i] <= first[i] + first[i + 2]
        for i in (0, 1)
    )
