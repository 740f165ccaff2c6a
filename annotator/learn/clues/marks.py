"""A text's *marks*: numbers that stand for its words, its short phrases, or a number's size.

Model files rely on these numbers, so they must never change.
"""

import math
import re
import unicodedata
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np

from annotator.common.arrays import Array, Ints
from annotator.labels.fields.details import number_in
from annotator.learn.measures import OF_DETAIL, Measures

MARKS = 2**18
"""Marks lie under this. Zero is none."""
MOST_WORDS = 80
LONGEST_PHRASE = 3
# A phrase of this many letters also counts without its last, which is often a plural's or a case's.
STEM_LETTERS = 4
# A number is put in bins of each of these widths, in powers of two of its logarithm.
FINEST_BIN = 11
# Thai, Lao, Myanmar, Khmer, Japanese and Chinese have no spaces, so each character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# The vowel signs of Indic scripts are no letters to Python.
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def words_of(text: str) -> list[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return _WORD.findall(unicodedata.normalize("NFC", plain))[:MOST_WORDS]


@lru_cache(200_000)
def _mark(token: str) -> int:
    return zlib.crc32(token.encode(errors="replace")) % (MARKS - 1) + 1


def _with_stem(phrase: str) -> list[str]:
    return [phrase, phrase[:-1]] if len(phrase) >= STEM_LETTERS else [phrase]


def text_marks(text: str) -> list[int]:
    """Phrases lose their spaces, so that “T-shirt” meets “Tshirts”."""
    words = words_of(text)
    tokens = [
        token
        for length in range(1, LONGEST_PHRASE + 1)
        for start in range(len(words) - length + 1)
        for token in _with_stem("".join(words[start : start + length]))
    ]
    if math.isfinite(number := number_in(text)):
        size = math.log2(abs(number)) if number else -99
        tokens += [
            f"{number < 0} {bin} {math.floor(size * 2**bin)}" for bin in range(-1, FINEST_BIN)
        ]
    return list(dict.fromkeys(map(_mark, tokens)))


def name_key(name: str) -> str:
    """What is sought in a text for a name. It is empty for one that would turn up by chance."""
    key = "".join(words_of(name)[:LONGEST_PHRASE])
    return "" if key.isdecimal() or (len(key) < 2 and key.isascii()) else key


def name_marks(name: str) -> list[int]:
    """A text with any of these holds the name."""
    key = name_key(name)
    # “Tops” is found in “top”, but “blue” must not be in “blur”.
    spellings = [key, key[:-1]] if len(key) > STEM_LETTERS or key.endswith("s") else [key]
    return [_mark(own) for own in spellings if len(own) > 2 or own == key != ""]


def padded_marks(texts: Collection[str]) -> Ints:
    """Texts × marks, with zeros after each text's own."""
    found = list(map(text_marks, texts))
    marks = np.zeros((len(found), max([1, *map(len, found)])), np.int64)
    for row, own in enumerate(found):
        marks[row, : len(own)] = own
    return marks


def with_details(measures: Measures, details: Sequence[Mapping[str, str]]) -> Measures:
    """The same measures, and those of each row's details, which are given by folded name."""

    def measure(name: str) -> Array:
        if not name.startswith(OF_DETAIL):
            return measures(name)
        return padded_marks([own.get(name.removeprefix(OF_DETAIL), "") for own in details])

    return measure
