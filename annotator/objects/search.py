"""What a search for objects needs to know, copied out of a project's labels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.features.plan import AnalysisPlan
from annotator.labels.labels import Labels
from annotator.labels.suggestions import Suggestions, boxed_objects, kind_names
from annotator.labels.tables import NONE, folded
from annotator.objects.kinds import EVERYDAY_KINDS, everyday_kind
from annotator.objects.networks import ObjectSettings

# Each picture's patches take a quarter of a megabyte in the cache.
MOST_PICTURES = 20_000


class WantedKind(NamedTuple):
    name: str
    category: int
    """Its row, or NONE."""
    detected_as: int | None
    """Its place among the everyday kinds; None if it is found from examples."""
    is_asked_for: bool = True


class Found(NamedTuple):
    """The suggestions so far."""

    suggestions: Suggestions
    warnings: list[str]
    is_final: bool


@dataclass(frozen=True, eq=False)
class ObjectSearch:
    plan: AnalysisPlan
    settings: ObjectSettings
    kinds: list[WantedKind]
    made: Suggestions
    """The boxes that have a category from a person."""
    dismissed: Suggestions
    warnings: list[str]
    taught: dict[str, Floats]
    """By kind, the numbers of a `LookalikeFinder` from the model that the project started from."""

    @classmethod
    def of(cls, plan: AnalysisPlan, labels: Labels, settings: ObjectSettings) -> "ObjectSearch":
        """Raises an error that says why, if there is nothing to look for."""
        if not len(plan.images):
            raise AnnotatorError("The project has no pictures to find objects on.")
        made = boxed_objects(labels)
        taught = {}
        if plan.start and (networks := plan.start.record.finder):
            settings = replace(settings, **networks)
            taught = plan.start.archive().lookalikes()
        kinds, unfindable = _wanted(labels, settings, set(made.kinds), set(taught))
        if not kinds and not settings.kinds and settings.use_detector:
            settings = replace(settings, everything=True)
        if settings.everything and settings.use_detector and not settings.kinds:
            taken = {kind.detected_as for kind in kinds}
            kinds += [
                WantedKind(name, NONE, place, is_asked_for=False)
                for place, name in enumerate(EVERYDAY_KINDS)
                if place not in taken
            ]
        subject = first_few([f"“{name}”" for name in unfindable]) or "a kind"
        advice = f"To find {subject}, first draw about five examples, with that category."
        if not kinds:
            raise AnnotatorError(advice)
        if len(plan.images) > MOST_PICTURES and any(kind.detected_as is None for kind in kinds):
            raise AnnotatorError(f"Examples are matched on at most {MOST_PICTURES:,} pictures.")
        warnings = [advice] if unfindable else []
        return cls(plan, settings, kinds, made, _dismissed(labels), warnings, taught)

    @property
    def networks(self) -> list[str]:
        settings = self.settings
        names = (
            settings.patch_encoder if kind.detected_as is None else settings.detector
            for kind in self.kinds
        )
        return list(dict.fromkeys(names))


def _wanted(
    labels: Labels, settings: ObjectSettings, with_examples: set[str], taught: set[str]
) -> tuple[list[WantedKind], list[str]]:
    """The named kinds that can be looked for, and the names of those that cannot."""
    table = labels.categories
    rows = table.by_name()
    names = {folded(name): name for name in settings.kinds or table.name[table.live()]}
    kinds = []
    unfindable = []
    for key, typed in names.items():
        name = table.name[rows[key]] if key in rows else typed
        place = everyday_kind(name) if settings.use_detector and name not in taught else None
        if place is not None or name in with_examples | taught:
            kinds.append(WantedKind(name, rows.get(key, NONE), place))
        else:
            unfindable.append(name)
    return kinds, unfindable


def _dismissed(labels: Labels) -> Suggestions:
    table = labels.dismissals
    rows = table.live()
    names = kind_names(labels, table.category[rows], table.kind[rows])
    boxes = table.boxes()[rows]
    return Suggestions(table.image[rows], boxes, table.category[rows], names, np.zeros(len(rows)))
