"""The commands that say what a project or a model file holds."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from annotator.cli.arguments import Overwrite, ProjectPath, option
from annotator.cli.terminal import print_table, warn, working
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.labels.copies import exclude_copies, straddle_warning
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.project import OpenProject
from annotator.project.file_kinds import ModelArchive, ModelCard, is_model
from annotator.project.quality import (
    advice,
    proven_so_far,
    quality_json,
    quality_table,
    wholly_right,
)
from annotator.project.summaries import BATCH_HEADINGS, batch_needs

MOST_PRINTED = 20


def info(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project, or a model file.")],
    as_json: Annotated[bool, option("Print JSON.", "--json")] = False,
) -> None:
    """Count what a project holds, or say what a model file has learnt.

    An attribute is a yes/no field or one option of a choice. Yes and no count their answers.
    """
    if is_model(path):
        _describe_model(path, as_json)
        return
    with OpenProject(path) as project:
        counts = project.info()
        if as_json:
            # Only here, since it may take a fit.
            quality = project.quality()
            figures = quality_json(quality)
            wrong = round(quality.expected_wrong, 2)
            print(
                json.dumps(
                    {**counts, "expected_wrong": wrong, "next": quality.next, "quality": figures}
                )
            )
            return
        print("\n".join(f"{name:<12}{count:>12,}" for name, count in counts.items()))


def quality(path: ProjectPath) -> None:
    """Say how good the completed table is, and what to do next."""
    with OpenProject(path) as project, working("Estimating"):
        found = project.quality()
    if not found.fields:
        raise AnnotatorError(f"{path}: it needs items, and fields or tags.")
    print_table(quality_table(found))
    for field in found.fields:
        if text := advice(field):
            print(text)
    print(f"{proven_so_far(found)} {wholly_right(found)} Next: {found.next}.")


def batches(
    path: ProjectPath, as_json: Annotated[bool, option("Print JSON.", "--json")] = False
) -> None:
    """Say what each import's items still need."""
    with OpenProject(path) as project, working("Estimating") as report:
        # Until then, nothing is known of a new batch.
        project.analyse_all(report)
        what = ATTRIBUTES if len(project.labels.fields) else TAGS
        estimates = {what: project.estimates(what), what.other: Estimates()}
        found = batch_needs(project.labels, estimates)
    if as_json:
        rows = (needs._asdict() for needs in found)
        print(
            json.dumps([row | {"expected_wrong": _number(row["expected_wrong"])} for row in rows])
        )
    else:
        print_table([list(BATCH_HEADINGS), *(needs.texts for needs in found)])


def copies(
    path: ProjectPath,
    out: Annotated[Path | None, option("A table to write all the groups to.")] = None,
    exclude: Annotated[
        bool, option("Exclude all but the best-answered item of each group.", "--exclude")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Find duplicate and near-duplicate pictures."""
    with OpenProject(path) as project:
        labels = project.labels
        with working("Searching") as report:
            groups = project.find_copies(report)
        if out:
            # Also before any change, since it may be refused.
            project.write_copies(out, groups, overwrite)
        if exclude and (edit := project.edit(exclude_copies, groups)):
            print(f"Excluded {counted(len(edit.changes[0].rows), 'item')}.")
            if out:
                project.write_copies(out, groups, overwrite)
    items = counted(sum(map(len, groups)), "item")
    print(f"Found {counted(len(groups), 'group')} of near-copies, with {items}.")
    for group in [] if out else groups[:MOST_PRINTED]:
        members = zip(labels.items.id[group], labels.items.excluded[group].tolist(), strict=True)
        print(
            f"  {first_few([name + ' (excluded)' * bool(excluded) for name, excluded in members])}"
        )
    if len(groups) > MOST_PRINTED and not out:
        print("--out writes them all.")
    warn(filter(None, [straddle_warning(labels, groups)]))


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(value, 2)


def _describe_model(path: Path, as_json: bool) -> None:
    archive = ModelArchive(path)
    archive.check()
    card = archive.card
    if as_json:
        print(json.dumps(asdict(card)))
        return
    print(f"{card.summary}. Written by annotator {card.written_by}.")
    if card.encoder.revision:
        print(f"The encoder's revision is {card.encoder.revision}.")
    print_quality(card)


def print_quality(card: ModelCard) -> None:
    """The held-out figures of each field, and the mean of the tags'."""
    if card.field_columns:
        rows = [
            [own.name, f"{own.answers:,}", _percent(own.accuracy), _percent(own.commonest)]
            for own in card.field_quality
        ]
        print_table([["Field", "Answers", "Held-out right, %", "Commonest, %"], *rows])
    if scores := [own.average_precision for own in card.tag_quality if own.average_precision]:
        print(f"Held-out mAP is {np.mean(scores):.1f} % over {counted(len(scores), 'tag')}.")


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"
