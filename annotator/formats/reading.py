"""Finds out which format a file or folder is in, and has that format's reader read it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.formats.coco.reader import pack_segmentation
from annotator.formats.files.context import ReadContext
from annotator.formats.files.listing import list_folder
from annotator.formats.files.parsed_file import ParsedFile, parse_as_table, parse_file
from annotator.formats.folder import FOLDER
from annotator.formats.registry import BY_NAME, READERS
from annotator.formats.shared.format import Dataset, OtherFormat
from annotator.formats.shared.source import Source
from annotator.formats.tables.wide import WIDE

FILES_SAMPLED = 8
MOST_WARNINGS = 5


def read_source(path: Path, name: str | None = None, context: ReadContext | None = None) -> Source:
    """Read a file or a folder. `name` forces a format; by default the content decides."""
    context = context or ReadContext()
    if name not in (None, *READERS):
        raise AnnotatorError(f"{path}: no format “{name}” to import. Use {', '.join(READERS)}.")
    if path.is_dir() or name == FOLDER.name:
        dataset = _folder_dataset(path, name, context)
    else:
        dataset = _file_dataset(path, name, context)
    source = READERS[dataset.format].read(dataset)
    source.format = dataset.format
    source.family = BY_NAME[dataset.format].native_key
    source.warnings += list(dict.fromkeys(context.warnings))[:MOST_WARNINGS]
    return source


def recognise(path: Path, context: ReadContext) -> tuple[str, ParsedFile]:
    """The name of a file's format, and its parsed content."""
    file = parse_file(path, context, pack_segmentation)
    name = _first_to_recognise(file)
    if not name and file.text:
        file = parse_as_table(file, context)
        name = _first_to_recognise(file)
    if name:
        return name, file
    if file.table is not None:
        return WIDE.name, file
    if file.xml is not None:
        advice = " Import the ARFF file beside it." if file.xml.tag.endswith("labels") else ""
        raise AnnotatorError(f"{path}: XML that is neither CVAT nor Pascal VOC.{advice}")
    raise AnnotatorError(
        f"{path}: JSON that is not a COCO, labelme, Label Studio, VIA or BDD100K file. "
        "From Label Studio, export “JSON” rather than “JSON-MIN”."
    )


def _first_to_recognise(file: ParsedFile) -> str | None:
    return next((name for name, reader in READERS.items() if reader.recognises(file)), None)


def _file_dataset(path: Path, name: str | None, context: ReadContext) -> Dataset:
    found, file = recognise(path, context)
    name = name or found
    if name != found and not (file.table is not None and READERS[name].takes_any_table):
        raise AnnotatorError(f"{path}: this is {BY_NAME[found].title}, not {BY_NAME[name].title}.")
    return Dataset(path, name, context, [path], lambda _: file)


def _folder_dataset(folder: Path, name: str | None, context: ReadContext) -> Dataset:
    """A folder's annotation files, if it has any, and its images. Plain tables are not sought."""
    listing = list_folder(folder)
    others = [folder / other for other in listing.others]
    is_format_named = name is not None
    name = name or _guess_folder_format(others, context)
    files = _files_of(name, others)
    if not files and name != FOLDER.name:
        title = BY_NAME[name].title
        raise AnnotatorError(f"{folder}: a folder, with no files of {title} to read in it.")

    def parse(path: Path) -> ParsedFile:
        found, file = _recognise_in_folder(path, context)
        if found != name:
            raise OtherFormat
        return file

    return Dataset(folder, name, context, files, parse, listing, is_format_named)


def _recognise_in_folder(path: Path, context: ReadContext) -> tuple[str, ParsedFile]:
    found, file = recognise(path, context)
    for name, reader in READERS.items() if found == WIDE.name else ():
        if reader.in_folders and reader.in_folders.claims_table(file):
            return name, file
    return found, file


def _files_of(name: str, paths: list[Path]) -> list[Path]:
    """The paths that may be in a format, going by their names."""
    layout = READERS[name].in_folders
    if layout is None:
        return []
    return [p for p in paths if p.name.lower().endswith(layout.suffix) and layout.accepts(p)]


def _guess_folder_format(paths: list[Path], context: ReadContext) -> str:
    """A folder's format, found by looking into the first few files of each ending."""
    layouts = {name: reader.in_folders for name, reader in READERS.items() if reader.in_folders}
    by_suffix: dict[object, set[Path]] = defaultdict(set)
    for name, layout in layouts.items():
        by_suffix[layout.suffix].update(_files_of(name, paths))
    found = []
    # Any bytes can be read so. The reading that follows refuses those that are not Unicode.
    lenient = replace(context, encoding=context.encoding or "latin-1", warnings=[])
    for suffix, candidates in by_suffix.items():
        filled = (path for path in paths if path in candidates and path.stat().st_size)
        for path in islice(filled, FILES_SAMPLED):
            with suppress(AnnotatorError):
                name, _ = _recognise_in_folder(path, lenient)
                if name in layouts and layouts[name].suffix == suffix:
                    found.append(name)
                    break
    return min(found, key=lambda name: layouts[name].precedence, default=FOLDER.name)
