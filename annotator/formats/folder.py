"""A folder of images."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.pages import with_page
from annotator.common.wording import counted, first_few
from annotator.formats.files.image_finder import parts_of
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.keywords.reader import read_keywords
from annotator.formats.shared import estimate_list
from annotator.formats.shared.format import Dataset, Format, Reader
from annotator.formats.shared.source import Entry, Source
from annotator.labels.splits import split_kind
from annotator.labels.tables import folded


def read_folder(dataset: Dataset) -> Source:
    """Read a folder of images. Each, or each page of one, is a whole-image item."""
    folder = dataset.path
    listing = dataset.listing
    if listing is None or not listing.images:
        raise AnnotatorError(f"{folder}: no images here ({', '.join(IMAGE_SUFFIXES)}).")
    page_count = dataset.context.page_count
    pages = [
        with_page(name, page)
        for name in listing.images
        for page in range(page_count(folder / name))
    ]
    listing = listing._replace(images=pages)
    source = Source(folder.resolve().name, entries=[Entry(image=name) for name in listing.images])
    if not dataset.is_format_named:
        read_keywords(folder, listing, dataset.context, source)
    read = {path.relative_to(folder).as_posix() for path in source.files}
    read.add(estimate_list.FILE_NAME)
    if others := [n.encode(errors="replace").decode() for n in listing.others if n not in read]:
        count = counted(len(others), "other file")
        source.warnings.append(f"{count} skipped: {first_few(others, 3)}.")
    return source


def folder_splits(image_names: list[str]) -> list[str]:
    """For each image, the folder in its path that is named after a split; or empty.

    `train` beside `bus` and `car` is a category. So all the folders beside it must be splits too,
    or else some of another kind.
    """
    paths = [tuple(parts_of(name)[:-1]) for name in image_names]
    beside = defaultdict(set)
    for path in set(paths):
        for depth, folder in enumerate(path):
            beside[path[:depth]].add(folder)
    kinds = {above: set(map(split_kind, folders)) for above, folders in beside.items()}
    of_splits = {above for above, own in kinds.items() if "" not in own or len(own) > 2}

    @cache
    def split_in(path: tuple[str, ...]) -> str:
        places = (own for depth, own in enumerate(path) if path[:depth] in of_splits)
        return next(filter(split_kind, places), "")

    return list(map(split_in, paths))


def split_of_folder(folder: Path) -> str:
    """The folder's own name, if it is a split that stands beside one of another kind."""
    folder = folder.resolve()
    if not (kind := split_kind(folder.name)):
        return ""
    others = {split_kind(own.name) for own in folder.parent.iterdir() if own.is_dir()}
    return folder.name if others - {"", kind} else ""


def folder_categories(image_names: list[str], known: Collection[str] = ()) -> list[str]:
    """The name of the sub-folder that holds each image.

    A lone sub-folder names no category, unless it is one of the `known` ones, which are folded.
    """
    names = []
    for name, split in zip(image_names, folder_splits(image_names), strict=True):
        folders = name.split("/")[:-1]
        if split in folders:
            folders.remove(split)
        names.append(folders[-1] if folders else "")
    distinct = set(names) - {""}
    is_category = len(distinct) > 1 or any(folded(name) in known for name in distinct)
    return names if is_category else [""] * len(names)


FOLDER = Format("folder", "a folder of images", Reader(read_folder))
