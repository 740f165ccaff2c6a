"""Puts a data frame's estimates on record, since a script may save it and import it again."""

from collections.abc import Iterable

from annotator.exchange.written_cells import WrittenCells
from annotator.formats.tables.wide import WIDE
from annotator.labels.tables import folded
from annotator.labels.views.outgoing.matrix import Matrix
from annotator.store.export_log import ExportLayout, ExportLog


def note_frame(log: ExportLog, shown: Matrix, headers: Iterable[str], learnt: list[str]) -> None:
    cells = WrittenCells.of_frame(shown)
    if cells.holds_estimates:
        layout = ExportLayout("", WIDE.name, sorted(map(folded, headers)), learnt=learnt)
        log.note_cells(None, layout, cells.packed())
