"""Writes the pictures that go with a table of questions."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from annotator.common.arrays import Ints
from annotator.common.wording import counted, first_few
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.store.files import relative_to, reporting
from annotator.vision.decode import UnreadableImage
from annotator.vision.picture_file import PictureFile

SIDE = 640


def write_crops(
    folder: Path,
    table_folder: Path,
    picture_file: Callable[[int], PictureFile],
    labels: Labels,
    what: SheetKind,
    rows: Ints,
) -> tuple[list[str], list[str]]:
    """Write a JPEG of each row's picture. Returns the files' paths, and warnings.

    Each path is as the table should spell it, and empty for a row that has no picture.
    """
    files = {}
    lacking = []
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for row in dict.fromkeys(rows.tolist()):
        name = labels.row_names(what)[row]
        image, box = labels.place(what, row)
        try:
            if image == NONE:
                raise UnreadableImage("no image")
            picture = picture_file(image).read(SIDE, [box] if box else None)
            crop = picture.crop(box)
        except UnreadableImage as error:
            lacking.append(f"{name} ({error})")
            continue
        crop.thumbnail((SIDE, SIDE))
        # An id may hold any text, so it is made safe, and the digest keeps the names apart.
        stem = re.sub(r"[^A-Za-z0-9]+", "-", name)[-60:].strip("-")
        target = folder / f"{stem}_{hashlib.sha256(name.encode()).hexdigest()[:8]}.jpg"
        with reporting(target):
            crop.save(target, quality=90)
        files[row] = relative_to(table_folder.resolve(), target)
    warnings = [f"{counted(len(lacking), 'crop')} not written: {first_few(lacking, 3)}."]
    return [files.get(row, "") for row in rows.tolist()], warnings if lacking else []
