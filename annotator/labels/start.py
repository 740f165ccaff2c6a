"""The model file that a project started from, as its labels record it.

A source holds what to analyse for it, and each term that it knows holds its place in the model. So
renaming, undo, splitting and merging need know nothing of it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from annotator.labels.edit import Edit
from annotator.labels.kinds import VOCABULARIES, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.natives import native

MODEL = "model"
"""The key of its records in `extra` fields."""


class Start(NamedTuple):
    digest: str
    name: str
    """The file's name."""
    encoder: str
    classifier: str
    """Both as a project's settings name them. The second is empty if none is needed."""
    classic_tags: bool
    tunings: list[str]
    commits: Mapping[str, str] = {}
    """By name, the commit of each of its networks."""
    finder: Mapping[str, Any] = {}
    """If it finds objects, its networks for that, by their names in `ObjectSettings`."""
    levels: Sequence[Any] = ()
    """Its `Levels`."""


def start_of(labels: Labels) -> Start | None:
    """The model that was imported last, if any."""
    records = (native(extra, MODEL) for extra in labels.sources.extra[labels.sources.live()][::-1])
    return next((Start(**record) for record in records if record), None)


def inherited_terms(labels: Labels) -> dict[tuple[Vocabulary, int], int]:
    """By term, its place among the start's columns for fields, or for tags."""
    if not (start := start_of(labels)):
        return {}
    return {
        (vocabulary, row): places[start.digest]
        for vocabulary in VOCABULARIES
        for row in labels.terms(vocabulary).live().tolist()
        if start.digest in (places := native(labels.terms(vocabulary).extra[row], MODEL))
    }


def start_in(edit: Edit) -> Start | None:
    """The model that an edit imports, if any."""
    added = (a.columns["extra"][0] for a in edit.additions if a.table == "sources")
    return next((Start(**record) for extra in added if (record := native(extra, MODEL))), None)
