"""A model's scores, as files spell them."""

from typing import Any

from annotator.formats.files.context import Malformed
from annotator.formats.files.spellings import number, spelt_values
from annotator.labels.clues.hints import Said
from annotator.labels.records import NO, YES

DECIMALS = 4


def as_score(value: Any) -> float:
    """A score from 0 to 1. Raises `Malformed` for any other value."""
    if not 0 <= (score := number(str(value))) <= 1:
        raise Malformed(f"the score “{str(value)[:40]}” is not a number from 0 to 1")
    return round(score, DECIMALS)


def chance_of_yes(is_yes: bool, score: float) -> float:
    """Beside a no, a score is the confidence in it or, if it is under one half, that in a yes."""
    return score if is_yes else round(min(score, 1 - score), DECIMALS)


def said(name: str, value: object, score: float = 1.0) -> Said:
    """One value of a model's: a yes or no, or an option."""
    text = "" if value is None else str(value).strip()
    spelt = spelt_values([text])[0]
    if spelt in (NO, YES) and not text.isdecimal():
        return {name: chance_of_yes(spelt == YES, score)}
    return {name: {text: score}} if text else {}
