"""What must hold for every format."""

import copy
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.formats.registry import WRITERS
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.operations import box_fields
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import YES, How
from annotator.labels.tables import NONE
from annotator.project import ExportOptions, ImportOptions, OpenProject
from tests.formats.layouts import lay_out
from tests.formats.samples import COCO, LABELME
from tests.formats.test_label_studio import BOX, result, task
from tests.formats.test_other_tools import via, via_3
from tests.helpers import answers

PICTURES = ["0.png", "1.png", "2.png"]
# MATLAB's files are not read, and a schema holds no answers.
FORMATS = sorted(WRITERS.keys() - {"mat", "schema"})
NAMES = st.lists(st.sampled_from(["fog", "tags", "red sail", "Ünï", "3"]), min_size=1, unique=True)
PYTHON_WORDS = re.compile(
    r"NoneType|object (has|is)|unhashable|indices|argument|unpack|convert|literal|index out"
)


def fill(project, names, boxed, random):
    draft = Draft(project.labels, "x")
    count = len(PICTURES)
    images = draft.add("images", count, name=PICTURES, path=PICTURES, width=64, height=32)
    places = box_fields(np.tile([8.0, 4, 16, 8], (count, 1)).T) if boxed else {}
    ids = [picture + "#0" * boxed for picture in PICTURES]
    items = draft.add("items", count, id=ids, image=images, **places)
    categories = np.array(draft.terms("categories", ["cup", "jug", "cup"]))
    draft.choose("categories", NONE, items, categories, How.TICKED)
    hues = draft.options("hue", ["red", "blue"])
    draft.choose(ATTRIBUTES, hues[0], items[:2], np.array(hues), How.TICKED)
    for what, rows in ((ATTRIBUTES, items), (TAGS, images)):
        for column in draft.terms(
            what, names if what is ATTRIBUTES else [f"{n} day" for n in names]
        ):
            # Most formats know of a field, and of its place, only by its values.
            values = [YES, *random.choices([1, 0, -1], k=count - 1)]
            draft.answer(what, column, rows, values, How.TICKED)
    project.commit(draft.edit)


def by_picture(project, what):
    """Some formats number their items anew, or move the pictures."""
    # The noes of a choice's other options merely follow.
    cells = [
        (cell, value)
        for cell, value in answers(project, what).items()
        if value or "=" not in cell[1]
    ]
    return {(Path(row).name.removesuffix("#0"), name): value for (row, name), value in cells}


def content(folder):
    """Neither the order of JSON's keys counts, nor the time at which an archive was written."""
    readers = {
        ".npz": lambda own: repr(dict(np.load(own))),
        ".json": lambda own: json.loads(own.read_bytes()),
    }
    files = (
        own
        for own in folder.rglob("*")
        if own.suffix not in ("", ".png") and ".annot" not in str(own)
    )
    return {own.relative_to(folder): readers.get(own.suffix, Path.read_bytes)(own) for own in files}


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=6, deadline=None)
@given(NAMES, st.booleans(), st.randoms())
def test_answers_come_back_or_are_counted_and_a_second_export_is_the_same(
    format, names, boxed, random
):
    writer = WRITERS[format]
    target = writer.file_name or "out" + next(iter(writer.choices))
    target = "" if writer.sheets == "tags" else target
    options = ExportOptions(format=format, values="answers")
    boxed = boxed or writer.sheets == "neither"
    with tempfile.TemporaryDirectory() as temporary:
        one, two = (Path(temporary, name) for name in "12")
        for folder in (one, two):
            folder.mkdir()
            for picture in PICTURES:
                Image.new("RGB", (64, 32)).save(folder / picture)
        with OpenProject(one / "p.annot", create=True) as first:
            fill(first, names, boxed, random)
            warnings = " ".join(first.export(one / target, options).warnings)
        with OpenProject(two / "p.annot", create=True) as second:
            second.commit(second.read_source(one / target, ImportOptions())[0])
            second.export(two / target, options)
        for what in (ATTRIBUTES, TAGS):
            given = by_picture(first, what)
            back = by_picture(second, what)
            assert back.items() <= given.items()
            lost = {given[cell] for cell in given.keys() - back.keys()}
            has_sheet = writer.sheets == "both" or (writer.sheets, what) in (
                ("tags", TAGS),
                ("either", ATTRIBUTES),
            )
            if has_sheet and lost:
                assert re.search(
                    r"\b(tags?)\b" if YES in lost else r"\b(no|noes|tags?)\b", warnings
                )
                assert what is TAGS
        assert content(two) == content(one)


def damaged(node):
    """Each document that differs from this one in a single place."""
    yield from (None, "x", 5, [], [None], {})
    keys = (
        node
        if isinstance(node, dict)
        else range(len(node))
        if isinstance(node, list | tuple)
        else ()
    )
    for key in keys:
        for part in damaged(node[key]):
            changed = copy.copy(node) if isinstance(node, dict) else list(node)
            changed[key] = part
            yield changed


DOCUMENTS = {
    "coco": COCO,
    "labelme": LABELME | {"tags": ["fog"]},
    "via": via({"label": "cup", "damage": {"dent": True}}),
    "via 3": via_3([2, 5, 10, 20, 30]),
    "label studio": [
        task(
            "a.png",
            result("l", "rectanglelabels", ["cup"], "r", BOX),
            result("c", "choices", ["x"]),
        )
    ],
}


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_damaged_file_is_read_or_refused_in_plain_words(project, format):
    refusals = set()
    for document in filter(None, damaged(DOCUMENTS[format])):
        try:
            project.read_source(lay_out(project, {"f.json": document}) / "f.json", ImportOptions())
        except AnnotatorError as error:
            refusals.add(str(error))
    assert refusals and not [text for text in refusals if PYTHON_WORDS.search(text)]
