"""The text files of aPascal and aYahoo."""

import re

from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, file_by_file
from annotator.formats.shared.format import Format, Reader
from annotator.formats.shared.source import Entry, ImageNote

APASCAL_LINE = re.compile(r"\S+\.\w+\s+\S+(\s+-?[\d.]+){4}(\s+[01])+\s*")


def _read_file(builder: SourceBuilder, file: ParsedFile) -> None:
    """Read a file in which a line is an image, a category, four corners and attribute bits."""
    listing = file.path.with_name("attribute_names.txt")
    split = re.search("train|test", file.path.stem)
    lines = [(n, line.split()) for n, line in enumerate(file.text.splitlines(), 1) if line.strip()]
    if listing.is_file():
        names = [
            name.strip() for name in builder.context.text(listing).splitlines() if name.strip()
        ]
    else:
        names = [f"attribute {number}" for number in range(1, len(lines[0][1]) - 5)]
        builder.source.warnings.append(
            f"The attributes are numbered, as {listing.name} is not beside it."
        )
    for name in names:
        builder.fields.named(name).kind = "flag"
    for number, words in lines:
        builder.place = f"line {number}"
        if len(words) != 6 + len(names) or not set(words[6:]) <= {"0", "1"}:
            raise ValueError(
                f"an image, a category, 4 corners and {len(names)} times 0 or 1 were expected"
            )
        if words[0] not in builder.source.images:
            builder.image(
                words[0], ImageNote(file=builder.finder.find(words[0])), split[0] if split else ""
            )
        entry = builder.item(
            Entry("", words[0], shapes.from_inclusive_corners(words[2:6]), words[1])
        )
        builder.fields.add(
            entry, {name: bit == "1" for name, bit in zip(names, words[6:], strict=True)}
        )


def is_apascal(file: ParsedFile) -> bool:
    return bool(APASCAL_LINE.fullmatch(file.first_line))


APASCAL = Format("apascal", "aPascal", Reader(file_by_file(_read_file), is_apascal))
