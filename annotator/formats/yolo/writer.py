"""Writes a dataset as Ultralytics lays it out: `data.yaml`, `images/SPLIT/` and `labels/SPLIT/`."""

import re
from pathlib import Path, PurePosixPath

import numpy as np
import yaml

from annotator.common.errors import AnnotatorError
from annotator.common.pages import as_file_name
from annotator.formats.shared.estimate_list import write_estimate_list
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.outlines import as_one_ring, traced
from annotator.formats.shared.own_fields import UNLABELLED
from annotator.formats.shared.shapes import Outline
from annotator.formats.yolo.description import class_on_line
from annotator.labels.splits import split_kind
from annotator.labels.tables import NONE

OWN_FOLDERS = re.compile("^images/(train|val|test)/")


def write_yolo(path: Path, export: ExportJob, segments: bool) -> None:
    labels = export.labels
    items = labels.items
    rows = export.attributes.rows
    boxes = items.boxes()[rows]
    boxed = ~np.isnan(boxes[:, 0])
    if not boxed.any():
        raise AnnotatorError(f"{export.path}: YOLO holds objects, and no item has a box.")
    categories = labels.categories.live().tolist()
    categories += [NONE] * bool((export.categories[boxed] == NONE).any())
    numbers = {category: number for number, category in enumerate(categories)}
    taken: set[str] = set()
    splits = set()
    marks: dict[str, list[str]] = {}
    for image, _, places in export.by_image():
        source = export.file_of(image)
        size = export.size_of(image)
        objects = [place for place in places if boxed[place]]
        if not objects or not all(size) or source.suffix.lower() == ".json" or not source.is_file():
            # An empty file would teach a detector that there is nothing on the picture.
            lack = "picture file" if objects else "object"
            export.lose(1, "image", f"left out, having no {lack}")
            continue
        split = split_kind(items.split[rows[objects[0]]]) or "train"
        splits.add(split)
        stem = _unused_stem(as_file_name(labels.images.name[image]), taken)
        for kind in ("images", "labels"):
            (path / kind / split).mkdir(parents=True, exist_ok=True)
        export.copy_picture(image, path / "images" / split / f"{stem}{source.suffix}")
        lines = []
        estimated = marks[f"labels/{split}/{stem}.txt"] = []
        for place in objects:
            outline = tuple(boxes[place].tolist()), items.shape[rows[place]]
            values = " ".join(f"{value:.6f}" for value in _shares(outline, size, segments))
            lines.append(f"{numbers[export.categories[place]]} {values}\n")
            if export.sources and export.estimated_categories[place]:
                estimated.append(class_on_line(len(lines), numbers[export.categories[place]]))
        (path / "labels" / split / f"{stem}.txt").write_text("".join(lines), "utf-8")
    if not splits:
        raise AnnotatorError(f"{export.path}: YOLO needs the picture files, and none was found.")
    write_estimate_list(path, export, marks)
    # Both are required. Without `path`, the folders are looked for beside this file.
    export.lose("val" not in splits, "missing split", "(val) given the training pictures")
    folders = dict.fromkeys(("train", "val"), "train" if "train" in splits else min(splits))
    folders |= {split: split for split in sorted(splits)}
    described: dict[str, object] = {key: f"images/{split}" for key, split in folders.items()}
    described["names"] = {
        number: UNLABELLED if row == NONE else labels.categories.name[row]
        for row, number in numbers.items()
    }
    text = yaml.safe_dump(described, sort_keys=False, allow_unicode=True)
    (path / "data.yaml").write_text(text, "utf-8")
    if segments:
        plain = items.shape[rows[boxed]] == ""
        export.lose(plain.sum(), "box", "with no outline given as rectangles")
    else:
        export.lose_shapes()
    export.lose(export.attributes.answered.sum(), "answer", "left out, as YOLO has no fields")


def _shares(outline: Outline, size: tuple[int, int], segments: bool) -> list[float]:
    """A polygon's points, or a box's centre and size, as shares of the image."""
    if segments:
        return (as_one_ring(traced(outline, size)) / size).clip(0, 1).ravel().tolist()
    x, y, width, height = outline[0]
    start, end = (np.array([[x, y], [x + width, y + height]]) / size).clip(0, 1)
    return [*(start + end) / 2, *(end - start)]


def _unused_stem(name: str, taken: set[str]) -> str:
    """A file's name without its ending. Folders, other than this layout's, become part of it."""
    spelt = PurePosixPath(OWN_FOLDERS.sub("", name.replace("\\", "/")))
    stem = re.sub(r"[^\w.-]+", "_", str(spelt).removesuffix(spelt.suffix)).strip("._") or "image"
    while stem.casefold() in taken:
        stem += "_"
    taken.add(stem.casefold())
    return stem
