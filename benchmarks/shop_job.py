"""Keys and changes of view for a shop's table, in the real window, by the blue button alone."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
from common import SCRATCH, data_parser, publish
from protocol import from_nothing
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from screen import Screen, rest, until

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.views.option_offer import OptionOffer
from annotator.ui.app.next_step import EXPORT

PHOTOS = 300
RIGHT_ENOUGH = 92.5
SECONDS_AN_ANSWER = 0.1


def prepare(data: Path) -> tuple[Path, Ints]:
    path = SCRATCH / "shop-job.annot"
    shutil.rmtree(SCRATCH / "shop-job.annot-backups", ignore_errors=True)
    path.unlink(missing_ok=True)
    with from_nothing(data, "catalogue", seed=1, part=slice(PHOTOS)) as labeller:
        labeller.project.save_copy(path)
        shutil.copytree(labeller.project.cache.folder, f"{path}-cache", dirs_exist_ok=True)
        return path, labeller.truth


def keys_for(offer: OptionOffer, value: int) -> str:
    """Enter for a right guess, or a digit, or else the fewest letters and Enter."""
    if value == offer.likeliest:
        return "\r"
    name = offer.field.options[value].lower()
    starts = (name[:length] for length in range(1, len(name) + 1))
    return (
        offer.key_of(value) or next(own for own in starts if offer.matching(own)[0] == value) + "\r"
    )


def main() -> None:
    path, truth = prepare(data_parser(__doc__).parse_args().data)
    screen = Screen(path)
    parts = screen.window.parts
    estimates = screen.workspace.estimates
    keys = screen.workspace.document.labels.fields.keys
    until(
        lambda: not screen.workspace.processes.progress.stage and estimates.up_to_date(ATTRIBUTES)
    )
    counts = Counter[str]()
    rows = []

    def note(name: str, right: float) -> None:
        shares = (100 * counts[own] / counts["screens"] for own in ("field", "both"))
        rows.append([name, right, counts["screens"], counts["keys"], *shares])

    def asked() -> tuple[int, int] | None:
        return parts.views.checks.asked[1:] if parts.views.checks.asked else parts.guide.asked

    last = None
    screen.window.menus.trigger("continue")
    while until(lambda: asked() or parts.next_step.step is EXPORT) and (cell := asked()):
        offer = parts.answering.picker.offer
        value = int(truth[cell[0], keys.tolist().index(cell[1])])
        is_kept = parts.guide.earlier_answer == value
        for key in "\r" if is_kept else keys_for(offer, value):
            QTest.keyClick(screen.window.focusWidget(), Qt.Key.Key_Return if key == "\r" else key)
            counts["keys"] += 1
        counts["screens"] += 1
        counts["field"] += bool(last and last[1] != cell[1])
        counts["both"] += bool(last and last[0] != cell[0] and last[1] != cell[1])
        last = cell
        rest(SECONDS_AN_ANSWER)
        right = 100 * float(
            np.mean(estimates.field_cells(np.arange(PHOTOS), keys).completed == truth)
        )
        if right >= RIGHT_ENOUGH and not rows:
            note(f"Truly {RIGHT_ENOUGH} % right", right)
    note("The button offers to export", right)
    header = [
        "Until",
        "Right, %",
        "Screens",
        "Keys",
        "The field changes, %",
        "Both field and item, %",
    ]
    publish("shop-job", header, rows)
    screen.window.close()


if __name__ == "__main__":
    main()
