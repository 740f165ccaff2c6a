"""Reads the aims: how good each field and the tags must be, in percent."""

from typing import Literal, TypeAlias

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import Field
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.labels import Labels

USUAL_AIM = 95.0

AimHolder: TypeAlias = Field | Literal[SheetKind.TAGS] | None
"""A field, the tags together, or None for the project."""


def aim_topic(holder: AimHolder) -> Topic:
    return Topic.of(holder) if isinstance(holder, Field) else Topic()


def aim_rows(labels: Labels, holder: AimHolder) -> Ints:
    """A holder's rows in the table of aims."""
    table = labels.aims
    topic = aim_topic(holder)
    is_own = (table.choice == topic.choice) & (table.attribute == topic.attribute)
    return np.flatnonzero(is_own & (table.for_tags == (holder is TAGS)) & ~table.removed)


def own_aim(labels: Labels, holder: AimHolder) -> float | None:
    """The aim that was set for just this holder. Of two that a merge has brought, the higher."""
    return max(labels.aims.percent[aim_rows(labels, holder)].tolist(), default=None)


def aim_of(labels: Labels, holder: AimHolder) -> float:
    """The holder's own aim, or else the project's."""
    aims = own_aim(labels, holder), own_aim(labels, None), USUAL_AIM
    return next(aim for aim in aims if aim is not None)
