"""Named values on records, such as COCO's `attributes`, as yes/no fields and choices."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from typing import Any, Literal

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import first_few
from annotator.formats.files.context import Malformed
from annotator.formats.files.spellings import (
    ABSENT,
    CANNOT_TELL_SPELLINGS,
    INVALID,
    MINUS_ONE,
    respelt,
    spelt_values,
)
from annotator.formats.shared.source import SourceColumn
from annotator.labels.fields.field import CATEGORY_NAME, MOST_OPTIONS, member_name
from annotator.labels.natives import Native
from annotator.labels.records import CANNOT_TELL, NO, OPEN
from annotator.labels.tables import folded

MOST_GUESSED_OPTIONS = 20
FEW_ROWS = 5
UNSAID = {"", "?", "na", "n/a", "#n/a", "nan", "null", "__undefined__", *CANNOT_TELL_SPELLINGS}
# What tools keep among the attributes for themselves, and what people write freely.
NOT_LABELS = re.compile(
    r"(.*[ _])?(id|url|path|file|date|time|comments?|description|caption|remarks?)"
    r"|name|rotation|keyframe|outside|track|shot|score|confidence|author|annotator"
)
RANGE = re.compile(r"\d{1,3} ?[-–] ?\d{1,3}|[<>≤≥] ?\d+|\d+\+")
PAIRS: list[tuple[Any, Any]] = [("no", "yes"), ("No", "Yes"), ("false", "true"), ("0", "1"), (0, 1)]


@dataclass
class NamedValue:
    """One named field, with the value that each entry gives it."""

    name: str
    kind: Literal["", "flag", "choice", "many", "text"] = ""
    """Empty to let the values decide."""
    options: list[str] = field(default_factory=list)
    default: str = "false"
    """What its tool writes unless a person chooses."""
    defaults: dict[int, str] = field(default_factory=dict)
    """The same by entry, where each label has its own."""
    default_ticks: set[str] = field(default_factory=set)
    """The checkboxes that its tool ticks by itself."""
    native: Native = field(default_factory=dict)
    entries: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)

    def columns(self) -> list[SourceColumn]:
        """The field as columns; no columns if it is neither yes and no nor a few choices."""
        readers = {"flag": self._flag, "choice": self._choices, "many": self._checkboxes}
        read = readers.get(self.kind or self._guess())
        return read(np.array(self.entries, np.int64)) if read else []

    def _flag(self, entries: Ints) -> list[SourceColumn]:
        values = self._spelt()
        if (values == INVALID).any():
            raise Malformed(f"“{self.name}” is “{self.values[values.argmin()]}”, not yes or no")
        listed = values != ABSENT
        is_default = values == spelt_values(self._default_texts())
        sample = next((v for v in self.values if not isinstance(v, bool | None)), None)
        self.native |= next(({"spelt": pair} for pair in PAIRS if sample in pair), {})
        return [SourceColumn(self.name, entries[listed], values[listed], is_default[listed])]

    def _checkboxes(self, entries: Ints) -> list[SourceColumn]:
        ticks = [v if isinstance(v, dict) else dict.fromkeys(v or (), True) for v in self.values]
        ticked = ({option for option in tick if tick[option]} for tick in ticks)
        is_default = np.array([own == self.default_ticks for own in ticked], bool)
        columns = []
        for option in dict.fromkeys(chain(self.options, *ticks)):
            places = [index for index, tick in enumerate(ticks) if option in tick]
            values = np.array([bool(ticks[index][option]) for index in places], np.int8)
            name = member_name(self.name, option)
            columns.append(SourceColumn(name, entries[places], values, is_default[places]))
        return columns

    def _default_texts(self) -> list[str]:
        return [self.defaults.get(entry, self.default) for entry in self.entries]

    def _spelt(self) -> np.ndarray:
        values = spelt_values(["?" if value is None else str(value) for value in self.values])
        # Beside 0, a -1 could mean anything, so the field is no flag.
        values[values == MINUS_ONE] = INVALID if NO in values else NO
        return values

    def _choices(self, entries: np.ndarray) -> list[SourceColumn]:
        texts = ["" if value is None else str(value).strip() for value in self.values]
        texts = list(map(cache(partial(respelt, options=self.options)), texts))
        options = self._options_in(texts)
        places = {key: place for place, key in enumerate(options)}
        chosen = _look_up(texts, dict.fromkeys(CANNOT_TELL_SPELLINGS, CANNOT_TELL) | places)
        default = _look_up(self._default_texts(), places)
        # With many options the noes would be nearly all of the file, and the yes implies them.
        with_noes = len(options) <= MOST_GUESSED_OPTIONS
        names = list(options.values())
        return choice_columns(self.name, names, entries, chosen, with_noes, default)

    def _options_in(self, texts: list[str]) -> dict[str, str]:
        """By folded name, the declared options and then the others that occur."""
        options = {folded(option): option for option in self.options if option != "__undefined__"}
        given = dict.fromkeys(texts)
        # Among codes such as EU and AS, NA is North America or Namibia.
        are_codes = not options and all(re.fullmatch("[A-Z]{2}|", text) for text in given)
        for text in given:
            if folded(text) not in UNSAID or (are_codes and len(given) > 2):
                options.setdefault(folded(text), text)
        options.pop("", None)
        if len(options) > MOST_OPTIONS:
            raise Malformed(
                f"“{self.name}” has {len(options):,} different values, and a field has at most "
                f"{MOST_OPTIONS} options"
            )
        return options

    def _guess(self) -> str:
        given = [value for value in self.values if value is not None]
        kinds = set(map(type, given))
        if not self.name.strip() or NOT_LABELS.fullmatch(folded(self.name)) or not given:
            is_flag = kinds == {bool} and self.name.strip() not in ("", "keyframe")
            return "flag" if is_flag else "text"
        if kinds <= {dict, list}:
            ticks = (isinstance(v, bool) for d in given if isinstance(d, dict) for v in d.values())
            words = (isinstance(v, str) for listed in given for v in listed)
            return "many" if all(ticks) and all(words) and any(given) else "text"
        if kinds <= {bool, int, str} and (values := self._spelt()).min() > INVALID:
            return "flag" if values.max() > OPEN else "text"
        return "choice" if kinds == {str} and few_values(given) else "text"


def _look_up(texts: list[str], by_folded_name: dict[str, int]) -> Ints:
    values = {text: by_folded_name.get(folded(text), OPEN) for text in set(texts)}
    return np.array([values[text] for text in texts], np.int64)


def choice_columns(
    name: str,
    options: Sequence[str],
    entries: Ints,
    chosen: Ints,
    with_noes: bool = False,
    default: Ints | int = OPEN,
) -> list[SourceColumn]:
    """A column for each option. `chosen` holds each entry's value, OPEN or CANNOT_TELL."""
    columns = []
    is_default = (chosen == default) & (chosen >= 0)
    for value, option in enumerate(options):
        listed = (chosen != OPEN) if with_noes else (chosen == value) | (chosen == CANNOT_TELL)
        own = chosen[listed]
        said = np.where(own == CANNOT_TELL, CANNOT_TELL, own == value).astype(np.int8)
        columns.append(
            SourceColumn(member_name(name, option), entries[listed], said, is_default[listed], name)
        )
    return columns


def could_be_options(values: Sequence[Any]) -> bool:
    """Whether a person could reasonably ask for these to be made a field."""
    if any(isinstance(value, dict | list) for value in values):
        return False
    distinct = {folded(str(value)) for value in set(values) if value is not None} - UNSAID
    return 2 <= len(distinct) <= MOST_OPTIONS


def few_values(texts: Sequence[str]) -> bool:
    """Whether these look like choices from a short list, and not like numbers, paths or prose."""
    keys = {text: folded(text) for text in set(texts)}
    distinct = set(keys.values()) - UNSAID
    count = sum(keys[text] not in UNSAID for text in texts)
    if not 2 <= len(distinct) <= MOST_GUESSED_OPTIONS or FEW_ROWS < count == len(distinct):
        return False
    plain = all(
        len(text.split()) <= 4 and not re.search(r"\.\w{3,4}$|[\\;|]", text) for text in distinct
    )
    return plain and any(re.search(r"[^\W\d_]", t) or RANGE.fullmatch(t) for t in distinct)


def kept_as_text(names: list[str]) -> str:
    """The warning for fields that did not become attributes."""
    listed = first_few(names, 20)
    return f"Kept as text: {listed}. A schema or the import preview can make fields of them."


class NamedValues:
    """Collects the named values of many records, and turns them into columns."""

    def __init__(self, groups: dict[str, list[str]] | None = None, accept: bool = False) -> None:
        """`groups` are the project's, which a field of the same name belongs to.

        With `accept`, estimates are read as answers.
        """
        self._groups = groups or {}
        self._accept = accept
        self.estimated: list[tuple[str, int, Any]] = []
        """The name, entry and value of each that is listed as an estimate."""
        self._fields: dict[str, NamedValue] = {}
        self._keys: dict[str, NamedValue] = {}
        self._holders: list[dict[str, Any]] = []
        self.unused: list[str] = []
        self.possible_fields: list[str] = []
        self.estimated_categories: list[int] = []
        """The entries whose category is listed as an estimate."""

    def named(self, name: str) -> NamedValue:
        """The field with this name in any letter case, which is added if new."""
        if name not in self._keys:
            new = NamedValue(name.strip())
            if (options := self._groups.get(folded(name))) is not None:
                new = NamedValue(name.strip(), "choice", list(options))
            self._keys[name] = self._fields.setdefault(folded(name), new)
        return self._keys[name]

    def declare_flag(self, name: str, native: Native) -> None:
        """Say that a field is yes or no, whatever its values are."""
        self.named(name).kind = "flag"
        self.named(name).native = native

    def add(
        self, entry: int, holder: dict[str, Any] | None, estimated: Collection[str] = ()
    ) -> None:
        """Add the values in `holder` to an entry.

        `finish` deletes from `holder` what became columns. Estimated values stay open.
        """
        estimated = () if self._accept else estimated
        for name, value in (holder or {}).items():
            found = self.named(name)
            if name in estimated:
                self.estimated.append((found.name, entry, value))
                found.kind = found.kind or ("flag" if isinstance(value, bool) else "")
            found.entries.append(entry)
            found.values.append(None if name in estimated else value)
        if CATEGORY_NAME in estimated and CATEGORY_NAME not in (holder or {}):
            self.estimated_categories.append(entry)
        if holder:
            self._holders.append(holder)

    def names(self) -> set[str]:
        return set(self._fields)

    def finish(self) -> list[tuple[SourceColumn, Native]]:
        """The columns that the fields make, each with its native record."""
        made = {key: found.columns() for key, found in self._fields.items()}
        used = {name for name in self._keys if made[folded(name)]}
        for holder in self._holders:
            for name in used.intersection(holder):
                del holder[name]
        texts = [found for key, found in self._fields.items() if not made[key]]
        self.unused = [f"“{found.name or '(no name)'}”" for found in texts if found.entries]
        self.possible_fields = [f.name for f in texts if f.name and could_be_options(f.values)]
        columns: dict[str, tuple[SourceColumn, Native]] = {}
        for key, found in self._fields.items():
            for column in made[key]:
                columns.setdefault(folded(column.name), (column, found.native))
        return list(columns.values())
