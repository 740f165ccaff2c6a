"""Boxes that a file gives as shares of an image, whose size it does not state."""

from pathlib import Path

from annotator.common.arrays import Box
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.source import Entry, ImageNote


def add_relative_box(
    builder: SourceBuilder, image: str, number: int, share: Box, category: str
) -> int:
    """Add an item whose box is in shares of its image, and return the index of its entry."""
    note = builder.source.images[image]
    entry = Entry(f"{image}#{number}", image, None, category)
    if note.width:
        entry.box = shapes.in_pixels(share, note.width, note.height)
    else:
        entry.shape = shapes.relative(share)
    return builder.item(entry)


def measured_note(builder: SourceBuilder, file: Path | None) -> ImageNote:
    """An image's note, with the size read from its file if there is one."""
    return ImageNote(*(builder.context.size_of(file) if file else (0, 0)), file=file)
