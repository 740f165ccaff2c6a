"""A person's choices for one export, and what a format makes of them."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Ints
from annotator.formats.shared.format import Writer
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.outgoing.matrix import Values


@dataclass(frozen=True)
class ExportOptions:
    """A person's choices for one export."""

    what: SheetKind | None = None
    """By default the fields, with the tags where the format can hold both."""
    values: Values = "completed"
    format: str | None = None
    confirmed: bool = True
    """Whether an export of answers keeps those that only confirm a guess."""
    confidence: float = 0.0
    """Estimates that are less sure than this are left empty."""
    sources: bool = True
    """Whether to mark the values that are not answers."""
    overwrite: bool = False
    only: dict[SheetKind, Ints] | None = None
    """The items and images to keep to."""
    answers_only: tuple[str, ...] = ()
    """Splits that get no estimates."""
    fields: bool = True
    """Whether to write one value for each field, where the format can, or one for each option."""
    fill: bool = False
    """Whether to guess where a field is not learnt, or a picture has no features."""
    flag: str = ""
    """The name of a field that is a remark on its row. It comes last, and has no confidence."""

    def sheets(self, labels: Labels, writer: Writer) -> list[SheetKind]:
        """The sheets that are written with their estimates, the main one first."""
        has_tags = len(labels.tags.live()) > 0
        if writer.sheets == "neither":
            return [ATTRIBUTES]
        if writer.sheets == "tags" or self.what is TAGS:
            return [TAGS]
        if writer.sheets == "both":
            return [ATTRIBUTES, TAGS] if has_tags else [ATTRIBUTES]
        return [self.what or (TAGS if has_tags and not len(labels.fields) else ATTRIBUTES)]

    def rows(self, labels: Labels, what: SheetKind) -> Ints:
        """The items or images that are written."""
        rows = labels.rows(what)
        return rows[np.isin(rows, self.only[what])] if self.only else rows

    def suited_to(self, writer: Writer, what: SheetKind) -> "ExportOptions":
        """These options, less those that mean nothing to a format or a sheet."""
        if not writer.holds_items:
            return ExportOptions(values="answers", fields=False)
        holds = writer.holds_fields
        fits = holds == "confidences" or (holds == "values" and self.values != "probabilities")
        return replace(
            self,
            fields=self.fields and fits and what.has_items,
            sources=self.sources and self.values != "answers",
        )


def shown_estimates(estimates: Estimates, values: Values, fill: bool) -> Estimates:
    """The estimates that leave the project. A probability states its own doubt."""
    if fill:
        return estimates
    # Those of a model file come with what it has not learnt hidden already.
    shows_unlearnt = values == "probabilities" and not estimates.hides_blind_guesses
    return replace(estimates, hides_blind_guesses=True, shows_unlearnt=shows_unlearnt)
