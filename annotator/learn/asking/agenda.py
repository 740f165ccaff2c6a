"""Decides which fields to ask about, and how many checks to mix in. Uses numpy alone."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.learn.asking.sweep_page import PAGE_SIZE
from annotator.learn.quality.assessment import Quality
from annotator.learn.quality.checks import Subject

# While aims are still far, one question in this many is a check. More would slow the learning.
QUESTIONS_A_CHECK = 20
ANSWERS_WORTH_A_PAGE = 15


def keys_to_ask(labels: Labels, quality: Quality, what: SheetKind) -> Ints:
    """The fields that are short of their aims or, if none is, all the sheet's fields or tags."""
    short = [own.subject.key for own in quality.of_sheet(what) if own.work.answers]
    keys = labels.value_keys(what)
    return keys[np.isin(keys, short)] if short and what.has_items else keys


def keys_worth_pages(quality: Quality) -> list[int]:
    """The fields that a page would serve more quickly than questions do.

    A right guess costs a key in a question, and nothing on a page.
    """
    return [
        own.subject.key
        for own in quality.of_sheet(ATTRIBUTES)
        if own.work.answers >= ANSWERS_WORTH_A_PAGE and own.doubts.askable >= PAGE_SIZE
    ]


def check_quotas(
    quality: Quality, what: SheetKind, count: int, random: np.random.Generator
) -> dict[Subject, int]:
    """How many of the next `count` questions should be checks, by subject.

    First come the answers that are still needed, with a few checks among them, and then the checks
    that prove the other fields.
    """
    every = quality.of_sheet(what)
    fields = [own for own in every if own.doubts.guessed and not own.is_early]
    if not fields:
        return {}
    is_short = np.array([own.work.answers > 0 for own in fields])
    # A field's last few answers hardly outdate the checks that are drawn beside them.
    needs = np.array(
        [own.work.checks * (2 * own.work.answers <= own.work.checks) for own in fields]
    )
    room = max(count - sum(own.work.answers for own in every), 0)
    quotas = random.multivariate_hypergeometric(needs, min(room, needs.sum()))
    few = (quality.answered % QUESTIONS_A_CHECK + count - quotas.sum()) // QUESTIONS_A_CHECK
    # The doubts of a field that is not learnt say little, so checks must look for its errors.
    is_blind = np.array([not (own.is_learnt or own.is_met) for own in fields])
    among = is_short | is_blind | (not is_short.any())
    quotas += random.multinomial(few, among / among.sum())
    return {own.subject: int(quota) for own, quota in zip(fields, quotas, strict=True) if quota}
