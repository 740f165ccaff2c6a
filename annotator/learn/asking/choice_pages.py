"""The sweep's pages for a choice: blocks of one guessed option, or at first of one look."""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.views.choice_cells import ChoiceCells
from annotator.labels.views.field_cells import FieldCells
from annotator.learn.asking.questions import Questions
from annotator.learn.asking.sweep_page import PAGE_SIZE, PageRequest, SweepPage

LINE = 10
LINES = 5
"""A page is made of whole lines, each of one option, so that a stray stands out."""
CLUSTER = 24
CLUSTERS = 2
# Clusters are offered while this share of the answers equals that of the nearest answered item.
PURE = 0.75
MOST_COMPARED = 500


def choice_page(
    cells: FieldCells,
    place: int,
    candidates: Ints,
    questions: Questions,
    likeness: Likeness,
    request: PageRequest,
) -> SweepPage:
    """A page on the field at `place`, from the `candidates` among the cells' rows."""
    choice = cells.choice(place)
    key = cells.fields[place].key
    looking = request.option != OPEN
    guesses = np.where(choice.has_guess, choice.completed, OPEN)
    if request.source == "questions" and not looking:
        near = likeness.at(cells.rows)
        if blocks := _clusters(choice, candidates, near):
            rows = cells.rows[np.concatenate(blocks)]
            unguessed = np.full(len(rows), OPEN, np.int16)
            sizes = tuple(map(len, blocks))
            return SweepPage(
                ATTRIBUTES, key, rows, unguessed, np.full(len(rows), np.nan), sizes, alike=True
            )
        ranked, worth = questions.page(place, 10 * LINE * LINES)
        chosen = _best_lines(ranked, worth, guesses)
    else:
        chances = choice.chances[:, request.option] if looking else choice.confidence
        margins = np.abs(chances - 0.5) if looking else choice.margin
        rows = cells.rows[candidates]
        ranked = candidates[
            request.ranking(rows, chances[candidates], margins[candidates], likeness)
        ]
        if looking or request.source == "alike":
            chosen = ranked[:PAGE_SIZE]
        else:
            ranked = ranked[: 10 * LINE * LINES]
            chosen = _best_lines(ranked, 1 / (LINE + np.arange(len(ranked))), guesses)
    chosen = chosen[np.lexsort((-choice.confidence[chosen], guesses[chosen]))]
    counts = np.unique(guesses[chosen], return_counts=True)[1]
    return SweepPage(
        ATTRIBUTES,
        key,
        cells.rows[chosen],
        guesses[chosen],
        choice.confidence[chosen],
        tuple(counts.tolist()),
    )


def _best_lines(ranked: Ints, worth: Floats, guesses: Ints) -> Ints:
    """The rows of the lines that are worth most. `ranked` rows come best first."""
    lines = []
    for guess in np.unique(guesses[ranked]):
        own = np.flatnonzero(guesses[ranked] == guess)
        lines += np.split(own, np.arange(LINE, len(own), LINE))
    lines.sort(key=lambda line: -worth[line].sum())
    return ranked[np.concatenate(lines[:LINES])]


def _clusters(choice: ChoiceCells, candidates: Ints, likeness: Likeness) -> list[Ints]:
    """Blocks of like-looking items, far from the answered ones; none once guesses serve better."""
    points = likeness.vectors.astype(np.float32)
    answered = np.flatnonzero(choice.answers != OPEN)
    candidates = candidates[points[candidates].any(axis=1)]
    if not len(candidates) or not _worth_clustering(choice, answered, points):
        return []
    groups = np.unique(likeness.clusters[candidates], return_inverse=True)[1]
    sizes = np.bincount(groups)
    centres = np.zeros((len(sizes), points.shape[1]), np.float32)
    np.add.at(centres, groups, points[candidates] / sizes[groups, None])
    visited = answered[:: len(answered) // MOST_COMPARED + 1]
    count = int(np.clip(len(points) // (2 * choice.possible.shape[1]), 2, CLUSTER))
    blocks: list[Ints] = []
    while len(blocks) < CLUSTERS * CLUSTER // max(count, LINE) and len(candidates):
        distances = _distances(centres, points[candidates])
        last = min(count, len(candidates)) - 1
        reach = np.partition(distances, last, axis=1)[:, last]
        novelty = _distances(centres, points[visited]).min(axis=1) if len(visited) else 1
        # A tight cluster is likely to be of one option, and a distant one of a new option.
        best = np.argmax(novelty / (reach + np.median(reach) + 1e-9))
        block = candidates[np.argsort(distances[best], kind="stable")[:count]]
        blocks.append(block)
        visited = np.append(visited, block)
        candidates = np.setdiff1d(candidates, block)
    return blocks


def _worth_clustering(choice: ChoiceCells, answered: Ints, points: Floats) -> bool:
    """Whether options are still to be found, and looks have so far told them apart."""
    options = choice.possible.shape[1]
    answers = choice.answers[answered]
    if len(np.unique(answers)) == options or len(answered) >= CLUSTER * options:
        return False
    if len(answered) < CLUSTER:
        return True
    step = len(answered) // MOST_COMPARED + 1
    distances = _distances(points[answered[::step]], points[answered[::step]])
    np.fill_diagonal(distances, np.inf)
    return bool(np.mean(answers[::step] == answers[::step][distances.argmin(axis=1)]) >= PURE)


def _distances(some: Floats, others: Floats) -> Floats:
    squares = np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.maximum(squares - 2 * some @ others.T, 0)
