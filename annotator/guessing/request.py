"""What a vision-language model is asked, about which pictures, and where it runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from PIL import Image

from annotator.common.arrays import Box
from annotator.common.errors import AnnotatorError
from annotator.labels.clues.hints import Said
from annotator.labels.fields.schema import Schema
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import TEXT_ENCODER, encoder_name, split_revision
from annotator.vision.picture_file import PictureFile

SMALL_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
REFUSED = "refused by the model"


class GuesserAddress(NamedTuple):
    """Only a person names a server. It is never read from a project, nor stored in one."""

    model: str
    server: str = ""

    @classmethod
    def of(cls, server: str | None, model: str | None) -> "GuesserAddress":
        if not server:
            return cls(encoder_name(model or TEXT_ENCODER))
        try:
            parts = urlsplit(server.strip())
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise AnnotatorError(f"“{server}” is no address, such as http://localhost:11434/v1.")
        if "@" in parts.netloc or parts.query:
            raise AnnotatorError("Give the server's key in OPENAI_API_KEY, and not in its address.")
        if not model:
            raise AnnotatorError("Name the server's model too.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(model, parts._replace(path=path).geturl())

    @property
    def name(self) -> str:
        """That of its hints."""
        return self.model if self.server else Path(split_revision(self.model)[0]).name


class FieldQuestion(NamedTuple):
    name: str
    guideline: str
    options: dict[str, str] | None
    """By name, each option's guideline. None for a yes/no field or a tag."""


class Questionnaire(NamedTuple):
    """All that is asked of one crop."""

    guideline: str
    fields: list[FieldQuestion]

    @classmethod
    def of(cls, schema: Schema, what: SheetKind) -> "Questionnaire":
        if not what.has_items:
            return cls(schema.guideline, [FieldQuestion(*tag, None) for tag in schema.tags.items()])
        specs = (own for own in schema.fields if own.options is None or len(own.options) > 1)
        return cls(
            schema.guideline, [FieldQuestion(own.name, own.guideline, own.options) for own in specs]
        )


class CropToGuess(NamedTuple):
    """An item, or for tags a whole image."""

    what: SheetKind
    row: int
    file: PictureFile
    box: Box | None


class GuessJob(NamedTuple):
    address: GuesserAddress
    questions: dict[SheetKind, Questionnaire]
    crops: Sequence[CropToGuess]
    journal: Path
    """Keeps each reply as it comes."""


class NoGuess(Exception):
    """One crop is skipped. The text says why, in words that follow a count."""


class Guesser(Protocol):
    def guess(self, picture: Image.Image, questions: Questionnaire) -> Said:
        """Several threads may call this. It raises `NoGuess` for a crop, or an error for all."""
