"""The part of an import's edit that stores the user's own vectors."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.errors import AnnotatorError
from annotator.common.wild_values import UsualRanges
from annotator.common.wording import counted, first_few
from annotator.labels.edit import Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import TableName
from annotator.labels.tables import NONE

# A tick waits while a block is being read.
VECTORS_PER_BLOCK = 2000


def add_vectors(draft: Draft, table: TableName, rows: Ints, vectors: Floats) -> None:
    for block in batches(len(rows), 1, VECTORS_PER_BLOCK):
        draft.edit.vectors.append(Vectors(table, rows[block], vectors[block]))


def wild_value_warnings(ids: Sequence[str], vectors: Floats) -> list[str]:
    """A warning that names the rows with a number far outside its column, if there are any."""
    if not vectors.size:
        return []
    rows = np.flatnonzero(UsualRanges.fit(vectors).wild_rows(vectors)).tolist()
    if not rows:
        return []
    return [
        f"A number is far out of range in the vector of {first_few([ids[row] for row in rows])}. "
        "The models read it as the nearest usual value."
    ]


def import_vectors(draft: Draft, name: str, ids: list[str], vectors: Floats) -> list[str]:
    """Give vectors to the items and images that the ids name, and return warnings."""
    labels = draft.labels
    draft.edit.title = f"import vectors from {name}"
    used = np.zeros(len(ids), bool)
    tables: dict[TableName, Ints] = {"items": labels.items.id, "images": labels.images.name}
    for table, names in tables.items():
        live = labels.table(table).live()
        by_name = dict(zip(names[live], live.tolist(), strict=True))
        rows = np.array([by_name.get(name, NONE) for name in ids], np.int64)
        # An id that names an item and its image, as whole-image items' do, is stored once.
        found = np.flatnonzero((rows != NONE) & ~used)
        used[found] = True
        add_vectors(draft, table, rows[found], vectors[found])
    unknown = [ids[index] for index in np.flatnonzero(~used)]
    if not used.any():
        raise AnnotatorError(
            f"{name}: no id names an item or an image here: {first_few(unknown, 3)}."
        )
    warnings = wild_value_warnings(ids, vectors)
    if unknown:
        skipped = counted(len(unknown), "unknown id")
        warnings.append(f"{skipped} in {name} skipped: {first_few(unknown, 3)}.")
    return warnings
