"""Finds the columns in which a table has a model's confidences."""

import math
import re
from collections.abc import Sequence

from annotator.formats.files.spellings import number
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.scores import DECIMALS
from annotator.labels.tables import folded

_WORD = "(?:confidence|conf|score|probability|proba|prob|certainty|log[ _]?prob)"
_SCORE_HEADER = re.compile(rf"(?:(.*?)[ _.(-]*{_WORD}[.)]?|{_WORD}[ _.:-]+(.+?))(?:[ _(]*%\)?)?")
# A person who rates their confidence uses a scale that ends here or sooner.
HIGHEST_RATING = 10
IN_WORDS = {"very low": 0.3, "low": 0.5, "medium": 0.7, "high": 0.9, "very high": 0.97}
PREDICTION_HEADERS = {"prediction", "predicted", "pred"}

ScoreColumns = dict[int, tuple[int | None, dict[int, float]]]
"""By place: that of the column which it scores, or None for the whole row, and the scores."""


def shares_in(texts: Sequence[str], may_be_percent: bool = False) -> dict[int, float]:
    """By row, a column's numbers from 0 to 1. Empty if it has other numbers, or only 0 and 1."""
    filled = {row: text.strip() for row, text in enumerate(texts) if text.strip()}
    shares = {row: number(text.removesuffix("%")) for row, text in filled.items()}
    # A few cells such as `n/a` must not turn a model's table into answers.
    shares = {row: share for row, share in shares.items() if math.isfinite(share)}
    if 2 * len(shares) < len(filled):
        return {}
    is_percent = may_be_percent and max(shares.values(), default=0) > HIGHEST_RATING
    if is_percent or any(text.endswith("%") for text in filled.values()):
        shares = {row: share / 100 for row, share in shares.items()}
    if not all(0 <= share <= 1 for share in shares.values()) or {*shares.values()} <= {0, 1}:
        return {}
    return {row: round(share, DECIMALS) for row, share in shares.items()}


def _scores_in(texts: Sequence[str], may_be_percent: bool) -> dict[int, float]:
    """A language model says `high`, or gives the logarithm of a chance."""
    filled = {row: folded(text) for row, text in enumerate(texts) if text.strip()}
    in_words = {row: IN_WORDS[text] for row, text in filled.items() if text in IN_WORDS}
    if 2 * len(in_words) > len(filled):
        return in_words
    numbers = {row: own for row, text in filled.items() if not math.isnan(own := number(text))}
    if max(numbers.values(), default=1) <= 0 and any(own % 1 for own in numbers.values()):
        return {row: round(math.exp(own), DECIMALS) for row, own in numbers.items()}
    return shares_in(texts, may_be_percent)


def score_columns(table: TextTable) -> ScoreColumns:
    found: ScoreColumns = {}
    for place, header in enumerate(map(folded, table.header)):
        if not (match := _SCORE_HEADER.fullmatch(header)):
            continue
        name = match[1] or match[2] or ""
        scored = table.find(name, exact=True) if name else None
        is_of_row = name in {"", "model", *PREDICTION_HEADERS}
        scores = _scores_in(table.columns[place], "score" not in header)
        if scores and (scored is not None or is_of_row):
            found[place] = scored, scores
    return found
