"""What a person's clicks ask of the segmenter, and what comes back."""

from typing import NamedTuple

from annotator.common.arrays import Box
from annotator.formats.shared.shapes import Outline
from annotator.vision.picture_file import PictureFile

DECODED_SIDE = 1024
"""What the object networks need of a picture."""


class Click(NamedTuple):
    x: float
    y: float
    is_on_object: bool


class Prompt(NamedTuple):
    """All that points at one object, in pixels."""

    file: PictureFile
    clicks: tuple[Click, ...] = ()
    box: Box | None = None


class ClickWork(NamedTuple):
    segmenter: str
    prompts: dict[int, Prompt]
    """The unanswered ones, by number."""
    ahead: list[PictureFile]
    """The pictures to encode meanwhile, the one on screen first."""


class Outlined(NamedTuple):
    number: int
    outline: Outline | None


class ReadyPictures(NamedTuple):
    """Those on which a click is answered at once."""

    files: list[PictureFile]
