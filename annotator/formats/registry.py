"""The list of formats."""

from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.formats.coco import COCO, COCO_RESULTS
from annotator.formats.cvat import CVAT
from annotator.formats.datasets.apascal import APASCAL
from annotator.formats.datasets.bdd import BDD
from annotator.formats.datasets.cub import CUB
from annotator.formats.datasets.open_images import OPEN_IMAGES
from annotator.formats.datasets.voc import VOC
from annotator.formats.folder import FOLDER
from annotator.formats.huggingface import HUGGING_FACE
from annotator.formats.keywords import CAPTIONS, XMP
from annotator.formats.label_studio import LABEL_STUDIO
from annotator.formats.labelme import LABELME
from annotator.formats.mulan import ARFF
from annotator.formats.npz import MATLAB, NPZ
from annotator.formats.schema_file import SCHEMA
from annotator.formats.tables.long import LONG
from annotator.formats.tables.wide import WIDE
from annotator.formats.via import VIA
from annotator.formats.yolo import YOLO, YOLO_SEGMENTS

# The first that recognises a file reads it. A table that none recognises is wide.
FORMATS = (
    FOLDER,
    WIDE,
    LONG,
    COCO,
    COCO_RESULTS,
    CVAT,
    LABELME,
    VOC,
    APASCAL,
    VIA,
    LABEL_STUDIO,
    BDD,
    CUB,
    CAPTIONS,
    XMP,
    OPEN_IMAGES,
    YOLO,
    YOLO_SEGMENTS,
    SCHEMA,
    HUGGING_FACE,
    ARFF,
    NPZ,
    MATLAB,
)
BY_NAME = {format.name: format for format in FORMATS}
READERS = {format.name: format.reader for format in FORMATS if format.reader}
WRITERS = {format.name: format.writer for format in FORMATS if format.writer}


def writer_name(path: Path, name: str | None) -> str:
    """The format to write: the one named, or else the one that the file's ending stands for."""
    if name in WRITERS:
        return name
    for candidate, writer in WRITERS.items():
        if not name and path.suffix.lower() in writer.default_for:
            return candidate
    problem = f"no format “{name}”" if name else "its ending names no format"
    raise AnnotatorError(f"{path}: {problem}. The formats are {', '.join(WRITERS)}.")
