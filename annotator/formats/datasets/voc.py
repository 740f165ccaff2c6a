"""Pascal VOC: an XML file for each image."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element

from annotator.formats.files.image_finder import parts_of, with_ending, without_ending
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.spellings import number
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.format import Dataset, FolderLayout, Format, Reader
from annotator.formats.shared.source import Entry, ImageNote, Source
from annotator.labels.tables import folded

SPLITS = ("train", "val", "test")


def is_voc(file: ParsedFile) -> bool:
    return file.xml is not None and file.xml.tag == "annotation"


def read_voc(dataset: Dataset) -> Source:
    builder = SourceBuilder(dataset)
    builder.read_files(_read_file)
    if dataset.listing is not None:
        _read_splits(builder, dataset.path)
    return builder.finish()


def _read_file(builder: SourceBuilder, parsed: ParsedFile) -> None:
    path = parsed.path
    builder.source.has_defaults = "by column"
    root = parsed.xml
    assert root is not None
    name, file = _picture(builder, path, root.findtext("filename", "").strip())
    width, height = (
        int(float(root.findtext(f"size/{side}", "").strip() or 0)) for side in ("width", "height")
    )
    builder.image(name, ImageNote(width, height, file=file))
    # CVAT counts from 0, and leaves out the last pixel.
    is_from_cvat = root.findtext("source/annotation") == "Unknown"
    is_from_cvat |= root.find("object/attributes") is not None
    to_box = shapes.box_around if is_from_cvat else shapes.from_inclusive_corners
    for place, thing in enumerate(root.iterfind("object"), 1):
        builder.place = f"object {place}"
        if (corners := thing.find("bndbox")) is None:
            builder.skip("objects with no box", f"{path.name} ({thing.findtext('name')})")
            continue
        given = {corner.tag: corner.text for corner in corners if corner.text}
        box = to_box(given[key] for key in ("xmin", "ymin", "xmax", "ymax"))
        values = _values(builder, thing)
        degrees = number(values.get("rotation") or "")
        shape = ""
        if is_from_cvat and not math.isnan(degrees):
            del values["rotation"]
            if degrees % 360:
                box, shape = shapes.rotated_box(box, math.radians(degrees))
        category = thing.findtext("name", "").strip()
        builder.fields.add(builder.item(Entry("", name, box, category, shape=shape)), values)


def _values(builder: SourceBuilder, thing: Element) -> dict[str, str | None]:
    """An object's flags and attributes. A task's own attribute counts over a flag of its name."""
    values = {
        attribute.findtext("name", ""): attribute.findtext("value")
        for attribute in thing.iterfind("attributes/attribute")
    }
    own_names = set(map(folded, values))
    for child in [*thing, *thing.iterfind("actions/*")]:
        is_filled = (child.text or "").strip() not in ("", "Unspecified")
        if child.tag == "part":
            builder.skip("parts of objects", child.findtext("name"))
        elif is_filled and not len(child) and folded(child.tag) not in {"name", *own_names}:
            values[child.tag] = child.text
    return values


def _picture(builder: SourceBuilder, path: Path, name: str) -> tuple[str, Path | None]:
    """Tools leave a stale or repeated name inside, but the file is named after its image."""
    namesake = builder.finder.find_loosely(path.stem)
    named = builder.finder.find(name) if name else None
    if named and (not namesake or named.stem == namesake.stem):
        return builder.distinct_name(with_ending(name, named), named), named
    if namesake:
        if name and without_ending(parts_of(name)[-1]) != path.stem:
            builder.warn("Files that name another picture went with their namesake", path.name)
        return builder.distinct_name(namesake.name, namesake), namesake
    is_usable = name and name not in builder.source.images
    return builder.distinct_name(name if is_usable else f"{path.stem}.jpg", None), None


def _read_splits(builder: SourceBuilder, folder: Path) -> None:
    """Set each entry's split from a VOC dataset's `ImageSets/Main`."""
    splits: dict[str, str] = {}
    for split in SPLITS:
        if (path := folder / "ImageSets" / "Main" / f"{split}.txt").is_file():
            splits |= dict.fromkeys(builder.context.text(path).split(), split)
    for entry in builder.source.entries:
        entry.split = splits.get(Path(entry.image).stem, "")


VOC = Format("voc", "Pascal VOC", Reader(read_voc, is_voc, FolderLayout(".xml", precedence=5)))
