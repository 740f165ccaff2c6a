"""A picture as the object networks are told of it."""

from pathlib import Path
from typing import NamedTuple

from annotator.features.plan import AnalysisPlan
from annotator.vision.decode import Picture, Size, read_picture

DECODED_SIDE = 1024


class PictureFile(NamedTuple):
    path: Path
    stated: Size | None
    """The size that its boxes refer to, if a source gave one."""

    @classmethod
    def of(cls, plan: AnalysisPlan, image: int) -> "PictureFile":
        return cls(plan.folder / plan.paths[image], plan.stated_size(image))

    def read(self) -> Picture:
        return read_picture(self.path, DECODED_SIDE, None, self.stated)
