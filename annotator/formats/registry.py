"""Chooses the reader for a file or folder by its content, and the writer by name or ending."""

import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from annotator.formats import coco_in, labelme_in, relative_boxes, via, voc
from annotator.formats.builder import Builder
from annotator.formats.coco_out import write_coco
from annotator.formats.cvat_in import read_cvat
from annotator.formats.cvat_out import write_cvat
from annotator.formats.delimited import read_delimited
from annotator.formats.export import Export
from annotator.formats.finder import Finder
from annotator.formats.folder import list_folder, read_folder
from annotator.formats.huggingface import write_metadata
from annotator.formats.labelme_out import write_labelme
from annotator.formats.long import is_long, read_long, write_long
from annotator.formats.mulan import read_mulan, write_mulan
from annotator.formats.npz import read_npz, write_mat, write_npz
from annotator.formats.reading import Reading, refuse_large
from annotator.formats.sheets import read_parquet, read_xlsx
from annotator.formats.text_table import TextTable
from annotator.formats.wide import read_wide, write_wide
from annotator.labels.errors import AnnotatorError
from annotator.labels.source import ImageNote, Source

NAMES = {
    "folder": "a folder of images",
    "wide": "a wide table",
    "long": "a long table",
    "coco": "COCO",
    "cvat": "CVAT for images",
    "labelme": "labelme",
    "voc": "Pascal VOC",
    "apascal": "aPascal",
    "via": "VIA",
    "openimages": "Open Images",
    "yolo": "YOLO",
    "arff": "Mulan ARFF",
    "npz": "NPZ",
}
WRITERS: dict[str, Callable[[Path, Export], None]] = {
    "wide": write_wide,
    "long": write_long,
    "coco": write_coco,
    "cvat": write_cvat,
    "labelme": write_labelme,
    "arff": write_mulan,
    "npz": write_npz,
    "mat": write_mat,
    "huggingface": write_metadata,
}
TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
BY_SUFFIX = dict.fromkeys(TABLES, "wide") | {
    ".json": "coco",
    ".xml": "cvat",
    ".arff": "arff",
    ".npz": "npz",
    ".mat": "mat",
    ".jsonl": "huggingface",
}
# The endings of each format's files within a folder, the first to look for first.
IN_FOLDERS = {
    "labelme": ".json",
    "coco": ".json",
    "via": ".json",
    "cvat": ".xml",
    "voc": ".xml",
    "openimages": ".csv",
    "yolo": ".txt",
}
SAMPLED = 8
ELSEWHERE = {
    b"\xd0\xcf\x11\xe0": "an old Excel file. Save it as XLSX or CSV",
    b"MATLAB": "MATLAB files are written, but not read. Save the matrix as CSV",
    b"PK": "a zip archive. Unpack it, and import the folder",
    b"SQLite": "a project or database, not an annotation file",
}


class Recognised(NamedTuple):
    format: str
    content: Any = None


def recognise(path: Path, reading: Reading) -> Recognised:
    refuse_large(path, path.stat().st_size)
    with open(path, "rb") as file:
        magic = file.read(8)
    members = []
    if magic.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    if "xl/workbook.xml" in members:
        return _table(read_xlsx(path, reading))
    if any(name.endswith(".npy") for name in members):
        return Recognised("npz")
    if magic.startswith(b"PAR1"):
        return _table(read_parquet(path))
    for start, advice in ELSEWHERE.items():
        if magic.startswith(start) and (start != b"PK" or magic[2:4] == b"\3\4"):
            raise AnnotatorError(f"{path}: {advice}.")
    text = reading.text(path)
    head = text[:100_000].lstrip()
    if not head:
        raise AnnotatorError(f"{path}: the file is empty.")
    if re.match(r"\{|\[\s*[{\]]", head):
        return _json(path, reading.json(path, text, coco_in.pack_segmentation))
    if head.startswith("<"):
        root = reading.xml(path, text)
        if root.tag not in ("annotations", "annotation"):
            advice = " Import the ARFF file beside it." if root.tag.endswith("labels") else ""
            raise AnnotatorError(f"{path}: XML that is neither CVAT nor Pascal VOC.{advice}")
        return Recognised("cvat" if root.tag == "annotations" else "voc", root)
    if re.search(r"(?im)^\s*@relation\s", head if not head.startswith("%") else text):
        return Recognised("arff")
    first = head.partition("\n")[0]
    if voc.APASCAL_LINE.fullmatch(first):
        return Recognised("apascal", text)
    if relative_boxes.YOLO_LINE.fullmatch(first):
        return Recognised("yolo")
    if path.suffix.lower() == ".json" and "{" in head:
        return _json(path, reading.json(path, text))
    return _table(read_delimited(path, text))


def _json(path: Path, document: Any) -> Recognised:
    for name, test in (
        ("coco", coco_in.is_coco),
        ("labelme", labelme_in.is_labelme),
        ("via", via.is_via),
    ):
        if test(document):
            return Recognised(name, document)
    raise AnnotatorError(f"{path}: JSON that is not a COCO, labelme or VIA file of annotations.")


def _table(table: TextTable) -> Recognised:
    if table.find("region_shape_attributes") is not None:
        return Recognised("via", table)
    if relative_boxes.is_open_images(table):
        return Recognised("openimages", table)
    return Recognised("long" if is_long(table) else "wide", table)


def read_source(path: Path, name: str | None = None, reading: Reading | None = None) -> Source:
    """`name` is a format, to insist on."""
    reading = reading or Reading()
    if name not in (None, *NAMES):
        raise AnnotatorError(f"{path}: no format “{name}” to import. Use {', '.join(NAMES)}.")
    source = (
        _read_dataset(path, name, reading)
        if path.is_dir() or name == "folder"
        else _read_file(path, name, reading)
    )
    source.warnings += list(dict.fromkeys(reading.warnings))[:5]
    return source


def _read_file(path: Path, name: str | None, reading: Reading) -> Source:
    found = recognise(path, reading)
    if isinstance(found.content, TextTable) and (name or found.format) in ("wide", "long"):
        source = (read_long if (name or found.format) == "long" else read_wide)(
            found.content, reading
        )
        source.files = [path]
        return source
    if name not in (None, found.format):
        raise AnnotatorError(f"{path}: this is {NAMES[found.format]}, not {NAMES[name or '']}.")
    if found.format in ("npz", "arff"):
        return read_npz(path) if found.format == "npz" else read_mulan(path, reading)
    builder = Builder(path, found.format, reading)
    _read_files(builder, [path], found)
    return builder.finish()


def _read_files(builder: Builder, paths: list[Path], known: Recognised | None = None) -> None:
    format = builder.source.format
    if format == "yolo":
        with builder.file(paths[0]):
            names = relative_boxes.yolo_names(builder, paths[0].parent)
            finders = dict[Path, Finder]()
        for path in paths:
            with builder.file(path):
                relative_boxes.read_yolo(builder, path, names, finders)
        return
    if format == "labelme" and (choices := builder.root / "attributes.json").is_file():
        labelme_in.read_choices(builder, choices)
        paths = [path for path in paths if path != choices]
    readers: dict[str, Callable[[Builder, Path, Any], None]] = {
        "coco": coco_in.read_coco,
        "cvat": read_cvat,
        "labelme": labelme_in.read_labelme,
        "voc": voc.read_voc,
        "apascal": voc.read_apascal,
        "via": via.read_via_table
        if known and isinstance(known.content, TextTable)
        else via.read_via,
        "openimages": relative_boxes.read_open_images,
    }
    for path in paths:
        try:
            found = known or recognise(path, builder.reading)
        except AnnotatorError as error:
            builder.skip("files", str(error).removeprefix(f"{builder.root}/").rstrip("."))
            continue
        if found.format == format:
            with builder.file(path):
                readers[format](builder, path, found.content)
        else:
            builder.skip("files of another format", path.name)


def _read_dataset(folder: Path, name: str | None, reading: Reading) -> Source:
    """A folder's annotation files, if it has any, and its images. Tables are never looked for."""
    listing = list_folder(folder)
    files = {
        suffix: [folder / other for other in listing.others if other.lower().endswith(suffix)]
        for suffix in dict.fromkeys(IN_FOLDERS.values())
    }
    files[".csv"] = [path for path in files[".csv"] if "annotations" in path.name]
    files[".txt"] = [path for path in files[".txt"] if _may_be_yolo(path)]
    format = name or _guess_dataset(files, reading)
    if format == "folder":
        return read_folder(folder, listing)
    if not files.get(IN_FOLDERS.get(format, "")):
        raise AnnotatorError(f"{folder}: a folder, with no files of {NAMES[format]} to read in it.")
    builder = Builder(folder, format, reading)
    _read_files(builder, files[IN_FOLDERS[format]])
    named = {note.file.resolve() for note in builder.source.images.values() if note.file}
    homes = {file.parent for file in named}
    for image in listing.images:
        if (file := (folder / image).resolve()) in named:
            continue
        # Pictures elsewhere are usually masks or previews.
        if file.parent in homes and image not in builder.source.images:
            builder.image(image, ImageNote(file=file))
        else:
            builder.skip("images in folders that no annotation file points to", image)
    if format == "voc":
        voc.read_splits(builder, folder)
    return builder.finish()


def _may_be_yolo(path: Path) -> bool:
    lists = (*relative_boxes.NAME_FILES, "train.txt", "val.txt", "valid.txt", "test.txt")
    return path.name not in lists and not path.name.lower().startswith(("readme", "licen"))


def _guess_dataset(files: dict[str, list[Path]], reading: Reading) -> str:
    found = set()
    for paths in files.values():
        for path in [p for p in paths if p.stat().st_size][:SAMPLED]:
            with suppress(AnnotatorError):
                if IN_FOLDERS.get(format := recognise(path, reading).format) == path.suffix.lower():
                    found.add(format)
                    break
    reading.warnings.clear()
    return next((format for format in IN_FOLDERS if format in found), "folder")


def writer_name(path: Path, name: str | None) -> str:
    chosen = name or BY_SUFFIX.get(path.suffix.lower())
    if chosen not in WRITERS:
        problem = f"no format “{name}”" if name else "its ending names no format"
        raise AnnotatorError(f"{path}: {problem}. The formats are {', '.join(WRITERS)}.")
    return chosen
