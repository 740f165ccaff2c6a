"""COCO."""

from annotator.formats.coco.reader import is_coco, read_coco
from annotator.formats.coco.results import is_coco_results, read_coco_results
from annotator.formats.coco.writer import write_coco
from annotator.formats.shared.builder import file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer

COCO = Format(
    "coco",
    "COCO",
    Reader(file_by_file(read_coco), is_coco, FolderLayout(".json", precedence=2)),
    Writer(write_coco, {".json": "COCO"}, default_for=(".json",), boxes_every_item=True),
    text_fields="attributes",
)
COCO_RESULTS = Format(
    "coco-results", "COCO's results", Reader(file_by_file(read_coco_results), is_coco_results)
)
