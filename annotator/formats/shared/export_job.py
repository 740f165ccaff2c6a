"""What every writer is given, and what it reports."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, indent

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints, Texts
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.formats.shared.shapes import cropped, mask_of
from annotator.labels.fields.field import CATEGORY_NAME, option_name
from annotator.labels.labels import Labels
from annotator.labels.natives import Native, native
from annotator.labels.records import NO, YES
from annotator.labels.rules.rule_set import groups_of
from annotator.labels.tables import NONE
from annotator.labels.views.outgoing.matrix import Matrix

WITHOUT_SPLIT = "item", "written without a split"
ILLEGAL_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class ExportJob:
    """One export: the matrices to write, and a count of what the format cannot hold."""

    path: Path
    """Where the export will end up. Writers are handed a temporary path."""
    table: Matrix
    """The main sheet, as it was asked for."""
    matrix: Matrix
    """The same, but with a column for each option unless the format is a table."""
    other: Matrix
    """The other sheet."""
    categories: Ints
    """The category to write for each row of `attributes`, given or estimated."""
    sources: bool
    """Whether to say which values are estimates."""
    file_of: Callable[[int], Path]
    size_of: Callable[[int], tuple[int, int]]
    """Gives an image's size; zeros if it is unknown."""
    vectors: Callable[[], Floats | None]
    """Gives a feature vector for each row of `matrix`."""
    flag: str = ""
    """The name of a field that is a remark on its row. It comes last, and has no confidence."""
    copy_picture: Callable[[int, Path], object] = lambda *_: None
    """Copies an image, turned and sized as its boxes assume if the file is not."""
    tags_written_before: Callable[[], dict[str, list[str]]] = dict
    """Gives, by image, the tags that the last export to this place and format put there."""
    headers: list[str] = field(default_factory=list)
    """Set by a table's writer: its headers, without those of the marks."""
    _losses: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def labels(self) -> Labels:
        return self.matrix.labels

    @property
    def by_field(self) -> bool:
        """Whether one value for each field was asked for."""
        return self.table.by_field

    @property
    def attributes(self) -> Matrix:
        return self.matrix if self.matrix.what.has_items else self.other

    @property
    def tags(self) -> Matrix:
        return self.other if self.matrix.what.has_items else self.matrix

    @cached_property
    def has_boxes(self) -> bool:
        return not np.isnan(self.labels.items.x[self.attributes.rows]).all()

    @cached_property
    def category_names(self) -> Texts:
        return np.append(self.labels.categories.name, "")[self.categories]

    @cached_property
    def named_options(self) -> set[int]:
        """The options that must be written by name, as their field's value."""
        choices = (own for own in self.table.fields if own.is_choice and not own.is_category)
        return {term for field in choices for term in field.terms.tolist()}

    @cached_property
    def estimated_categories(self) -> Bools:
        given = self.labels.items.category[self.attributes.rows]
        return (self.categories != NONE) & (self.categories != given)

    @cached_property
    def has_only_noes(self) -> bool:
        """Whether some field or tag has noes alone, as if a tool had filled in its default."""
        for own in (self.matrix, self.other):
            yes = own.answered & (own.values == YES)
            no = own.answered & (own.values == NO) & ~yes.any(axis=0)
            no &= self.labels.terms(own.what).group[own.keys] == ""
            if (no.sum(axis=0) > 1).any() or no[~yes.any(axis=1)].any():
                return True
        return False

    def lose(self, count: Any, noun: str, fate: str = "left out") -> None:
        """Count things that the format cannot hold, and say what becomes of them."""
        self._losses[noun, fate] += int(count)

    @property
    def losses(self) -> list[str]:
        return [f"{counted(n, noun)} {fate}." for (noun, fate), n in self._losses.items() if n]

    def lose_tag_noes(self) -> None:
        """Count the tags' noes as lost, for a format that lists each picture's tags."""
        noes = self.tags.answered & (self.tags.values == NO)
        self.lose(noes.sum(), "no", "for tags left out, as only yeses are listed")

    def lose_shapes(self) -> None:
        """Count the items' outlines as lost, for a format that has only boxes."""
        count = (self.labels.items.shape[self.attributes.rows] != "").sum()
        self.lose(count, "outline", "(polygons, masks) given only as boxes")

    def simple_outline(self, item: int) -> tuple[str, Any]:
        """An item's outline for a format whose shapes have one part.

        That is `polygon`, `line` or `points` with points × 2; `mask` with the mask, its left and
        its top; or `box` with two corners.
        """
        items = self.labels.items
        box = items.box(item)
        size = self.size_of(items.image[item])
        fields = json.loads(items.shape[item]) if items.shape[item] and box else {}
        if len(fields.get("parts", ())) == 1:
            return fields["type"], np.reshape(fields["parts"][0], (-1, 2)).tolist()
        if fields and all(size):
            self.lose("parts" in fields, "polygon", "of several parts given as masks")
            return "mask", cropped(mask_of(items.shape[item], *size))
        self.lose(bool(fields), "outline", "on missing images given only as boxes")
        x, y, width, height = box or (0, 0, *size)
        return "box", [[x, y], [x + width, y + height]]

    def refuse_probabilities(self, format: str) -> None:
        if self.matrix.kind == "probabilities":
            raise AnnotatorError(f"{self.path}: {format} holds only yes and no, not probabilities.")

    def write_xml(self, path: Path, root: Element, declaration: bool = False) -> None:
        for element in root.iter():
            for text in filter(
                ILLEGAL_IN_XML.search, (element.text or "", *element.attrib.values())
            ):
                problem = f"XML cannot hold the control character in {text!r}"
                raise AnnotatorError(f"{self.path}: {problem}.")
        indent(root)
        ElementTree(root).write(path, "utf-8", xml_declaration=declaration)

    def header(self, format: str) -> Native:
        """The header kept from the first imported file of a format; empty if there is none."""
        extras = self.labels.sources.extra[self.labels.sources.live()]
        return next(filter(None, (native(extra, format) for extra in extras)), {})

    def term_records(self, format: str) -> dict[int, Native]:
        """By attribute, what was kept of it from a format."""
        extras = self.labels.attributes.extra
        return {term: native(extras[term], format) for term in self.attributes.keys.tolist()}

    def by_item(self, by_image: Any, otherwise: object, dtype: type = object) -> Array:
        """Turn a value for each row of `tags` into one for each row of `attributes`."""
        values: Array = np.full(len(self.labels.images) + 1, otherwise, dtype)
        values[self.tags.rows] = by_image
        return values[self.labels.items.image[self.attributes.rows]]

    def by_image(self) -> Iterator[tuple[int, int, list[int]]]:
        """Each image, its place in `tags`, and its items' places in `attributes`."""
        places = defaultdict(list)
        for place, image in enumerate(self.labels.items.image[self.attributes.rows].tolist()):
            places[image].append(place)
        self.lose(len(places[NONE]), "item", "with no image left out")
        for place, image in enumerate(self.tags.rows.tolist()):
            checkpoint(len(places[image]))
            yield image, place, places[image]

    def image_record(self, image: int, name_key: str, kept: Native) -> Native:
        """The `image` record that was kept from a source, with the image's name and size now."""
        name = self.labels.images.name[image]
        width, height = self.size_of(image)
        self.lose(not width, "missing image", "given the size 0")
        record: Native = {"id": None, name_key: name} | kept.get("image", {})
        # The source's spelling stays, unless the file has been renamed since.
        if not name.endswith(record[name_key]):
            record[name_key] = name
        return record | {"width": width, "height": height}

    def tag_names(self, place: int) -> list[str]:
        return list(self.labels.tags.name[self.tags.keys[self.tags.values[place] >= 0.5]])

    def estimated_tag_names(self, place: int) -> list[str]:
        """Those of `tag_names` that are to be marked as estimates."""
        guessed = (self.tags.values[place] >= 0.5) & ~self.tags.answered[place] & self.sources
        return list(self.labels.tags.name[self.tags.keys[guessed]])


class RowValues:
    """A matrix's rows as named values: true or false, a probability, or a group's choice."""

    def __init__(
        self,
        export: ExportJob,
        matrix: Matrix,
        leave: Collection[int] = (),
        ungrouped: Collection[int] = (),
    ) -> None:
        """`leave` are terms that the writer puts elsewhere."""
        self._export = export
        self._matrix = matrix
        terms = matrix.labels.terms(matrix.what)
        place = {
            term: index for index, term in enumerate(matrix.keys.tolist()) if term not in leave
        }
        self.groups: dict[str, dict[int, str]] = {}
        """By name, its members' places and options."""
        for name, members in groups_of(terms).items() if matrix.kind != "probabilities" else ():
            # A field cannot share its name with an attribute.
            if all(m in place and m not in ungrouped for m in members) and terms.find(name) is None:
                self.groups[name] = {place[m]: option_name(name, terms.name[m]) for m in members}
        grouped = {index for options in self.groups.values() for index in options}
        self.singles = {i: terms.name[term] for term, i in place.items() if i not in grouped}
        self.terms = {terms.name[matrix.keys[i]]: matrix.keys[i] for i in self.singles} | {
            name: matrix.keys[next(iter(options))] for name, options in self.groups.items()
        }
        """By field, the term or the group's first member."""
        self._estimated = matrix.unanswered()
        counted_places = list(place.values())
        if export.by_field:
            counted_places = [*self.singles, *(min(options) for options in self.groups.values())]
        export.lose(np.isnan(matrix.values[:, counted_places]).sum(), "open cell")

    def of(self, row: int) -> dict[str, Any]:
        """One row's values by field name, without its open cells."""
        values = self._matrix.values[row].tolist()
        exact = self._matrix.kind != "probabilities"
        fields: dict[str, Any] = {
            name: values[index] == YES if exact else float(f"{values[index]:.6g}")
            for index, name in self.singles.items()
            if values[index] == values[index]
        }
        for name, options in self.groups.items():
            chosen = [option for index, option in options.items() if values[index] == YES]
            if len(chosen) == 1:
                fields[name] = chosen[0]
            else:
                count = self._matrix.answered[row, list(options)].sum()
                self._export.lose(count, "answer", "left out, in groups that have no single yes")
        return fields

    def estimated(self, row: int, always: bool = False) -> list[str]:
        """The names of a row's fields that are estimates, if sources are wanted or `always`."""
        if not (self._export.sources or always):
            return []
        guessed = self._estimated[row]
        yes = self._matrix.values[row] == YES
        names = [name for index, name in self.singles.items() if guessed[index]]
        names += [n for n, options in self.groups.items() if (guessed & yes)[list(options)].any()]
        if self._matrix.what.has_items and self._export.estimated_categories[row]:
            names.append(CATEGORY_NAME)
        return names


def yes_places(matrix: Matrix, row: int, terms: Any) -> Ints:
    """The columns of these terms in which a row has a yes, or a probability of at least a half."""
    return np.flatnonzero((matrix.values[row] >= 0.5) & np.isin(matrix.keys, terms))


def unique_ids(wanted: Iterable[Any]) -> list[Any]:
    """Distinct ids. Each record keeps the one it wants, unless that is None or already taken."""
    ids = list(wanted)
    taken = set()
    fresh = count(1 + max((i for i in ids if isinstance(i, int)), default=0))
    for place, id in enumerate(ids):
        ids[place] = next(fresh) if id is None or id in taken else id
        taken.add(ids[place])
    return ids
