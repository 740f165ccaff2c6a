"""Writes a line for each picture, beside the pictures and in each split's folder."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from annotator.common.pages import split_page, with_page
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.own_fields import ESTIMATED, ESTIMATED_TAGS
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import TAGS
from annotator.labels.natives import native
from annotator.labels.views.outgoing.matrix import Matrix

FILE_NAME = "metadata.jsonl"
# The words in a folder's name from which the loader takes it for a split.
SPLIT_FOLDER = re.compile(
    r"(^|[-._ 0-9])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)($|[-._ 0-9])"
)
RESERVED = ("image", "id", "bbox", "category", "tags", "objects", ESTIMATED, ESTIMATED_TAGS)


def is_reserved(name: str) -> bool:
    """Whether a field of this name needs an underscore added, as the key has another meaning."""
    return name in RESERVED or name.endswith("file_name")


def _key(name: str) -> str:
    return f"{name}_" if is_reserved(name) else name


def _kept_texts(extra: str) -> dict[str, Any]:
    return {_key(name): value for name, value in native(extra, "huggingface").items()}


def _cells(export: ExportJob, row: int) -> dict[str, Any]:
    """A row's values by name, with null for open cells, as the loader needs every key."""
    table = export.table
    cells: dict[str, Any] = {}
    marks = []
    if table.what.has_items and not table.by_field and export.estimated_categories[row]:
        marks.append(CATEGORY_NAME)
    for place, value in enumerate(table.shown[row].tolist()):
        name = table.column_names[place]
        # The category has a place of its own.
        if not (table.by_field and table.fields[place].is_category):
            name = _key(name)
            cells[name] = None if value < 0 else _spelt(table, row, place, value)
        if value >= 0 and not table.answered[row, place]:
            marks.append(name)
    return cells | ({ESTIMATED: marks} if export.sources else {})


def _spelt(table: Matrix, row: int, place: int, value: int) -> str | float:
    if table.holds_probabilities:
        return float(f"{table.chances[row, place]:.6g}")
    return options[value] if (options := table.options(place)) else value


def write_metadata(path: Path, export: ExportJob) -> None:
    items = export.labels.items
    matrix = export.attributes
    folder = export.path.parent.resolve()
    layout = list(export.by_image())
    categories = export.category_names
    boxed = export.has_boxes or any(len(places) != 1 for _, _, places in layout)
    export.lose_shapes()
    if export.matrix.what is not TAGS:
        export.lose_tag_noes()
    by_folder = defaultdict(list)
    with open(path, "w", encoding="utf-8") as file:
        for image, tag_row, places in layout:
            picture = export.file_of(image)
            picture = picture.parent.resolve() / picture.name
            if is_inside := picture.is_relative_to(folder):
                page = split_page(export.labels.images.name[image])[1]
                name = with_page(picture.relative_to(folder).as_posix(), page)
            else:
                name = export.labels.images.name[image].replace("\\", "/")
                export.lose(
                    1, "image", "not under this folder: put the file in the images' own folder"
                )
            line: dict[str, Any] = {"file_name": name}
            line |= _kept_texts(export.labels.images.extra[image])
            if export.matrix.what is TAGS:
                line |= _cells(export, tag_row)
            else:
                objects = [
                    _kept_texts(items.extra[matrix.rows[place]])
                    | {"id": items.id[matrix.rows[place]], "category": categories[place]}
                    | ({"bbox": items.box(matrix.rows[place])} if boxed else {})
                    | _cells(export, place)
                    for place in places
                ]
                line["tags"] = export.tag_names(tag_row)
                if export.sources and len(export.tags.keys):
                    line[ESTIMATED_TAGS] = export.estimated_tag_names(tag_row)
                line |= {"objects": objects} if boxed else objects[0]
            print(json.dumps(line, ensure_ascii=False), file=file)
            if is_inside and (split := _split_folder(name)):
                by_folder[split].append(line | {"file_name": name.removeprefix(f"{split}/")})
    # Where there are such folders, the loader reads nothing outside them.
    for split, lines in by_folder.items() if path.name == FILE_NAME else ():
        (path.parent / split).mkdir(parents=True, exist_ok=True)
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        (path.parent / split / FILE_NAME).write_text(text, "utf-8")


def _split_folder(name: str) -> str:
    """The start of a picture's path, up to its first folder that is named after a split."""
    folders = name.split("/")[:-1]
    last = next((place for place, own in enumerate(folders) if SPLIT_FOLDER.search(own)), -1)
    return "/".join(folders[: last + 1])
