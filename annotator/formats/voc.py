"""Pascal VOC: an XML file for each image."""

from pathlib import Path

from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.format import Dataset, FolderLayout, Format, Reader
from annotator.formats.shared.source import Entry, ImageNote, Source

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
    root = parsed.xml
    assert root is not None
    name = (root.findtext("filename") or "").strip()
    file = (builder.finder.find(name) if name else None) or builder.finder.find_stem(path.stem)
    # Tools leave a stale or repeated name inside, but the file is named after its image.
    if not name or name in builder.source.images or (file and not name.endswith(file.name)):
        file = builder.finder.find_stem(path.stem) or file
        name = file.name if file else name or f"{path.stem}.jpg"
    width, height = (
        int(float(root.findtext(f"size/{side}", "").strip() or 0)) for side in ("width", "height")
    )
    builder.image(name, ImageNote(width, height, file=file))
    for number, thing in enumerate(root.iterfind("object"), 1):
        builder.place = f"object {number}"
        if (corners := thing.find("bndbox")) is None:
            builder.skip("objects with no box", f"{path.name} ({thing.findtext('name')})")
            continue
        given = {corner.tag: corner.text for corner in corners if corner.text}
        box = shapes.from_inclusive_corners(given[key] for key in ("xmin", "ymin", "xmax", "ymax"))
        entry = builder.item(Entry("", name, box, (thing.findtext("name") or "").strip()))
        values = {
            a.findtext("name", ""): a.findtext("value")
            for a in thing.iterfind("attributes/attribute")
        }
        for child in [*thing, *thing.iterfind("actions/*")]:
            if child.tag == "part":
                builder.skip("parts of objects", child.findtext("name"))
            elif (
                not len(child)
                and child.tag != "name"
                and (child.text or "").strip() not in ("", "Unspecified")
            ):
                values[child.tag] = child.text
        builder.fields.add(entry, values)


def _read_splits(builder: SourceBuilder, folder: Path) -> None:
    """Set each entry's split from a VOC dataset's `ImageSets/Main`."""
    lists = {split: folder / "ImageSets" / "Main" / f"{split}.txt" for split in SPLITS}
    splits = {
        stem: split
        for split, path in lists.items()
        if path.is_file()
        for stem in builder.context.text(path).split()
    }
    for entry in builder.source.entries:
        entry.split = splits.get(Path(entry.image).stem, "")


VOC = Format("voc", "Pascal VOC", Reader(read_voc, is_voc, FolderLayout(".xml", precedence=5)))
