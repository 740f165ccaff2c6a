"""A folder of images."""

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.keywords.reader import read_keywords
from annotator.formats.shared.format import Dataset, Format, Reader
from annotator.formats.shared.source import Entry, Source


def read_folder(dataset: Dataset) -> Source:
    """Read a folder of images, each as a whole-image item."""
    folder = dataset.path
    listing = dataset.listing
    if listing is None or not listing.images:
        raise AnnotatorError(f"{folder}: no images here ({', '.join(IMAGE_SUFFIXES)}).")
    source = Source(folder.resolve().name, entries=[Entry(image=name) for name in listing.images])
    if not dataset.is_insisted_on:
        read_keywords(folder, listing, dataset.context, source)
    read = {path.relative_to(folder).as_posix() for path in source.files}
    if others := [n.encode(errors="replace").decode() for n in listing.others if n not in read]:
        count = counted(len(others), "other file")
        source.warnings.append(f"{count} skipped: {first_few(others, 3)}.")
    return source


def folder_categories(image_names: list[str]) -> list[str]:
    """The name of the sub-folder that holds each image; all empty unless there are several."""
    names = [name.rpartition("/")[0].rpartition("/")[2] for name in image_names]
    return names if len(set(names) - {""}) > 1 else [""] * len(names)


FOLDER = Format("folder", "a folder of images", Reader(read_folder))
