"""Pixels for the window, decoded on threads. Getters return what is ready, and ask for more."""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np
from cachetools import LRUCache
from PIL import Image
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPixmap, QPixmapCache

from annotator.common.arrays import Bools, Box, Ints
from annotator.labels.edit import Edit
from annotator.labels.kinds import SheetKind
from annotator.project import OpenProject
from annotator.project.pictures import Size, UnreadableImage, read_crop, read_thumbnail
from annotator.ui.widgets.threads import WorkQueue

THUMBNAIL = 200
SCREEN = 1600
ZOOMED = 6000
MOST_PIXELS = 90_000_000
SCALED_KB = 40_000

Decoded = tuple[QImage, tuple[int, int]] | str


def _decode(read: Callable[[], tuple[Image.Image, Size]]) -> Decoded:
    """The pixels and the whole image's size, or why it cannot be read."""
    try:
        pixels, size = read()
    except UnreadableImage as error:
        return str(error)

    image = QImage(pixels.tobytes(), *pixels.size, 3 * pixels.width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32), size


class Pictures(QObject):
    """Decodes and caches thumbnails, full pictures and region maps."""

    thumbnail_ready = Signal()
    picture_ready = Signal()
    regions_wanted = Signal(int)

    def __init__(self, project: OpenProject, parent: QObject) -> None:
        super().__init__(parent)
        QPixmapCache.setCacheLimit(SCALED_KB)
        # Not in Qt's cache, which empties itself while a person thinks.
        self._kept = LRUCache(MOST_PIXELS, lambda pixmap: pixmap.width() * pixmap.height())
        self._project = project
        self._large = WorkQueue(self, 6)
        self._small = WorkQueue(self, 200)
        self.sizes: dict[int, tuple[int, int]] = {}
        self.problems: dict[int, str] = {}
        """By image, why it cannot be read."""
        self._unreadable: tuple[object, Bools] = None, np.ones(1, bool)
        self._regions: tuple[int, Ints | None] = -1, None
        self._asked_to_cut = -1

    def stop(self) -> None:
        self._large.stop()
        self._small.stop()
        self._kept.clear()

    def forget(self) -> None:
        """Drop all that is known of the image files, as after relinking, so they are read again."""
        self.problems = {}
        self.sizes.clear()
        self._kept.clear()
        self._regions = -1, None
        self._asked_to_cut = -1
        self.picture_ready.emit()
        self.thumbnail_ready.emit()

    def follow_edit(self, edit: Edit | None) -> None:
        if edit and edit.changes_any("images", "path", "width"):
            self.forget()

    def set_problems(self, found: dict[int, str]) -> None:
        """Replace the unreadable images with those found by analysis, which looks at every file."""
        before = len(self.problems)
        self.problems = found
        if before or found:
            self.picture_ready.emit()
            self.thumbnail_ready.emit()

    def unreadable(self) -> Bools:
        """Whether each image is unreadable, with an extra True at the end for NONE to index."""
        state = id(self.problems), len(self.problems), len(self._project.labels.images)
        if state != self._unreadable[0]:
            lacking = np.zeros(state[2] + 1, bool)
            lacking[[*self.problems, -1]] = True
            self._unreadable = state, lacking
        return self._unreadable[1]

    def thumbnail(
        self, image: int, box: Box | None = None, side: int = THUMBNAIL
    ) -> QPixmap | None:
        """A small picture of an image or a box on it; None if not decoded yet or unreadable."""
        return self._get(self._small, image, box, side)

    def crop(self, what: SheetKind, row: int) -> QPixmap | None:
        """The thumbnail of an item, or of an image."""
        return self.thumbnail(*self._project.labels.place(what, row))

    def picture(self, image: int, side: int = SCREEN) -> QPixmap | None:
        """A large picture of a whole image; None if not decoded yet or unreadable."""
        return self._get(self._large, image, None, side)

    def regions(self, image: int, retry: bool = False) -> Ints | None:
        """The region map, if the image has been cut. If not, that is asked for."""
        if self._regions[0] != image or (retry and self._regions[1] is None):
            self._regions = image, None
            work = partial(self._project.region_map, image)
            self._large.submit("regions", work, partial(self._keep_regions, image))
        return self._regions[1]

    def _keep_regions(self, image: int, regions: Ints | None) -> None:
        if image == self._regions[0]:
            self._regions = image, regions
            if regions is not None:
                self.picture_ready.emit()
            elif self._asked_to_cut != image:
                self._asked_to_cut = image
                self.regions_wanted.emit(image)

    def _get(self, queue: WorkQueue, image: int, box: Box | None, side: int) -> QPixmap | None:
        if image < 0 or image in self.problems:
            return None
        key = self._project.labels.images.address(image), box, side, self._project.settings.levels
        if image in self.sizes and key in self._kept:
            return self._kept[key]
        if key not in queue.running:
            project = self._project
            read = partial(read_thumbnail, project.cache.folder) if side < SCREEN else read_crop
            work = partial(_decode, partial(read, project.picture_file(image), box, side))
            queue.submit(key, work, partial(self._keep, key, image, side))
        return None

    def _keep(self, key: Hashable, image: int, side: int, decoded: Decoded) -> None:
        if isinstance(decoded, str):
            self.problems[image] = decoded
        else:
            self._kept[key] = QPixmap.fromImage(decoded[0])
            self.sizes[image] = decoded[1]
        (self.thumbnail_ready if side < SCREEN else self.picture_ready).emit()
