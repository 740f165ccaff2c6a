"""Details: the texts and numbers that came with the items in a table."""

import re
from collections.abc import Collection

import numpy as np

from annotator.common.arrays import Floats, Texts
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.natives import native
from annotator.labels.tables import folded

TABLE = "table"
"""The key of their records in `extra` fields."""
Details = dict[str, Texts]
"""By name, each row's text, which may be empty."""
# A bare "worker" or "rater" may well be a field.
_AUTHOR_HEADERS = re.compile(
    r"annotator|labell?er|(annotator|labell?er|rater|worker)[ _]?id|(annotated|completed)[ _]by"
)
_NUMBER = re.compile(r"\D{0,4}?([-−]?\d+(?:[.,]\d+)?(?:e[-+]?\d\d?)?)\D{0,4}")
_THOUSANDS = re.compile(
    r"(?<![\d.,])[1-9]\d{0,2}(?:([,'\s]|\.(?=\d{3}[.,]))\d{3})(?:\1\d{3})*(?!\d)"
)


def details_in(extras: Collection[str]) -> Details:
    """From some items' `extra` fields. Names that differ only in letter case are one."""
    details: Details = {}
    spellings: dict[str, str] = {}
    columns: dict[str, Texts] = {}
    for row, extra in enumerate(extras):
        for name, text in native(extra, TABLE).items() if f'"{TABLE}"' in extra else ():
            if name not in columns:
                first = spellings.setdefault(folded(name), name)
                columns[name] = details.setdefault(first, np.full(len(extras), "", object))
            if text:
                columns[name][row] = str(text)
    return details


def names_authors(header: str) -> bool:
    """Whether a column's header says that it holds who answered."""
    return bool(_AUTHOR_HEADERS.fullmatch(folded(header)))


def detail_named(details: Collection[str], name: str) -> str:
    """A detail's own spelling. Refuses a name that is none."""
    for own in details:
        if folded(own) == folded(name):
            return own
    known = first_few(list(details), 12) or "none"
    raise AnnotatorError(f"There is no detail “{name}”. The details are: {known}.")


def number_in(text: str) -> float:
    """The number in a text such as `12,50 €` or `$1,300`; NaN if it is no such text."""
    plain = _THOUSANDS.sub(lambda digits: digits[0].replace(digits[1], ""), text)
    found = _NUMBER.fullmatch(plain.strip().lower())
    return float(found[1].replace(",", ".").replace("−", "-")) if found else np.nan


def sort_keys(texts: Texts) -> Floats:
    """Each text's rank: numbers by size, and then the others by letter. NaN for an empty one."""

    def order(text: str) -> tuple[float, str]:
        number = number_in(text)
        return np.inf if np.isnan(number) else number, folded(text)

    ranks = {text: rank for rank, text in enumerate(sorted(set(texts) - {""}, key=order))}
    return np.array([ranks.get(text, np.nan) for text in texts], float)
