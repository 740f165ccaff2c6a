"""YOLO: a text file for each image, with a line for each object."""

from functools import partial

from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer
from annotator.formats.yolo.reader import is_yolo, may_hold_boxes, read_yolo
from annotator.formats.yolo.writer import write_yolo


def _writer(caption: str, segments: bool) -> Writer:
    return Writer(
        partial(write_yolo, segments=segments),
        {"": caption},
        holds_fields="no",
        sheets="neither",
        makes_folder=True,
        lacks=("note", "tag"),
    )


YOLO = Format(
    "yolo",
    "YOLO",
    Reader(read_yolo, is_yolo, FolderLayout(".txt", precedence=7, accepts=may_hold_boxes)),
    _writer("YOLO boxes, a folder", segments=False),
)
YOLO_SEGMENTS = Format("yolo-seg", "YOLO segments", writer=_writer("YOLO segments, a folder", True))
