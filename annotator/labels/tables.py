"""The things a project is made of, held column by column.

A row is never erased or reused: deleting sets `removed`. Row numbers are therefore safe to hand to
other processes, and undo only has to set fields back.
"""

import unicodedata
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from annotator.common.arrays import Array, Bools, Box, Floats, Ints, Texts
from annotator.labels.records import How

NONE = -1
"""In a field that holds another table's row: no image, no category."""

BOX_FIELDS = ("x", "y", "width", "height")

_DTYPES = {str: object, bool: np.bool_, int: np.int64, float: np.float64}


def folded(name: str) -> str:
    """A name in the form used for comparing, which ignores case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


class Table:
    """Rows held as one array per field. `DEFAULTS` names the fields and sets their types."""

    DEFAULTS: ClassVar[dict[str, Any]] = {"key": 0, "removed": False}
    key: Ints
    """Random and permanent, so that copies of a project can be matched row by row."""
    removed: Bools

    def __init__(self) -> None:
        for field in self.DEFAULTS:
            setattr(self, field, self.array(field, []))

    def __len__(self) -> int:
        return len(self.key)

    def array(self, field: str, values: Any) -> Array:
        """The values as an array of a field's type."""
        return np.array(values, _DTYPES[type(self.DEFAULTS[field])])

    def append(self, columns: Mapping[str, Any]) -> None:
        # All at once, since another thread may be reading.
        vars(self).update(
            {
                field: np.concatenate([getattr(self, field), self.array(field, columns[field])])
                for field in self.DEFAULTS
            }
        )

    def live(self) -> Ints:
        """The rows that are not removed."""
        return np.flatnonzero(~self.removed)


class Images(Table):
    """The table of a project's images."""

    DEFAULTS = Table.DEFAULTS | {"name": "", "path": "", "width": 0, "height": 0, "extra": ""}
    name: Texts
    """The image's name as its source spells it."""
    path: Texts
    """Relative to the project file's folder, with forward slashes."""
    width: Ints
    height: Ints
    """The size that a source's boxes refer to; 0 if none stated it."""
    extra: Texts

    def size(self, image: int) -> tuple[int, int] | None:
        width = int(self.width[image])
        height = int(self.height[image])
        return (width, height) if min(width, height) > 0 else None


class Items(Table):
    """The table of items, which get attributes: whole images, or shapes on them."""

    DEFAULTS = Table.DEFAULTS | {
        "id": "",
        "image": NONE,
        **dict.fromkeys(BOX_FIELDS, np.nan),
        "shape": "",
        "category": NONE,
        "category_how": 0,
        "split": "",
        "note": "",
        "excluded": False,
        "source": "",
        "batch": "",
        "extra": "",
    }
    id: Texts
    image: Ints
    x: Floats
    y: Floats
    width: Floats
    height: Floats
    shape: Texts
    """JSON for an outline finer than the box, else empty."""
    category: Ints
    category_how: Ints
    split: Texts
    note: Texts
    excluded: Bools
    source: Texts
    """The name of the file it came from."""
    batch: Texts
    """The import that added it, or its picture, under a name that no other import has."""
    extra: Texts
    """See `labels.natives`."""

    def boxes(self) -> Floats:
        """Every item's box, n × 4; NaN for an item that is a whole image."""
        return np.stack([self.x, self.y, self.width, self.height], axis=1)

    def box(self, item: int) -> Box | None:
        x, y, width, height = (float(v[item]) for v in (self.x, self.y, self.width, self.height))
        return None if np.isnan(x) else (x, y, width, height)

    def included(self) -> Ints:
        """The items that are learnt from and exported."""
        return np.flatnonzero(~self.removed & ~self.excluded)

    def on(self, image: int) -> Ints:
        """The items on an image that are not removed."""
        rows = np.flatnonzero(self.image == image)
        return rows[~self.removed[rows]]


class Terms(Table):
    """One vocabulary: the attributes, the categories or the tags."""

    DEFAULTS = Table.DEFAULTS | {
        "name": "",
        "position": 0,
        "definition": "",
        "group": "",
        "sense": "",
        "extra": "",
        "threshold": 0.5,
    }
    name: Texts
    position: Ints
    definition: Texts
    group: Texts
    """The name of the field that it is an option of, if any."""
    sense: Texts
    """A WordNet sense chosen by a person; empty to let the name decide."""
    extra: Texts
    threshold: Floats
    """The estimate from which a cell is completed as yes."""

    def live(self) -> Ints:
        """The rows that are not removed, in the user's order."""
        rows = super().live()
        return rows[np.argsort(self.position[rows], kind="stable")]

    def by_name(self) -> dict[str, int]:
        """The row of each live term, by its folded name."""
        return {folded(self.name[row]): row for row in self.live().tolist()}

    def find(self, name: str) -> int | None:
        return self.by_name().get(folded(name))


class Pins(Table):
    """Where on an image a tag is. The mask is kept here because regions live only in the cache."""

    DEFAULTS = Table.DEFAULTS | {"image": NONE, "tag": NONE, "shape": ""}
    image: Ints
    tag: Ints
    shape: Texts


class Rules(Table):
    """The table of rules: `attribute` implies `implied`, or does not apply to `category`.

    Choose-one groups are the attributes' `group`.
    """

    DEFAULTS = Table.DEFAULTS | {"attribute": NONE, "implied": NONE, "category": NONE}
    attribute: Ints
    implied: Ints
    category: Ints

    def in_force(self, attributes: Terms, categories: Terms) -> Ints:
        """The rules that apply now. A rule is suspended while something it names is deleted."""
        gone = np.append(attributes.removed, False)
        resting = gone[self.attribute] | gone[self.implied]
        resting |= np.append(categories.removed, False)[self.category]
        return np.flatnonzero(~self.removed & ~resting)


class Rejections(Table):
    """A person said that an item is not of a category, without saying which it is."""

    DEFAULTS = Table.DEFAULTS | {"item": NONE, "category": NONE}
    item: Ints
    category: Ints


class Sources(Table):
    """The files and folders that were imported, with the headers that an export gives back."""

    DEFAULTS = Table.DEFAULTS | {"path": "", "extra": ""}
    path: Texts
    extra: Texts


class CategoryAnswers(Table):
    """Who gave an item which category. The one that counts is `Items.category`.

    Several stand for one item only after a merge, which is how a disagreement shows.
    """

    DEFAULTS = Table.DEFAULTS | {
        "item": NONE,
        "category": NONE,
        "how": 0,
        "author": "",
        "time": 0.0,
        "replaced": False,
    }
    item: Ints
    category: Ints
    """NONE for "can't tell"."""
    how: Ints
    author: Texts
    time: Floats
    replaced: Bools
    """Whether somebody who could see it has since given another answer."""

    def standing(self) -> Ints:
        return np.flatnonzero(~self.removed & ~self.replaced)

    def contending(self) -> Ints:
        """The standing answers, less a file's where a person has spoken too."""
        rows = self.standing()
        imported = self.how[rows] == How.IMPORTED
        return rows[~(imported & np.isin(self.item[rows], self.item[rows[~imported]]))]


class Conditions(Table):
    """One value of another field for which a field applies.

    The dependent field is the yes/no `attribute`, or else the choice named `field`. The value is
    `category`, or else that the attribute `option` is as `wanted`.
    """

    DEFAULTS = Table.DEFAULTS | {
        "field": "",
        "attribute": NONE,
        "category": NONE,
        "option": NONE,
        "wanted": True,
    }
    field: Texts
    attribute: Ints
    category: Ints
    option: Ints
    wanted: Bools


class Guidelines(Table):
    """The guideline of the choice named `field` or, if that is empty, of the whole project.

    That of an option or a yes/no attribute is its `definition`.
    """

    DEFAULTS = Table.DEFAULTS | {"field": "", "text": ""}
    field: Texts
    text: Texts


class Examples(Table):
    """An item that illustrates an `attribute`, a `category`, a choice `field` or the project."""

    DEFAULTS = Table.DEFAULTS | {"item": NONE, "field": "", "attribute": NONE, "category": NONE}
    item: Ints
    field: Texts
    attribute: Ints
    category: Ints


class Dismissals(Table):
    """A person said that a suggested box is no object of some kind."""

    DEFAULTS = Table.DEFAULTS | {
        "image": NONE,
        **dict.fromkeys(BOX_FIELDS, np.nan),
        "category": NONE,
        "kind": "",
    }
    image: Ints
    x: Floats
    y: Floats
    width: Floats
    height: Floats
    category: Ints
    kind: Texts
    """The kind's name, for one that is no category here."""

    def boxes(self) -> Floats:
        return np.stack([self.x, self.y, self.width, self.height], axis=1)
