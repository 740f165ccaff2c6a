"""Keeps what is written from replacing a project, an image or anybody's work."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.levels import AUTOMATIC, Levels
from annotator.common.tasks import no_return
from annotator.formats.files.typed_tables import TABLE_SUFFIXES
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.store.export_log import ExportLog, digest_of
from annotator.store.files import relative_to, replacing
from annotator.store.opening import is_database
from annotator.vision.picture_file import PictureFile

ANSWERED_QUESTIONS = "questions"
"""The key under which a source keeps the digest of a table of questions, as it was imported."""


class WouldOverwrite(AnnotatorError):
    """A file is in the way that was not written here, or that has been changed since."""


class Targets:
    """The places that a project may write to."""

    def __init__(
        self,
        folder: Path,
        labels: Labels,
        log: ExportLog | None,
        overwrite: bool,
        levels: Levels = AUTOMATIC,
    ) -> None:
        """`folder` is the project's, and `overwrite` lets any ordinary file be replaced."""
        self.folder = folder
        self.log = log
        self._labels = labels
        self._overwrite = overwrite
        self._levels = levels

    def picture_file(self, image: int) -> PictureFile:
        """What a copy or a crop of an image is made from."""
        return PictureFile.of(self.folder, self._labels.images, image, self._levels)

    def check(self, *paths: Path) -> None:
        """Raise an error unless each of the paths is free, or holds only what was written there."""
        for path in paths:
            if path.suffix.lower() == ".annot" or (path.is_file() and is_database(path)):
                raise AnnotatorError(f"{path}: an export cannot take the place of a project.")
            if path.is_file():
                self._refuse_image(path)
                self._refuse_work(path)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """A temporary path that takes the place of `path` if the block succeeds."""
        self.check(path)
        with replacing(path) as temporary:
            yield temporary
            self.claim({path: digest_of(temporary)})

    def check_table(self, path: Path, content: str) -> None:
        """Like `check`, for a path that must name a table. `content` is a plural noun."""
        self.check(path)
        if path.suffix.lower() not in TABLE_SUFFIXES:
            raise AnnotatorError(f"{path}: {content} are written as {', '.join(TABLE_SUFFIXES)}.")

    def claim(self, digests: dict[Path, str]) -> None:
        """The last step before finished files take their places. Work may have appeared there."""
        self.check(*digests)
        no_return()
        if self.log:
            self.log.note_files(digests)

    def _refuse_work(self, path: Path) -> None:
        if self._overwrite or not path.stat().st_size:
            return
        written = self.log.digests(path) if self.log else set()
        if not written:
            raise WouldOverwrite(f"{path} exists, and may hold somebody's work.")
        sources = self._labels.sources
        imported = (native(extra, ANSWERED_QUESTIONS) for extra in sources.extra[sources.live()])
        if digest_of(path) not in written.union(record.get("digest", "") for record in imported):
            raise WouldOverwrite(f"{path} has been changed since it was written.")

    def _refuse_image(self, path: Path) -> None:
        namesakes = self._images_by_name[relative_to(self.folder, path).casefold()]
        # labelme's files can be the images themselves. macOS and Windows ignore letter case.
        if path.suffix.lower() != ".json" and any(
            own.is_file() and own.samefile(path) for own in map(self.folder.joinpath, namesakes)
        ):
            raise AnnotatorError(
                f"{path}: one of the project's images, which is never overwritten."
            )

    @cached_property
    def _images_by_name(self) -> dict[str, list[str]]:
        images = defaultdict(list)
        for path in self._labels.images.path[self._labels.images.live()]:
            images[path.casefold()].append(path)
        return images
