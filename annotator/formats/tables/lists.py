"""Several names in one cell."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from annotator.formats.shared.named_values import MOST_GUESSED_OPTIONS, UNSAID
from annotator.labels.tables import folded

BRACKETS = "[]"
SPACE = " "
UNCLEAR = "?"
NOTHING = {"no finding", "no findings"}
"""What says that a row has none of a list's names."""
LONGEST_NAME_WORDS = 4


def _bracketed(text: str) -> list[str] | None:
    """The names of a list as Python or JSON write it, or as Label Studio's `{"choices": …}`."""
    if len(text) < 10_000 and re.fullmatch(r"\[[^\[{]*\]|\{.choices.: *\[[^\[{]*\]\}", text):
        with suppress(ValueError, SyntaxError):
            value = ast.literal_eval(text)
            names = value["choices"] if isinstance(value, dict) else value
            return names if all(isinstance(name, str) for name in names) else None
    return None


def split_cell(text: str, separator: str) -> list[str]:
    text = text.strip()
    listed = _bracketed(text) if separator == BRACKETS else None
    if listed is None:
        listed = [text] if separator == BRACKETS else text.split(separator)
    return [name.strip() for name in listed if name.strip()]


def separator_of(texts: Sequence[str]) -> str:
    """What parts the names in a column that is known to hold lists. SPACE is never the answer."""
    cells = set(map(str.strip, texts))
    if any(_bracketed(cell) is not None for cell in cells):
        return BRACKETS
    return next((mark for mark in ";|," if any(mark in cell for cell in cells)), "")


def tag_separator(texts: Sequence[str]) -> str:
    """Like `separator_of`, but SPACE if words combine freely, and UNCLEAR if they may."""
    if separator := separator_of(texts):
        return separator
    cells = {tuple(folded(text).split()) for text in set(texts)} - {()}
    uses = Counter(word for cell in cells for word in set(cell))
    phrases = [cell for cell in cells if len(cell) > 1]
    shared = [cell for cell in phrases if all(uses[word] > 1 for word in cell)]
    if not shared:
        return ""
    joined = any("_" in word for word in uses)
    many = len(cells) > 1.5 * len(uses) or max(map(len, cells)) > LONGEST_NAME_WORDS
    return SPACE if (joined or many) and 2 * len(shared) >= len(phrases) else UNCLEAR


def holds_lists(texts: Sequence[str]) -> bool:
    """Whether a column of any name has a few short names, which recur in different company."""
    if not (separator := separator_of(texts)) or separator == BRACKETS:
        return separator == BRACKETS
    places = defaultdict(set)
    for text in set(texts):
        names = split_cell(text, separator)
        for place, name in enumerate(names):
            places[folded(name)].add(place if len(names) > 1 else None)
    names = [name for name in places if name not in UNSAID]
    if len(names) > max(MOST_GUESSED_OPTIONS, len(texts) // 10):
        return False
    is_wordy = all(
        len(name.split()) <= LONGEST_NAME_WORDS and re.search(r"[^\W\d_]", name) for name in names
    )
    # "Paris, France" and "Lyon, France" are no lists: each name keeps its place.
    recurs = any(len(own) > 1 for own in places.values())
    return is_wordy and (recurs or separator == "|")
