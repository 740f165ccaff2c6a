"""The things a project is made of, held column by column.

A row is never erased or reused: deleting sets `removed`. Row numbers are therefore safe to hand to
other processes, and undo only has to set fields back.
"""

import itertools
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from annotator.common.arrays import Array, Bools, Box, Floats, Ints, Texts, among
from annotator.common.pages import split_page, with_page

NONE = -1
"""In a field that holds another table's row: no image, no category."""

BOX_FIELDS = ("x", "y", "width", "height")

_DTYPES = {str: object, bool: np.bool_, int: np.int64, float: np.float64}


def folded(name: str) -> str:
    """A name in the form used for comparing, which ignores case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def member_name(field: str, option: str) -> str:
    """An option's name as an attribute, since two fields may both have a `red`."""
    return f"{field}={option}"


class Table:
    """Rows held as one array per field. `DEFAULTS` names the fields and sets their types."""

    DEFAULTS: ClassVar[dict[str, Any]] = {"key": 0, "removed": False}
    DERIVED: ClassVar[dict[str, Any]] = {}
    """The same for fields that are worked out in memory, and never stored."""
    key: Ints
    """Random and permanent, so that copies of a project can be matched row by row."""
    removed: Bools

    def __init__(self) -> None:
        for field, value in (self.DEFAULTS | self.DERIVED).items():
            setattr(self, field, np.empty(0, _DTYPES[type(value)]))

    def __len__(self) -> int:
        return len(self.key)

    def array(self, field: str, values: Any) -> Array:
        """The values as an array of a stored field's type."""
        return np.array(values, _DTYPES[type(self.DEFAULTS[field])])

    def append(self, columns: Mapping[str, Any]) -> None:
        count = len(columns["key"])
        news = {field: self.array(field, columns[field]) for field in self.DEFAULTS}
        news |= {f: np.full(count, v, _DTYPES[type(v)]) for f, v in self.DERIVED.items()}
        # All at once, since another thread may be reading.
        vars(self).update({f: np.concatenate([getattr(self, f), own]) for f, own in news.items()})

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

    def addresses(self) -> Texts:
        """Each path, with its page if that is not the first. No two images share one."""
        addresses = self.path.copy()
        for row in [row for row, name in enumerate(self.name.tolist()) if "#page" in name]:
            addresses[row] = self.address(row)
        return addresses

    def address(self, image: int) -> str:
        return with_page(self.path[image], split_page(self.name[image])[1])

    def size(self, image: int) -> tuple[int, int] | None:
        width = int(self.width[image])
        height = int(self.height[image])
        return (width, height) if min(width, height) > 0 else None


class Boxes(Table):
    """A table whose rows are places on images."""

    DEFAULTS = Table.DEFAULTS | {"image": NONE} | dict.fromkeys(BOX_FIELDS, np.nan)
    image: Ints
    x: Floats
    y: Floats
    width: Floats
    height: Floats

    def boxes(self) -> Floats:
        """Every row's box, n × 4; NaN for a whole image."""
        return np.stack([self.x, self.y, self.width, self.height], axis=1)


class Items(Boxes):
    """The table of items, which get attributes: whole images, or shapes on them."""

    DEFAULTS = Boxes.DEFAULTS | {
        "id": "",
        "shape": "",
        "split": "",
        "note": "",
        "excluded": False,
        "source": "",
        "batch": "",
        "extra": "",
    }
    DERIVED: ClassVar[dict[str, Any]] = {"category": NONE}
    id: Texts
    shape: Texts
    """JSON for an outline finer than the box, else empty."""
    category: Ints
    """The category that the answers give it."""
    split: Texts
    note: Texts
    excluded: Bools
    source: Texts
    """The name of the file it came from."""
    batch: Texts
    """The import that added it, or its picture, under a name that no other import has."""
    extra: Texts
    """See `labels.natives`."""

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


class Choices(Table):
    """The fields that have options, apart from the category. One lasts while it has an option."""

    DEFAULTS = Table.DEFAULTS | {"name": ""}
    name: Texts


class Terms(Table):
    """One vocabulary: the attributes, the categories or the tags."""

    DEFAULTS = Table.DEFAULTS | {
        "label": "",
        "choice": NONE,
        "prefixed": True,
        "merged_into": NONE,
        "position": 0,
        "definition": "",
        "sense": "",
        "extra": "",
        "threshold": 0.5,
    }
    DERIVED: ClassVar[dict[str, Any]] = {"name": "", "group": "", "survivor": NONE}
    label: Texts
    """Its own name, without that of its choice."""
    choice: Ints
    """The choice that it is an option of, if any."""
    prefixed: Bools
    """False for an option that older formats let go by its label alone."""
    merged_into: Ints
    position: Ints
    definition: Texts
    sense: Texts
    """A WordNet sense chosen by a person; empty to let the name decide."""
    extra: Texts
    threshold: Floats
    """The estimate from which a cell is completed as yes."""
    name: Texts
    """What it goes by, such as `colour=red`. No two live terms share one."""
    group: Texts
    """What its choice goes by."""
    survivor: Ints
    """The live term that shows its answers: itself, one that took it in, or NONE if deleted."""
    numbered: tuple[str, ...] = ()
    """The names that end in a number because they were taken, as can happen in a merge."""

    def derive(self, choices: Choices) -> None:
        """Work out the derived fields. They never depend on the order of a team's merges."""
        survivor = self._survivors()
        live = np.flatnonzero(survivor == np.arange(len(self)))
        live = live[np.argsort(self.key[live])]
        plain = live[self.choice[live] == NONE]
        options = live[self.choice[live] != NONE]
        used = np.unique(self.choice[options])
        used = used[np.argsort(choices.key[used])]

        name = self.label.copy()
        titles = np.append(choices.name, "")
        numbered = _number_namesakes(name, plain, ())
        numbered += _number_namesakes(titles, used, name[plain])
        group = titles[self.choice]
        long = (self.choice != NONE) & self.prefixed
        name[long] = list(map(member_name, group[long], name[long]))
        numbered += _number_namesakes(name, options, name[plain])
        vars(self).update(name=name, group=group, survivor=survivor, numbered=tuple(numbered))

    def _survivors(self) -> Ints:
        """The furthest term that pointers lead to and nobody deleted. Of a circle, the lowest key.

        So where one person merged an option away and another deleted it, its answers are kept.
        """
        into = self.merged_into
        points = (into != NONE) & (self.choice[into] == self.choice)
        survivors = np.where(self.removed, NONE, np.arange(len(self)))
        for row in np.flatnonzero(points).tolist():
            path = [row]
            while points[path[-1]] and into[path[-1]] not in path:
                path.append(into[path[-1]])
            circle = path[path.index(into[path[-1]]) :] if points[path[-1]] else []
            order = [*sorted(circle, key=self.key.__getitem__), *reversed(path)]
            survivors[row] = next((own for own in order if not self.removed[own]), NONE)
        return survivors

    def live(self) -> Ints:
        """The rows that are neither removed nor merged into another, in the user's order."""
        rows = np.flatnonzero(self.survivor == np.arange(len(self.survivor)))
        return rows[np.argsort(self.position[rows], kind="stable")]

    def with_merged(self, rows: Ints | Sequence[int]) -> Ints:
        """Some live terms, and all that have been merged into them."""
        return np.flatnonzero(among(self.survivor, np.asarray(rows, np.int64), len(self)))

    def surviving(self, rows: Ints) -> Ints:
        """The survivor of each row, which may be NONE."""
        return np.append(self.survivor, NONE)[rows]

    def by_name(self) -> dict[str, int]:
        """The row of each live term, by its folded name."""
        return {folded(self.name[row]): row for row in self.live().tolist()}

    def find(self, name: str) -> int | None:
        return self.by_name().get(folded(name))


def _number_namesakes(names: Texts, rows: Ints, reserved: Iterable[str]) -> list[str]:
    """Number, in place, the rows' names that are reserved or repeated. Returns the new names."""
    taken = set(map(folded, reserved))
    repeats = []
    for row in rows.tolist():
        if folded(names[row]) in taken:
            repeats.append(row)
        taken.add(folded(names[row]))
    for row in repeats:
        tries = (f"{names[row]} ({number})" for number in itertools.count(2))
        names[row] = next(name for name in tries if folded(name) not in taken)
        taken.add(folded(names[row]))
    return names[repeats].tolist()


class Pins(Table):
    """Where on an image a tag is. The mask is kept here because regions live only in the cache."""

    DEFAULTS = Table.DEFAULTS | {"image": NONE, "tag": NONE, "shape": ""}
    image: Ints
    tag: Ints
    shape: Texts


class Rules(Table):
    """The table of rules: `attribute` implies `implied`, or does not apply to `category`."""

    DEFAULTS = Table.DEFAULTS | {"attribute": NONE, "implied": NONE, "category": NONE}
    attribute: Ints
    implied: Ints
    category: Ints

    def in_force(self, attributes: Terms, categories: Terms) -> Ints:
        """The rules that apply now. A rule is suspended while something it names is gone."""
        named = (
            (attributes, self.attribute),
            (attributes, self.implied),
            (categories, self.category),
        )
        are_live = [terms.surviving(rows) == rows for terms, rows in named]
        return np.flatnonzero(~self.removed & np.all(are_live, axis=0))


class Sources(Table):
    """The files and folders that were imported, with the headers that an export gives back."""

    DEFAULTS = Table.DEFAULTS | {"path": "", "extra": ""}
    path: Texts
    extra: Texts


class Conditions(Table):
    """One value of another field for which a field applies.

    The dependent field is the yes/no `attribute`, or else the `choice`. The value is
    `category`, or else that the attribute `option` is as `wanted`.
    """

    DEFAULTS = Table.DEFAULTS | {
        "choice": NONE,
        "attribute": NONE,
        "category": NONE,
        "option": NONE,
        "wanted": True,
    }
    choice: Ints
    attribute: Ints
    category: Ints
    option: Ints
    wanted: Bools


class Guidelines(Table):
    """The guideline of a `choice`, which may be CATEGORY_FIELD, or else of the whole project.

    That of an option or a yes/no attribute is its `definition`.
    """

    DEFAULTS = Table.DEFAULTS | {"choice": NONE, "text": ""}
    choice: Ints
    text: Texts


class Aims(Table):
    """How good a `choice`, a yes/no `attribute` or the tags must be, or else any field."""

    DEFAULTS = Table.DEFAULTS | {
        "choice": NONE,
        "attribute": NONE,
        "for_tags": False,
        "percent": 0.0,
    }
    choice: Ints
    attribute: Ints
    for_tags: Bools
    percent: Floats


class Examples(Table):
    """An item that illustrates an `attribute`, a `category`, a `choice` or the project."""

    DEFAULTS = Table.DEFAULTS | {"item": NONE, "choice": NONE, "attribute": NONE, "category": NONE}
    item: Ints
    choice: Ints
    attribute: Ints
    category: Ints


class Dismissals(Boxes):
    """A person said that a suggested box is no object of some kind.

    Without a box, they said that the image has no object beside its items.
    """

    DEFAULTS = Boxes.DEFAULTS | {"category": NONE, "kind": ""}
    category: Ints
    kind: Texts
    """The kind's name, for one that is no category here."""
