"""Finds the export that a file was made from, also after it has lost its marks.

A table without marks that repeats an export's estimates may as well be somebody's own answers,
since good estimates are mostly right. It is taken for the export only on further evidence.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from annotator.common.arrays import Bools, Texts
from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.round_trips.comparison import (
    ComparedColumn,
    compared_columns,
    copied_column,
)
from annotator.exchange.written_cells import WrittenCells
from annotator.formats.folder import FOLDER
from annotator.formats.shared.source import Source
from annotator.formats.tables.long import LONG
from annotator.formats.tables.marks_column import ESTIMATED_CELLS
from annotator.formats.tables.wide import WIDE
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import NO, YES
from annotator.labels.tables import folded
from annotator.labels.views.outgoing.matrix import UNFAMILIAR
from annotator.store.export_log import ExportLog, LoggedExport, digest_of, personal_log
from annotator.store.project_file import ProjectFile

# A file that repeats no more than this share of an export's estimates is somebody's own.
INDEPENDENT_SHARE = 0.6
# It takes this many repeated estimates, with the export's own headers or with others, to doubt it.
DOUBTFUL_REPEATS = 3
DOUBTFUL_REPEATS_RELAID = 20
# A second person's answers differ from the estimates in more cells than this, or than this share.
FEW_CHANGES = 5
FEW_CHANGES_SHARE = 0.05
# A file with this share of an export's rows is all of it.
WHOLE_SHARE = 0.9
READ_AS = {"captions": FOLDER.name, "xmp": FOLDER.name, "yolo-seg": "yolo"}


class HoldsEstimates(AnnotatorError):
    """The file may hold estimates that cannot be told from answers."""


class HoldsUnknownEstimates(HoldsEstimates):
    """Its changes cannot be told even if a person says that it is an export."""


@dataclass(frozen=True)
class Origin:
    """An export that a file may have been made from."""

    export: LoggedExport
    written: WrittenCells
    columns: list[ComparedColumn]
    is_own: bool
    """Whether this project wrote it."""
    is_same_file: bool
    """Whether the file has its path, or its very content."""

    def count(self, cells: Callable[[ComparedColumn], Bools]) -> int:
        return sum(int(np.count_nonzero(cells(column))) for column in self.columns)

    @property
    def all_guesses(self) -> int:
        """How many estimates the export had, also in rows and columns that the file lacks."""
        return sum(int(column.guessed.sum()) for column in self.written.columns)

    @cached_property
    def repeats(self) -> int:
        return self.count(lambda own: own.guessed & own.same)

    @cached_property
    def likeness(self) -> float:
        equal = self.count(lambda own: own.is_known & (own.said == own.written))
        return equal / max(self.count(lambda own: own.is_known), 1)


def find_origin(
    file: ProjectFile,
    path: Path,
    source: Source,
    row_names: Mapping[SheetKind, Texts],
    only_changes: bool,
) -> Origin | None:
    """None for a file that is nobody's export, as far as is known here.

    Raises `HoldsEstimates` where that cannot be told, unless `only_changes` vouches for it.
    """
    own_log = ExportLog(file)
    with personal_log(create=False) as personal:
        logs = [own_log, *filter(None, [personal])]
        related = [
            own for log in logs for own in _candidates(log, log is own_log, path, source, row_names)
        ]
    found = [own for own in related if own.count(lambda column: column.is_known)]
    if source.marks.complete or source.marks.count:
        origin = _best(own for own in found if _fits_marks(own, source))
        if not origin:
            _refuse_shifted_marks(found, path, source)
        elif not (only_changes or source.format == WIDE.name):
            _refuse_another_parts_export(origin, path)
    else:
        origin = _without_marks(found, path, source, only_changes)
        if not origin:
            _refuse_earlier_release(own_log, path, source)
    for export in [origin] if origin else related:
        if source.format == WIDE.name and (
            copy := copied_column(export.written, source, row_names)
        ):
            raise HoldsUnknownEstimates(
                f"{path}: its column “{copy[0]}” repeats the estimates that were exported as "
                f"“{copy[1]}”. Delete it, or give it that name again."
            )
    if source.marks.are_lost and not origin and not (only_changes and source.marks.count):
        raise HoldsEstimates(
            f"{path}: by its column “{UNFAMILIAR}”, a model made it. Without its column "
            f"“{ESTIMATED_CELLS}”, your changes cannot be told from its estimates."
        )
    if only_changes and not (origin or source.marks.complete or source.marks.count):
        raise AnnotatorError(f"{path}: no export like it is known, so its changes cannot be told.")
    return origin


def _best(origins: Iterable[Origin]) -> Origin | None:
    return max(origins, key=lambda own: (own.is_same_file, own.likeness), default=None)


def _candidates(
    log: ExportLog,
    is_own: bool,
    path: Path,
    source: Source,
    row_names: Mapping[SheetKind, Texts],
) -> Iterator[Origin]:
    """The exports of the file's format that have headers like its own, the newest first."""
    digest = cache(lambda: digest_of(path) if path.is_file() else None)
    headers = set(source.headers)
    is_marked = bool(source.marks.count or source.marks.are_lost)
    for export in log.exports():
        layout = export.layout
        if READ_AS.get(layout.format, layout.format) != source.format:
            continue
        is_same_file = export.path == log.spelling(path) or layout.digest == digest()
        exported = set(layout.headers)
        is_related = headers <= exported or 2 * len(headers & exported) >= len(exported)
        # Another project's pictures may have the same names.
        is_related &= is_own or headers == exported
        if is_related or is_marked or (is_same_file and source.format != LONG.name):
            written = WrittenCells.unpacked(log.cells(export))
            columns = compared_columns(written, source, row_names)
            yield Origin(export, written, columns, is_own, is_same_file)


def _fits_marks(origin: Origin, source: Source) -> bool:
    """Whether the export had its estimates just where the file marks them."""
    is_complete = np.zeros(len(source.entries), bool)
    is_complete[list(source.marks.complete)] = True
    for own in origin.columns:
        unmarked = is_complete & own.guessed & own.same & ~own.marked
        unmarked[list(source.marks.confirmed.get(folded(own.column.name), ()))] = False
        if unmarked.any() or (own.marked & own.is_known & ~own.guessed).any():
            return False
        if source.marks.repeat_values and _has_other_estimates(own, source):
            return False
    marked = origin.count(lambda own: own.marked)
    return origin.is_same_file or 2 * origin.count(lambda own: own.marked & own.same) >= marked


def _has_other_estimates(compared: ComparedColumn, source: Source) -> bool:
    """Whether marks that repeat their estimates show others than the export had."""
    is_other = compared.marked & compared.changed & compared.is_known
    if source.tag_lists and not compared.column.what.has_items:
        lacking = compared.guessed & (compared.written == YES) & (compared.said == NO)
        lacking[list(source.marks.struck.get(folded(compared.column.name), ()))] = False
        is_other[list(source.marks.complete)] |= lacking[list(source.marks.complete)]
    return bool(is_other.any())


def _refuse_another_parts_export(origin: Origin, path: Path) -> None:
    """A team's part has its marks in the same places, but estimates of its own."""
    differing = origin.count(lambda own: own.marked & own.changed)
    rows = origin.written.rows
    is_whole = any(
        own.is_known.sum() >= WHOLE_SHARE * len(rows[own.column.what]) for own in origin.columns
    )
    if differing and not (is_whole or origin.is_same_file):
        name = PurePosixPath(origin.export.path).name
        raise HoldsEstimates(
            f"{path}: {differing:,} of its marked values differ from those of {name}, of which it "
            "has only a part. They may be corrections, or another project's estimates."
        )


def _refuse_shifted_marks(found: list[Origin], path: Path, source: Source) -> None:
    """Marks on the wrong rows show more changes than the table has."""
    if any(own.count(lambda column: column.changed) < source.marks.changed for own in found):
        raise HoldsUnknownEstimates(
            f"{path}: its marks do not fit their rows, as after sorting without the column "
            f"“{ESTIMATED_CELLS}”. Delete that column, and import it again."
        )


def _without_marks(
    found: list[Origin], path: Path, source: Source, only_changes: bool
) -> Origin | None:
    origin = _best(found)
    if not origin or origin.is_same_file or only_changes:
        return origin
    layout = origin.export.layout
    guesses = origin.count(lambda own: own.guessed)
    is_alike = origin.repeats > INDEPENDENT_SHARE * guesses
    has_headers = set(source.headers) >= set(layout.headers)
    # A table of answers alone may have been filled in by hand.
    has_blank_twin = any(
        own.export.layout.headers == layout.headers and not own.export.layout.holds_estimates
        for own in found
    )
    is_ours = has_headers and layout.is_distinctive and (origin.is_own or is_alike)
    if is_ours and not (guesses and has_blank_twin):
        return origin
    if source.marks.are_lost and is_alike:
        return origin
    is_most = 2 * origin.repeats >= origin.all_guesses
    least = DOUBTFUL_REPEATS if has_headers or is_most else DOUBTFUL_REPEATS_RELAID
    if not is_alike or origin.repeats < least:
        return None
    changes = origin.count(lambda own: own.changed)
    if has_headers and is_most and 0 < changes <= max(FEW_CHANGES, FEW_CHANGES_SHARE * guesses):
        return origin
    name = PurePosixPath(origin.export.path).name or "a data frame"
    raise HoldsEstimates(
        f"{path}: it repeats {origin.repeats:,} of the {guesses:,} estimates that {name} had in "
        "those cells. Without marks, it may be that export or somebody's own answers."
    )


def has_earlier_exports(file: ProjectFile) -> bool:
    """Whether a release up to project format 3 has exported estimates, perhaps without marks."""
    return any(not export.layout.format for export in ExportLog(file).exports())


def _refuse_earlier_release(log: ExportLog, path: Path, source: Source) -> None:
    """Of the exports of project format 3 and before, the estimates were not kept."""
    for export in log.exports():
        if export.layout.format:
            continue
        spelt = (log.spelling(own) for own in source.files)
        is_same = export.path in spelt or export.layout.digest in map(digest_of, source.files)
        if is_same or (source.format == WIDE.name and _is_full(source)):
            raise HoldsUnknownEstimates(
                f"{path}: it may be a completed export of an earlier release, whose estimates "
                "cannot be told from answers. Copy your corrections into a new export."
            )


def _is_full(source: Source) -> bool:
    """Whether a table has many rows, and a value in nearly every cell."""
    columns = [*source.columns[ATTRIBUTES], *source.columns[TAGS]]
    fields = {column.group or column.name for column in columns}
    filled = sum(int((own.values >= (YES if own.group else NO)).sum()) for own in columns)
    return filled >= max(DOUBTFUL_REPEATS_RELAID, 0.9 * len(fields) * len(source.entries))
