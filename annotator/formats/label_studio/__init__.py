"""Label Studio's JSON: a list of tasks, each with people's annotations and models' predictions."""

from annotator.formats.label_studio.reader import is_label_studio, read_tasks
from annotator.formats.label_studio.writer import write_tasks
from annotator.formats.shared.builder import file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer

LABEL_STUDIO = Format(
    "labelstudio",
    "Label Studio",
    Reader(file_by_file(read_tasks), is_label_studio, FolderLayout(".json", precedence=10)),
    Writer(
        write_tasks, {".json": "Label Studio, with estimates as predictions"}, boxes_every_item=True
    ),
)
