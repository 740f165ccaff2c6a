"""Any project, through any format and back, loses only what the export says it will."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annotator.formats.registry import READERS, WRITERS
from annotator.formats.shared.outlines import from_parts
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.project import ExportOptions, ImportOptions, OpenProject
from tests.helpers import answers

FORMATS = [name for name, writer in WRITERS.items() if name in READERS and writer.holds_items]
TRIANGLE = from_parts("polygon", [np.array([[10.0, 10], [30, 10], [10, 40]])])
ITEM = st.fixed_dictionaries(
    {
        "category": st.sampled_from(["", "jug", "tall jug"]),
        "split": st.sampled_from(["", "train", "val"]),
        "note": st.sampled_from(["", "look again"]),
        "shape": st.sampled_from(["", TRIANGLE[1]]),
        "answer": st.sampled_from([YES, NO, OPEN]),
        "tag": st.sampled_from([YES, OPEN]),
    }
)


def fill(project, items, boxed):
    """Each item is on a picture of its own."""
    names = [f"{number}.png" for number in range(len(items))]
    for name in names:
        Image.new("RGB", (50, 50)).save(project.path.with_name(name))
    column = {key: [item[key] for item in items] for key in items[0]}
    draft = Draft(project.labels, "x")
    images = draft.add("images", len(items), name=names, path=names)
    place = operations.box_fields(TRIANGLE[0]) | {"shape": column["shape"]} if boxed else {}
    kinds = [draft.terms("categories", [name])[0] if name else -1 for name in column["category"]]
    texts = {key: column[key] for key in ("split", "note")}
    rows = draft.add("items", len(items), id=names, image=images, **texts, **place)
    draft.choose("categories", NONE, rows, np.array(kinds), How.IMPORTED)
    for what, name, own in ((ATTRIBUTES, "answer", rows), (TAGS, "tag", images)):
        draft.answer(what, draft.terms(what, [f"some {name}"])[0], own, column[name], How.TICKED)
    project.commit(draft.edit)


def facets(project):
    """By the word that a warning would use, what the project says of each picture or item."""
    labels = project.labels
    items = labels.items
    rows = items.live()
    names = [
        Path(own or id).stem[0]
        for own, id in zip(labels.image_names(rows), items.id[rows], strict=True)
    ]

    def each(values):
        return {name: value for name, value in zip(names, values, strict=True) if value}

    said = {id: value for (id, _), value in answers(project).items()}
    return {
        "answer": each([id in said and (said[id],) for id in items.id[rows]]),
        "tag": {Path(image).stem for (image, _), value in answers(project, TAGS).items() if value},
        "categor": each(labels.category_names(rows)),
        "split": each(items.split[rows]),
        "note": each(items.note[rows]),
        "box": each(map(items.box, rows)),
        "outline": each(items.shape[rows] != ""),
    }


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=8, deadline=None)
@given(st.lists(ITEM, min_size=1, max_size=3), st.booleans())
def test_what_is_lost_has_been_named(format, items, boxed):
    writer = WRITERS[format]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, writer.file_name or f"out{next(iter(writer.choices))}")
        with OpenProject(Path(folder, "a.annot"), create=True) as first:
            fill(first, items, boxed or writer.sheets == "neither")
            told = " ".join(
                first.export(out, ExportOptions(values="answers", format=format)).warnings
            )
        with OpenProject(Path(folder, "b.annot"), create=True) as second:
            second.commit(second.read_source(out, ImportOptions()).edit)
    before = facets(first)
    after = facets(second)
    if format == "yolo":
        # It has no place for an item without a split.
        after["split"] = {
            name: own for name, own in after["split"].items() if name in before["split"]
        }
    assert [word for word in before if before[word] != after[word] and word not in told] == []
