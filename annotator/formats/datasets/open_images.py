"""Open Images: boxes and labels on whole images."""

import csv
import re
from collections import Counter

from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, disambiguated, file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader

FLAGS = ("IsOccluded", "IsTruncated", "IsGroupOf", "IsDepiction", "IsInside")


def is_open_images(file: ParsedFile) -> bool:
    table = file.table
    return table is not None and None not in (table.find("imageid"), table.find("labelname"))


def _read_file(builder: SourceBuilder, file: ParsedFile) -> None:
    path = file.path
    table = file.table
    assert table is not None
    if table.find("maskpath") is not None:
        builder.skip("lists of masks", path.name)
        return
    listings = [p for p in sorted(path.parent.glob("*class*.csv")) if not p.name.startswith(".")]
    names = {
        row[0]: row[1]
        for p in listings
        for row in csv.reader(builder.context.text(p).splitlines())
        if len(row) > 1
    }
    # Different things may share a name, as the bird and the machine do that are called Crane.
    names = disambiguated({code: names[code] for code in table.texts("labelname") if code in names})
    split = next(iter(re.findall("train|validation|test", path.stem)), "")
    counts = Counter[str]()
    corners = zip(*map(table.texts, ("xmin", "ymin", "xmax", "ymax")), strict=True)
    flags = zip(*(table.texts(name.lower()) for name in FLAGS), strict=True)
    columns = map(table.texts, ("imageid", "labelname", "source", "confidence"))
    for line, image, code, origin, sure, corner, said in zip(
        table.lines, *columns, corners, flags, strict=True
    ):
        builder.place = f"row {line}"
        name = names.get(code, code)
        if image not in builder.source.images:
            builder.image(image, builder.measured(builder.finder.find_loosely(image, split)), split)
        sure = sure.replace(",", ".") or "1"
        if any(corner):
            share = shapes.box_around(text.replace(",", ".") for text in corner)
            entry = builder.relative_item(image, counts[image], share, name)
            counts[image] += 1
            # Here -1 means unknown.
            texts = zip(FLAGS, said, strict=True)
            builder.fields.add(entry, {f: None if v == "-1" else v == "1" for f, v in texts if v})
        elif origin == "machine" or sure not in ("0", "1", "0.0", "1.0"):
            builder.skip("labels that a model gave", f"row {line}")
        else:
            builder.flags.add(builder.image(image), {name: sure[0] == "1"})
            builder.flags.named(name).default = ""


OPEN_IMAGES = Format(
    "openimages",
    "Open Images",
    Reader(
        file_by_file(_read_file),
        is_open_images,
        FolderLayout(".csv", precedence=6, accepts=lambda path: "annotations" in path.name),
    ),
)
