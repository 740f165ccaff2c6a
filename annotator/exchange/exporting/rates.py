"""The share of each option in each group of items, as a long table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from annotator.common.arrays import Texts
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.delimited import TableColumns
from annotator.labels.estimates import Estimates
from annotator.labels.fields.details import number_in
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.tables import NONE, folded
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.quality.assessment import Quality
from annotator.learn.quality.groups import Groups, groups_by_text
from annotator.learn.quality.rates import Rates, field_groups, group_rates

EVERYTHING = "all"
ITEM_TEXTS = ("split", "batch")
HEADERS = ("group", "field", "option", "share", "low", "high", "items")
DECIMALS = 4
MOST_GROUPS = 1000
# A detail with more different numbers than this is cut into ranges of equal size.
FEW_NUMBERS = 30
RANGES = 5


def grouping_named(labels: Labels, name: str | None) -> Field | str:
    """A field, a detail, one of `ITEM_TEXTS`, or `EVERYTHING`. By default the category."""
    if name is None:
        return labels.fields.get(CATEGORY_FIELD) or EVERYTHING
    fields = {field.name: field for field in labels.fields}
    known: dict[str, Field | str] = {
        own: own for own in (*ITEM_TEXTS, EVERYTHING, *labels.details())
    } | {**fields}
    for own, grouping in reversed(known.items()):
        if folded(own) == folded(name):
            return grouping
    raise AnnotatorError(f"Rates cannot be grouped by “{name}”, but by {first_few([*known], 12)}.")


def rate_table(
    labels: Labels, estimates: Mapping[SheetKind, Estimates], quality: Quality, by: Field | str
) -> TableColumns:
    items = SheetSlice.whole(labels, ATTRIBUTES, estimates.get(ATTRIBUTES, Estimates()))
    if isinstance(by, Field):
        groups = field_groups(items, quality, by)
    elif by in labels.details():
        groups = groups_by_text(by, _few_groups(by, labels.details()[by][items.rows]))
    elif by in ITEM_TEXTS:
        groups = groups_by_text(by, getattr(labels.items, by)[items.rows])
    else:
        groups = groups_by_text(by, np.full(len(items.rows), by, object))
    field = by if isinstance(by, Field) else None
    columns = list(_columns(items, estimates.get(TAGS, Estimates()), quality, groups, field))
    rows = [
        (name, *names, *_figures(rates, group, value))
        for group, name in enumerate(groups.names)
        for names, rates, value in columns
        if round(rates.items[group, value])
    ]
    kinds = [object] * 3 + [float] * 3 + [int]
    return [
        (header, np.array([row[place] for row in rows], kinds[place]))
        for place, header in enumerate(HEADERS)
    ]


def _few_groups(name: str, texts: Texts) -> Texts:
    """A detail's texts or, for many different numbers, the range that each is in."""
    numbers = np.array([number_in(text) for text in texts])
    count = len(set(texts))
    if count > FEW_NUMBERS and (np.isnan(numbers) == (texts == "")).all():
        ends = np.unique(np.nanquantile(numbers, np.linspace(0, 1, RANGES + 1), method="lower"))
        names = np.array([f"{low:g} to {high:g}" for low, high in pairwise(ends)], object)
        places = (np.searchsorted(ends, numbers, "right") - 1).clip(0, len(names) - 1)
        return np.where(texts == "", "", names[places])
    if count > MOST_GROUPS:
        raise AnnotatorError(
            f"“{name}” has {count:,} different texts, and {MOST_GROUPS:,} are the most groups."
        )
    return texts


def _columns(
    items: SheetSlice, tag_estimates: Estimates, quality: Quality, groups: Groups, by: Field | None
) -> Iterator[tuple[tuple[str, str], Rates, int]]:
    """For each option and tag: its field's name and its own, the rates, and its place in them."""
    labels = items.labels
    for key, rates in group_rates(items, quality, groups, by).items():
        if (field := labels.fields[key]) is not by:
            yield from (((field.name, own), rates, i) for i, own in enumerate(field.options))
    # An item has the tags of its image.
    images = labels.items.image[items.rows]
    tags = replace(SheetSlice.whole(labels, TAGS, tag_estimates), rows=images[images != NONE])
    for key, rates in group_rates(tags, quality, groups.of_items(images != NONE), by).items():
        yield ("tags", labels.tags.name[key]), rates, YES


def _figures(rates: Rates, group: int, value: int) -> tuple[float, float, float, int]:
    """The share, its interval rounded outwards, and the number of items."""
    share, low, high, items = (float(own[group, value]) for own in rates[:4])
    steps = 10**DECIMALS
    low = np.floor(low * steps + 0.01) / steps
    high = np.ceil(high * steps - 0.01) / steps
    return round(share, DECIMALS), low, high, round(items)
