"""labelme and X-AnyLabeling."""

from annotator.formats.labelme.reader import is_labelme, read_labelme
from annotator.formats.labelme.writer import write_labelme
from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer

LABELME = Format(
    "labelme",
    "labelme",
    Reader(read_labelme, is_labelme, FolderLayout(".json", precedence=1)),
    Writer(
        write_labelme,
        {"": "labelme or X-AnyLabeling: a folder, with copies of the images"},
        makes_folder=True,
        boxes_every_item=True,
    ),
    text_fields="attributes",
)
