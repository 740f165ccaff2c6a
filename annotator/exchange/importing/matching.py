"""Decides which of a project's images and items a source's entries are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Box, Ints
from annotator.formats.files.image_finder import without_ending
from annotator.formats.files.typed_tables import TABLE_SUFFIXES
from annotator.formats.shared.source import Source
from annotator.formats.tables.long import LONG
from annotator.formats.tables.wide import WIDE
from annotator.formats.yolo import YOLO
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE


@dataclass(frozen=True)
class SourceImages:
    """A source's images, as paths relative to the project."""

    locate: Callable[[str], str]
    """Turns an image's name, as the source spells it, into its path."""
    exists: Callable[[str], bool]
    same: Callable[[str, str], bool] = str.__eq__
    """Whether two files have the same content."""


class ImageMatches(NamedTuple):
    """Where a source's images belong in a project."""

    rows: dict[str, int]
    """By the source's spelling, each image's row. Rows past the last are for the new images."""
    new: dict[str, str]
    """By name, the paths of the images that the project lacks."""
    found_again: dict[int, str]
    """By row, the paths of missing images that the source has found."""


class Matches(NamedTuple):
    """Where a source's entries belong in a project."""

    images: ImageMatches
    image_rows: Ints
    """For each entry, its image's row, or NONE."""
    item_rows: Ints
    """For each entry, its item's row, or NONE if it only speaks of its image."""
    new_items: list[int]
    """The entries that are new items. Their rows follow the project's last."""


def match_source(labels: Labels, source: Source, files: SourceImages) -> Matches:
    """Match a source's entries to the project's images and items.

    The labels are only read. An entry that is a new item is given its id.
    """
    images = _match_images(labels, source, files)
    image_rows = np.array([images.rows[entry.image] for entry in source.entries], np.int64)
    return Matches(images, image_rows, *_match_items(labels, source, image_rows))


def _match_images(labels: Labels, source: Source, files: SourceImages) -> ImageMatches:
    images = labels.images
    exists = files.exists
    live: list[int] = images.live().tolist()
    paths = images.addresses()
    by_path: dict[str, int] = dict(zip(paths[live], live, strict=True))
    by_name: dict[str, int] = dict(zip(images.name[live], live, strict=True))
    by_file = defaultdict(list)
    for path, row in by_path.items():
        by_file[path.rpartition("/")[2]].append(row)

    found = ImageMatches({"": NONE}, {}, {})
    for name in dict.fromkeys(entry.image for entry in source.entries if entry.image):
        path = files.locate(name)
        namesake = by_name.get(name)
        if namesake is None and path not in by_path and not exists(path):
            # A table often names `a.jpg` where the project's folder has `dress/a.jpg`.
            spelt = PurePosixPath(name.replace("\\", "/"))
            same = [r for r in by_file.get(spelt.name, []) if paths[r].endswith(f"/{spelt}")]
            namesake = same[0] if len(same) == 1 else None
        if namesake is None and path not in by_path and source.format == YOLO.name and exists(path):
            # Its layout has copies of the pictures, in folders of its own.
            rows = (r for r in by_file[path.rpartition("/")[2]] if exists(paths[r]))
            namesake = next((r for r in rows if files.same(path, paths[r])), None)
        if path in by_path:
            found.rows[name] = by_path[path]
        elif namesake is not None and not (exists(path) and exists(paths[namesake])):
            found.rows[name] = namesake
            if exists(path):
                found.found_again[namesake] = path
        elif namesake is not None and files.same(path, paths[namesake]):
            found.rows[name] = namesake
        else:
            found.rows[name] = by_path[path] = len(images) + len(found.new)
            unique = name
            while unique in by_name or unique in found.new:
                unique = f"{source.name}/{unique}"
            found.new[unique] = path
    return found


def _match_items(labels: Labels, source: Source, images: Ints) -> tuple[Ints, list[int]]:
    """Each entry's item (NONE if it only speaks of its image), and the entries that are new items.

    Rows from `len(labels.items)` on are for the new items.
    """
    items = labels.items
    live = items.live().tolist()
    by_id = dict(zip(items.id[live], live, strict=True))
    image_of = items.image.tolist()
    by_place = defaultdict(list)
    on_image = defaultdict(list)
    for row, box in zip(live, items.boxes()[live].tolist(), strict=True):
        on_image[image_of[row]].append(row)
        by_place[image_of[row], None if np.isnan(box[0]) else _rounded(box)].append(row)
    shaped = {image for image, box in by_place if box}
    shaped |= {image for image, e in zip(images.tolist(), source.entries, strict=True) if e.box}
    answered = np.zeros(len(images), bool)
    for column in source.columns[ATTRIBUTES]:
        answered[column.entries] = True

    rows = np.full(len(images), NONE)
    sole = _sole_items(labels, source, images)
    new = list[int]()
    shapes = Counter[int]()
    repeats = Counter[tuple[int, Box]]()
    for index, (entry, image) in enumerate(zip(source.entries, images.tolist(), strict=True)):
        if not entry.is_item:
            continue
        name = entry.id or (f"{entry.image}#{shapes[image]}" if entry.box else entry.image)
        shapes[image] += entry.box is not None
        if sole[index] != NONE and (not entry.id or entry.id not in by_id):
            rows[index] = sole[index]
            continue
        is_made_up = source.format == YOLO.name and name not in by_id
        if is_made_up and entry.box and (there := _nearly_at(entry.box, labels, on_image[image])):
            rows[index] = there[0]
            on_image[image].remove(there[0])
            continue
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
        elif (
            entry.box
            and source.format != LONG.name
            and (row := by_id.get(name, len(items))) < len(items)
        ):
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


def _sole_items(labels: Labels, source: Source, images: Ints) -> Ints:
    """For each entry of a table, its picture's only item if that must be meant; or else NONE.

    Some datasets spread one item for each picture over several tables, such as fields and boxes.
    """
    found = np.full(len(images), NONE)
    items = labels.items
    live = items.live()
    live = live[items.image[live] != NONE]
    if source.family != WIDE.native_key or not len(live):
        return found
    size = max(len(labels.images), int(images.max(initial=0)) + 1) + 1
    only = np.full(size, NONE)
    only[items.image[live]] = live
    only[np.bincount(items.image[live], minlength=size) != 1] = NONE
    rows = only[images]
    is_one_to_one = NONE not in rows and len(np.unique(rows)) == len(rows)
    has_labels = any(source.columns.values()) or any(entry.category for entry in source.entries)
    for index in np.flatnonzero(rows != NONE).tolist():
        entry = source.entries[index]
        row = rows[index]
        is_whole = np.isnan(items.x[row])
        if entry.id:
            is_meant = is_whole and not entry.box and _names_picture(entry.id, entry.image)
        elif entry.box:
            is_meant = is_one_to_one and is_whole and not has_labels and _is_from_table(labels, row)
        else:
            is_meant = is_one_to_one and not is_whole and _is_from_table(labels, row)
        found[index] = row if is_meant else NONE
    return found


def _names_picture(id: str, image: str) -> bool:
    return id in (image, without_ending(image))


def _is_from_table(labels: Labels, item: int) -> bool:
    return bool(labels.items.source[item].lower().endswith(TABLE_SUFFIXES))


def _rounded(box: Iterable[float]) -> tuple[float, ...]:
    """Formats that store corners give sizes back with a last digit changed."""
    return tuple(round(value, 4) for value in box)


def _nearly_at(box: Box, labels: Labels, rows: list[int]) -> list[int]:
    """The items among some whose box is this one, had it been stored as shares of the picture."""
    return [
        row
        for row in rows
        if (own := labels.items.box(row)) and np.allclose(own, box, rtol=0, atol=0.05)
    ]


def _overlap(first: Box, second: Box) -> bool:
    return all(
        first[i] <= second[i] + second[i + 2] and second[i] <= first[i] + first[i + 2]
        for i in (0, 1)
    )
