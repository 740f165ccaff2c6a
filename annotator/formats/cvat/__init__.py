"""CVAT for images 1.1."""

from annotator.formats.cvat.reader import is_cvat, read_cvat
from annotator.formats.cvat.writer import write_cvat
from annotator.formats.shared.builder import file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer

CVAT = Format(
    "cvat",
    "CVAT for images",
    Reader(file_by_file(read_cvat), is_cvat, FolderLayout(".xml", precedence=4)),
    Writer(
        write_cvat,
        {".xml": "CVAT for images 1.1"},
        default_for=(".xml",),
        lacks=("note",),
        boxes_every_item=True,
    ),
    text_fields="attributes",
)
