"""Quality in words and as a table, the same in the window, the terminal and the report."""

import math

from annotator.common.wording import counted, first_few
from annotator.learn.quality.assessment import ENOUGH_ANSWERS, FieldQuality, Interval, Quality

YESES_WITHOUT_NOES = 20
HEADINGS = (
    "Field",
    "Score",
    "95 % interval",
    "Aim",
    "State",
    "Answers",
    "Checks that count",
    "Still needed",
)

LAPSED = "Earlier checks no longer count, since the items, the options or the model have changed."
STATES = {
    "met": "checks or answers bear the aim out.",
    "unproven": "the aim seems reached. Checks will prove it, perhaps after a few more answers.",
    "short": "more answers are needed.",
    "out of reach": "the model cannot get there without most of the answers.",
}

METHOD = (
    "People answered some of the cells, and a model estimated the others. A choice is scored by "
    "the percentage of its cells that are right, and a yes/no field or the tags by F1, over the "
    "whole column with the answers included. The table's score is the mean of these. To measure "
    "them, estimated cells were drawn at random with recorded probabilities, which grew with the "
    "model's doubt, and were answered with no estimate on show. Each such check was compared with "
    "the estimate as it stood at the draw, and weighted by the inverse of its probability (Zrnic "
    "and Candès, 2024). The 95 % intervals are confidence sequences by betting (Waudby-Smith and "
    "Ramdas, 2024), from the checks' effective number, so they hold however often they were looked "
    "at. They assume that the answers are true, and that since a check the errors have fallen "
    "either as the model's doubts have, or by just those that later answers uncovered. Older "
    "checks count for less as the model changes. Cells that nobody could tell, and skipped checks, "
    "count as wrong at an interval's lower end. An aim is met when the score reaches it, and that "
    "end lies at most 3 points below it, or 1 point for the table."
)


def percent(score: float) -> str:
    """Rounded down, or an aim would seem reached while more is asked for."""
    return f"{math.floor(10 * score + 1e-6) / 10:.1f}"


def span(score: Interval) -> str:
    return f"{percent(score.low)} to {math.ceil(10 * score.high - 1e-6) / 10:.1f}"


def roughly(count: int) -> int:
    """A forecast, to two digits."""
    return round(count, min(2 - len(str(count)), 0))


def lowest_shown(score: float) -> float:
    """Where a scale starts that is to show scores from this one up."""
    return max(10 * ((score - 5) // 10), 0)


def headline(quality: Quality) -> str:
    """The table's score and state in a few words."""
    if quality.is_early:
        return "Quality: too early to tell"
    words = {"met": f"aim of {quality.aim:.3g} met", "unproven": "not proven yet"}
    return f"Quality {percent(quality.score.value)}, {words.get(quality.state, 'short of an aim')}"


def _needed(answers: int, checks: int) -> str:
    parts = {"answer": answers, "check": checks}
    return ", ".join(counted(roughly(count), noun) for noun, count in parts.items() if count)


def quality_table(quality: Quality) -> list[list[str]]:
    """A header, a row for the table, and one for each field."""
    fields = quality.fields
    whole = [
        "The table",
        "" if quality.is_early else percent(quality.score.value),
        span(quality.score),
        f"{quality.aim:.3g}",
        quality.state,
        f"{quality.answered:,}",
        f"{sum(own.findings.checks for own in fields):,}",
        _needed(sum(own.work.answers for own in fields), sum(own.work.checks for own in fields))
        * (not quality.is_early),
    ]
    rows = [list(HEADINGS), whole, *map(_row, fields)]
    shares = list(map(_agreement, fields))
    if any(shares):
        texts = ["People agree", "", *shares]
        rows = [[*row, text] for row, text in zip(rows, texts, strict=True)]
    return rows


def _agreement(field: FieldQuality) -> str:
    if field.agreement is None:
        return ""
    return f"{percent(field.agreement)} {'%' if field.doubts.is_choice else 'F1'}"


def _row(field: FieldQuality) -> list[str]:
    unit = "% right" if field.doubts.is_choice else "F1"
    return [
        field.name,
        "" if field.is_early else f"{percent(field.score.value)} {unit}",
        span(field.score),
        f"{field.aim:g}",
        field.state + ", not learnt" * (not field.is_learnt and not field.is_met),
        f"{field.doubts.answered:,}",
        f"{field.findings.checks:,}",
        "" if field.is_early else _needed(field.work.answers, field.work.checks),
    ]


def proven_so_far(quality: Quality) -> str:
    """What can be claimed of the table, in a sentence or two."""
    if not any(own.doubts.askable or own.doubts.untold for own in quality.fields):
        return "Every cell is answered." if quality.fields else ""
    score = f"{percent(quality.score.value)} (95 % interval: {span(quality.score)})"
    has_checks = any(own.findings.checks for own in quality.fields)
    if quality.state == "met":
        ground = "Checks" if has_checks else "The answers alone"
        return f"{ground} bear out every aim. The table scores {score}."
    unmet = first_few([own.name for own in quality.fields if not own.is_met]) or "the whole table"
    if has_checks:
        return f"The table scores {score}. No aim is proven yet for {unmet}."
    has_lapsed = any(own.findings.have_lapsed for own in quality.fields)
    opinion = f" The model's own opinion is a score of {percent(quality.score.value)}."
    return (LAPSED if has_lapsed else "No estimate has been checked yet.") + opinion * (
        not quality.is_early
    )


def wholly_right(quality: Quality) -> str:
    share = "It is too early to tell how many rows are wholly right."
    if not quality.is_early:
        what = quality.fields[0].subject.what
        rows = f"{math.floor(quality.rows_right + 1e-6)} % of the {what.row_noun}s"
        share = f"About {rows} have all their {what.value_noun}s right."
    if (left := quality.unsearched_pictures) is None:
        return share
    look = "A person has looked over every picture for missed ones."
    if left:
        look = f"Nobody has looked for missed ones on {counted(left, 'picture')}."
    return f"{share} The figures cover the objects that have a box, but not its fit. {look}"


def advice(field: FieldQuality) -> str:
    """What a person should know of a field whose aim is in trouble; otherwise empty."""
    doubts = field.doubts
    name = f"“{field.name}”" if field.subject.what.has_items else "the tags"
    is_yes_no = field.subject.what.has_items and not doubts.is_choice
    if field.is_met:
        return ""
    if is_yes_no and doubts.answered >= YESES_WITHOUT_NOES and not doubts.known_noes:
        return f"{name} has yeses but no noes, so it cannot be learnt. Answer some questions on it."
    if field.state != "out of reach":
        return ""
    if doubts.blank > doubts.guessed / 10:
        cells = counted(doubts.blank, "cell")
        return f"{cells} of {name} cannot be estimated without pictures or vectors."
    if doubts.untold and doubts.score(doubts.untold) < field.aim:
        cause = f"{counted(doubts.untold, 'cell')} marked “can't tell” or disputed"
        said = f"An aim of {field.aim:g} cannot be proven for {name}, with {cause}."
    else:
        needed = min(roughly(field.work.total), doubts.askable)
        is_blind = not field.is_learnt and doubts.answered >= ENOUGH_ANSWERS
        said = (
            f"The model {'has not learnt' if is_blind else 'cannot finish'} {name}: an aim of "
            f"{field.aim:g} takes about {needed:,} more answers, and "
            f"answering the rest takes {doubts.askable:,}."
        )
    if field.agreement is not None and field.agreement < field.aim:
        said += f" People agree on only {field.agreement:.0f} %."
    return said + f" An aim of {field.lower_aim:g} is within reach." * bool(field.lower_aim)
