"""CUB-200-2011: lists that refer to each other by number, with a line for each answer."""

from collections import defaultdict
from pathlib import Path

from annotator.formats.files.context import Malformed
from annotator.formats.files.image_finder import ImageFinder
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.format import Dataset, FolderLayout, Format, Reader
from annotator.formats.shared.source import Entry, ImageNote, Source, SourceColumn
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import CANNOT_TELL

ANSWERS = "image_attribute_labels.txt"
PICTURES = "images.txt"
NOT_VISIBLE = "1"


def _root(path: Path) -> Path:
    return path.parent.parent if path.name == ANSWERS else path.parent


def is_cub(file: ParsedFile) -> bool:
    needed = (_root(file.path) / name for name in (PICTURES, f"attributes/{ANSWERS}"))
    return file.path.name in (ANSWERS, PICTURES) and all(map(Path.is_file, needed))


def read_cub(dataset: Dataset) -> Source:
    builder = SourceBuilder(dataset)
    root = _root(dataset.files[0].absolute())

    def by_number(*places: Path) -> dict[str, str]:
        for path in filter(Path.is_file, places):
            with builder.file(path):
                lines = builder.context.text(path).splitlines()
                return dict(line.strip().split(maxsplit=1) for line in lines if line.strip())
        return {}

    classes = by_number(root / "classes.txt")
    class_of = by_number(root / "image_class_labels.txt")
    is_training = by_number(root / "train_test_split.txt")
    boxes = by_number(root / "bounding_boxes.txt")
    # The archive has this file beside the dataset's folder.
    names = by_number(
        *(place / "attributes.txt" for place in (root / "attributes", root, root.parent))
    )
    finder = ImageFinder([builder.context.images or root])
    entries = {}
    for number, name in by_number(root / PICTURES).items():
        split = {"1": "train", "0": "test"}.get(is_training.get(number, ""), "")
        builder.image(name, ImageNote(file=finder.find(name)), split)
        category = classes.get(class_of.get(number, ""), name.rpartition("/")[0])
        with builder.file(root / "bounding_boxes.txt"):
            box = shapes.as_box(boxes[number].split()) if number in boxes else None
        entries[number] = builder.item(Entry(number, name, box, category))
    with builder.file(root / "attributes" / ANSWERS):
        _read_answers(builder, root / "attributes" / ANSWERS, entries, names)
    builder.source.files = list(dict.fromkeys(filter(Path.is_file, builder.source.files)))
    return builder.finish()


def _read_answers(
    builder: SourceBuilder, path: Path, entries: dict[str, int], names: dict[str, str]
) -> None:
    said: dict[str, dict[int, int]] = defaultdict(dict)
    for _, words in builder.words_by_line(builder.context.text(path)):
        image, attribute, present, certainty = words[:4]
        if present not in ("0", "1"):
            raise Malformed(f"“{present}” is not 0 or 1")
        is_hidden = certainty == NOT_VISIBLE and present == "0"
        said[attribute][entries[image]] = CANNOT_TELL if is_hidden else int(present)
    if not names:
        builder.source.warnings.append(
            "The attributes are numbered, as attributes.txt is not near."
        )
    for attribute, values in said.items():
        name = names.get(attribute, f"attribute {attribute}")
        builder.source.columns[ATTRIBUTES].append(SourceColumn.of(name, values))


CUB = Format("cub", "CUB-200", Reader(read_cub, is_cub, FolderLayout(ANSWERS, precedence=0)))
