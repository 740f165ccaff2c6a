"""What each part of the default models adds, on every dataset. Each is fitted without it."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import data_folder, publish
from trials import FieldTrial, TagTrial, trial

from annotator.learn.attributes import blend, design, mixing
from annotator.learn.choices import stacking
from annotator.learn.tags import suggester

FIELD_TRIALS = ("catalogue", "blood", "apascal")
TAG_TRIALS = ("corel5k tags", "catalogue tags")
DRAWS = 2
Changes = dict[str, list[tuple[object, str, object]]]
"""By part, the names to give other values: where, which, and what."""


def _without_term(place: int) -> list[tuple[object, str, object]]:
    """Holds one of the mixing's weights at zero."""
    kept = np.arange(len(mixing.PRIOR_MEANS)) != place
    return [
        (mixing, "PRIOR_MEANS", mixing.PRIOR_MEANS * kept),
        (mixing, "PRIOR_DEVIATIONS", mixing.PRIOR_DEVIATIONS * kept),
    ]


def field_changes(own: FieldTrial) -> Changes:
    return {
        "aspects": [(own, "items", replace(own.items, aspects=None, aspect_axes=None))],
        "the other choices as auxiliary labels": [(stacking, "CONTEXT_SCALE", 0)],
        "the blend's share in choices": [(stacking, "BLEND_SHARE", 0)],
        "the transductive part": [(mixing, "SHARES", (0.0,))],
        "pooling": _without_term(1),
        "an item's other answers": [*_without_term(2), (blend, "Couplings", lambda *_: None)],
        "absence": [(blend, "Absence", lambda *_: None)],
        "the boxes' geometry": [(design, "GEOMETRY_VARIANCE", 0)],
    }


def tag_changes(own: TagTrial) -> Changes:
    return {
        "aspects": [(own, "prepared", replace(own.prepared, aspects=None))],
        "SSPLSA": [(suggester, "_best_share", lambda *_: 0.0)],
        "its transductive SVM": [(own.prepared.suggester._ssplsa, "_mining", False)],
        "the kernel": [(own.prepared.suggester, "_blended", False)],
        "the boost for faint tags": [(suggester, "FAINT_BOOST", 0)],
    }


def measure(data: Path, title: str) -> dict[str, str]:
    with trial(data, title, DRAWS) as own:
        whole = own.run()
        found = {"**Default**": f"{whole.figure:.2f}"}
        changes = field_changes(own) if isinstance(own, FieldTrial) else tag_changes(own)
        for part, names in changes.items():
            with ExitStack() as changed:
                for name in names:
                    changed.enter_context(patch.object(*name))
                less = own.run()
            loss = 100 * (less.loss / whole.loss - 1)
            found[f"Without {part}"] = f"{less.figure - whole.figure:+.2f} ({loss:+.1f} %)"
    return found


def main() -> None:
    data = data_folder(__doc__)
    for table, titles in (("ablation", FIELD_TRIALS), ("ablation-tags", TAG_TRIALS)):
        with ProcessPoolExecutor(2) as pool:
            columns = list(pool.map(partial(measure, data), titles))
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        publish(table, ["Model", *titles], rows)


if __name__ == "__main__":
    main()
