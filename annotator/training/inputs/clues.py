"""A project's details and hints, as clues for some rows of a sheet."""

from functools import partial

from annotator.common.arrays import Ints
from annotator.common.tasks import checkpoint
from annotator.common.wording import first_few
from annotator.labels.clues.hints import HintSource, HintTable
from annotator.labels.clues.project_clues import ProjectClues
from annotator.labels.kinds import SheetKind, sheet_of
from annotator.learn.clues.clue import Clue, detail_clue, hint_clue
from annotator.learn.memo import Memo


def clues_on(given: ProjectClues, what: SheetKind, rows: Ints, memo: Memo) -> list[Clue]:
    """Those that say anything of these rows."""
    names = {term: name for term, name in given.names.items() if sheet_of(term[0]) is what}

    def of_hints(source: HintSource) -> Clue:
        table = HintTable.of(source, what, given.extras[what][rows])
        return hint_clue(source.name, table, len(rows))

    clues = []
    for name in given.details:
        checkpoint()
        texts = given.texts(name, what, rows)
        clues.append(
            memo.get(("detail", name), (texts, names), partial(detail_clue, name, texts, names))
        )
    for source in given.sources:
        checkpoint()
        inputs = source, given.extras[what][rows]
        clues.append(memo.get(("hints", source.name), inputs, partial(of_hints, source)))
    return [clue for clue in clues if clue.matrix.nnz]


def describe_clues(clues: list[Clue]) -> str:
    """What `Estimates.basis` says of them."""
    details = first_few([f"“{own.name}”" for own in clues if own.is_detail])
    sources = first_few([own.name for own in clues if not own.is_detail])
    return (details and f", with {details}") + (sources and f", with hints from {sources}")
