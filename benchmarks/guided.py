"""aPascal-12k from an empty grid: guided questions against random ones, and audits on the way."""

from collections.abc import Callable

import numpy as np
from common import data_folder, plot, publish
from simulated import Annotator, Score, on_apascal

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES, How
from annotator.labels.settings import Settings
from annotator.learn.asking.audit import Audit
from annotator.learn.asking.pages import choose_page
from annotator.learn.asking.sweep_page import PageRequest

STEPS = (0.25, 0.5, 1, 1.5, *np.arange(2, 15.1, 0.5).tolist())
SHOWN = (2, 5, 10, 15)
AUDITED = (2, 10)
AUDITS = 100
SAMPLE = 200
PAGES_PER_REFIT = 8
Scores = dict[float, Score]


def run(annotator: Annotator, answer: Callable[[float], None], steps: tuple[float, ...]) -> Scores:
    scores = {}
    annotator.learn()
    for percent in steps:
        answer(percent)
        annotator.learn()
        scores[percent] = annotator.score()
        print(annotator.project.path.stem, percent, scores[percent], flush=True)
    return scores


def by_questions(annotator: Annotator, audits: list[list[object]] | None = None) -> Scores:
    def answer(percent: float) -> None:
        if audits is not None and (before := percent - 0.5) in AUDITED:
            audits.append([f"{before:g} %", *audit_coverage(annotator)])
        annotator.answer(*annotator.questions().ranked(annotator.lacking(percent)))

    return run(annotator, answer, STEPS)


def by_pages(annotator: Annotator, effort: list[list[object]]) -> Scores:
    project = annotator.project
    everything = np.arange(len(annotator.truth))
    flips: list[int] = []
    recent: list[int] = []

    def answer(percent: float) -> None:
        while annotator.lacking(percent):
            request = PageRequest(ATTRIBUTES, everything, rather_not=recent)
            page = choose_page(project.labels, annotator.estimates, request)
            truth = annotator.truth[page.rows, page.key]
            wrong = truth != page.guesses
            project.edit(operations.sweep, ATTRIBUTES, page.key, page.rows, truth, wrong)
            flips.append(int(wrong.sum()))
            recent.append(page.key)
            if len(recent) == PAGES_PER_REFIT:
                annotator.learn(completely=False)
                recent.clear()
        if percent in SHOWN:
            cells = round(annotator.truth.size * percent / 100)
            presses = len(flips) + sum(flips)
            counts = cells, len(flips), sum(flips), presses
            effort.append([f"{percent} %", *(f"{n:,}" for n in counts), f"{presses / cells:.2f}"])

    return run(annotator, answer, (0.5, *range(1, 16)))


def audit_coverage(annotator: Annotator) -> list[object]:
    """The audits' answers are not stored, so that all judge the same matrix."""
    cells = annotator.cells()
    truth = annotator.truth
    yes = cells.completed == YES
    verdicts = []
    hits = (yes & (truth == YES)).sum()
    for seed in range(AUDITS):
        audit = Audit.draw(cells, ATTRIBUTES, SAMPLE, 0, np.random.default_rng(seed))
        said = truth[audit.rows, audit.columns]
        verdicts.append(audit.judged(said, np.full(len(said), How.AUDITED)))
    row: list[object] = []
    for name, true in (("precision", hits / yes.sum()), ("recall", hits / truth.sum())):
        _, low, high = np.array([getattr(verdict, name) for verdict in verdicts]).T
        row += [
            100 * true,
            int(((low <= true) & (true <= high)).sum()),
            100 * np.median(high - low),
        ]
    return row


def main() -> None:
    data = data_folder(__doc__)
    audits = []
    effort = []
    results = {}
    with on_apascal(data, "questions") as annotator:
        results["**Questions**"] = by_questions(annotator, audits)
    with on_apascal(data, "uncategorised", categories=False) as annotator:
        results["Questions, no categories"] = by_questions(annotator)
    with on_apascal(data, "pages") as annotator:
        results["Sweep pages"] = by_pages(annotator, effort)
    with on_apascal(data, "rates", vectors=False) as annotator:
        annotator.project.settings = Settings(method="concat")
        results["Questions, category rates alone"] = by_questions(annotator)
    with on_apascal(data, "random") as annotator:
        results["Random cells"] = run(
            annotator, annotator.answer_at_random, (1, 2, 3.5, 5, 7.5, 10, 15)
        )

    shares = [f"{percent} %" for percent in SHOWN]
    f1 = [[k, *(f"{s[p].micro:.1f} / {s[p].macro:.1f}" for p in SHOWN)] for k, s in results.items()]
    publish("guided", ["Micro / macro F1", *shares], f1)
    rows = []
    for name, scores in results.items():
        ratios = [score.expected / score.wrong for p, score in scores.items() if p >= 2]
        counts = (f"{scores[p].expected:,.0f} / {scores[p].wrong:,}" for p in SHOWN)
        rows.append([name, *counts, f"{min(ratios):.2f} to {max(ratios):.2f}"])
    publish("expected", ["Expected / truly wrong", *shares, "Ratio from 2 % on"], rows)
    publish(
        "effort", ["Answered", "Cells", "Pages", "Flips", "Keys and clicks", "Per cell"], effort
    )
    beside = ["Covered, of 100", "Median width"]
    publish("audits", ["Answered", "True precision", *beside, "True recall", *beside], audits)
    for measure in ("micro", "macro"):
        lines = {
            name.strip("*"): (list(scores), [getattr(s, measure) for s in scores.values()])
            for name, scores in results.items()
        }
        plot(f"guided-{measure}", "cells answered, %", f"{measure} F1 of the matrix", lines)


if __name__ == "__main__":
    main()
