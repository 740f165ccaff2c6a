"""The VGG Image Annotator's projects, and the JSON and CSV exports of its versions 1 and 2."""

from annotator.formats.shared.builder import file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader
from annotator.formats.via.reader import is_via, read_via

VIA = Format(
    "via",
    "VIA",
    Reader(file_by_file(read_via), is_via, FolderLayout(".json", precedence=3)),
    text_fields="record",
)
