"""Where the cache keeps a tuned encoder, and the record of what it was tuned on."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from annotator.labels.kinds import Vocabulary
from annotator.labels.settings import TUNED_PREFIX
from annotator.labels.tables import NONE
from annotator.store.cache.analysis_cache import Cache

FOLDER_PREFIX = "tuned-"
RECORD_FILE = "tuning.json"


class TunedField(NamedTuple):
    """A field that a tuned encoder gives chances for."""

    vocabulary: Vocabulary
    terms: list[int]
    """The row of each option. A yes/no field has NONE for no, and its attribute for yes."""
    seen: list[int]
    """The items whose answers the encoder has seen. It has learnt those by heart."""


@dataclass(frozen=True)
class Tuning:
    """One tuning of a project's encoder."""

    name: str
    encoder: str
    learn_from: tuple[str, ...]
    fields: list[TunedField]

    def places(self) -> dict[tuple[Vocabulary, int], int]:
        """By term, its place in a row of the chances that it gives."""
        terms = [(field.vocabulary, term) for field in self.fields for term in field.terms]
        return {term: place for place, term in enumerate(terms) if term[1] != NONE}

    def folder(self, cache: Path) -> Path:
        return cache / (FOLDER_PREFIX + self.name)

    def save(self, cache: Path) -> None:
        """Write the record, once the weights are in its folder. Earlier tunings are deleted."""
        (self.folder(cache) / RECORD_FILE).write_text(json.dumps(asdict(self)), "utf-8")
        for other in set(cache.glob(FOLDER_PREFIX + "*")) - {self.folder(cache)}:
            shutil.rmtree(other, ignore_errors=True)
            Cache(cache).forget(TUNED_PREFIX + other.name.removeprefix(FOLDER_PREFIX))


def read_tuning(cache: Path, name: str) -> Tuning | None:
    """The tuning of that name; None if the cache has lost it."""
    try:
        saved = json.loads((cache / (FOLDER_PREFIX + name) / RECORD_FILE).read_text("utf-8"))
        fields = [TunedField(*field) for field in saved["fields"]]
        return Tuning(name, saved["encoder"], tuple(saved["learn_from"]), fields)
    except (OSError, ValueError, KeyError, TypeError):
        return None
