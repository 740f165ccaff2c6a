"""One picture of a project, with all that decides what its pixels are."""

import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Box, Ints
from annotator.common.levels import AUTOMATIC, Levels
from annotator.common.pages import split_page
from annotator.labels.tables import Images
from annotator.vision import decode
from annotator.vision.decode import RECOLOURED, Picture, Size, UnreadableImage
from annotator.vision.deep import shared_range

MAY_BE_DEEP = (".tif", ".tiff", ".png")
HEADERS_SAMPLED = 100
PICTURES_MEASURED = 32


class PictureFile(NamedTuple):
    path: Path
    stated: Size | None = None
    """The size that its boxes refer to, if a source gave one."""
    page: int = 0
    levels: Levels = AUTOMATIC

    @classmethod
    def of(cls, folder: Path, images: Images, row: int, levels: Levels) -> "PictureFile":
        """`folder` is the project's."""
        page = split_page(images.name[row])[1]
        return cls(folder / images.path[row], images.size(row), page, levels)

    def read(self, side: int | None = None, boxes: list[Box] | None = None) -> Picture:
        """At reduced size if the image and each box still get `side` pixels."""
        return decode.read_picture(self.path, side, boxes, self.stated, self.page, self.levels)

    def size(self) -> Size:
        """The size that boxes refer to; zeros if it is unknown."""
        return self.stated or decode.upright_size(self.path, self.page)

    def copy_to(self, target: Path) -> None:
        decode.copy_as_shown(self.path, target, self.stated, self.page, self.levels)

    def kind(self) -> str:
        return decode.kind_of(self.path, self.page)

    def look(self, kind: str | None = None) -> str:
        """What a cache's keys need beside the file's content. It is empty for a plain first page.

        Without its `kind`, the file's header is read.
        """
        kind = self.kind() if kind is None else kind
        if not kind and not self.page:
            return ""
        return f" {self.page} {_levels_mark(kind, self.levels)}"


def is_as_shown(look: str, kind: str | None, levels: Levels) -> bool:
    """Whether a picture that had this `look` still has it under these levels."""
    return not kind or look.endswith(f" {_levels_mark(kind, levels)}")


def _levels_mark(kind: str, levels: Levels) -> str:
    shown = () if kind in ("", RECOLOURED) else (levels.range_for(kind), levels.bands)
    return f"{zlib.crc32(repr(shown).encode()):x}"


def measured_levels(folder: Path, images: Images, levels: Levels) -> Levels:
    """With a range for each kind of deep picture that has none yet, from a sample of the images."""
    live = images.live()
    # The last are the newest, and may be of a new kind.
    rows = np.union1d(_spread(live, HEADERS_SAMPLED), live[-PICTURES_MEASURED:])
    known = {"", RECOLOURED, *(kind for kind, *_ in levels.measured)}
    by_kind = defaultdict(list)
    for row in (row for row in rows.tolist() if images.path[row].lower().endswith(MAY_BE_DEEP)):
        if (kind := PictureFile.of(folder, images, row, levels).kind()) not in known:
            by_kind[kind].append(row)
    found = []
    for kind, own in sorted(by_kind.items()):
        ranges = []
        for row in _spread(np.array(own), PICTURES_MEASURED).tolist():
            file = PictureFile.of(folder, images, row, levels)
            with suppress(UnreadableImage):
                ranges.append(decode.read_deep(file.path, file.page).own_range(levels))
        found += [(kind, *shared_range(kind, ranges))] if any(ranges) else []
    return levels._replace(measured=(*levels.measured, *found))


def _spread(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=int)]
