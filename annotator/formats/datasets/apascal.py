"""The text files of aPascal and aYahoo."""

import re

from annotator.formats.files.context import Malformed
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, file_by_file
from annotator.formats.shared.format import Format, Reader
from annotator.formats.shared.source import Entry, ImageNote

APASCAL_LINE = re.compile(r"\S+\.\w+\s+\S+(\s+-?[\d.]+){4}(\s+[01])+\s*")


def _read_file(builder: SourceBuilder, file: ParsedFile) -> None:
    """Read a file in which a line is an image, a category, four corners and attribute bits."""
    listing = file.path.with_name("attribute_names.txt")
    split = next(iter(re.findall("train|test", file.path.stem)), "")
    if listing.is_file():
        names = list(filter(None, map(str.strip, builder.context.text(listing).splitlines())))
    else:
        names = [f"attribute {number}" for number in range(1, len(file.first_line.split()) - 5)]
        warning = f"The attributes are numbered, as {listing.name} is not beside it."
        builder.source.warnings.append(warning)
    for name in names:
        builder.fields.named(name).kind = "flag"
    for _, words in builder.words_by_line(file.text):
        if len(words) != 6 + len(names) or not set(words[6:]) <= {"0", "1"}:
            raise Malformed(
                f"an image, a category, 4 corners and {len(names)} times 0 or 1 were expected"
            )
        image, category = words[:2]
        if image not in builder.source.images:
            builder.image(image, ImageNote(file=builder.finder.find(image)), split)
        entry = builder.item(Entry("", image, shapes.from_inclusive_corners(words[2:6]), category))
        bits = zip(names, words[6:], strict=True)
        builder.fields.add(entry, {name: bit == "1" for name, bit in bits})


def is_apascal(file: ParsedFile) -> bool:
    return bool(APASCAL_LINE.fullmatch(file.first_line))


APASCAL = Format("apascal", "aPascal", Reader(file_by_file(_read_file), is_apascal))
