import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.masks import decode_mask
from annotator.labels.records import NO, OPEN, YES, How
from annotator.project import OpenProject
from tests.helpers import answers, load

ONE = np.array([0])


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("kind", ["text", "empty", "other database", "newer"])
def test_a_foreign_file_is_refused_and_untouched(tmp_path, kind):
    path = tmp_path / "x.annot"
    if kind == "newer":
        OpenProject(path, create=True).close()
        sql(path, "PRAGMA user_version = 999")
    elif kind == "other database":
        sql(path, "CREATE TABLE t (x)")
    else:
        path.write_text("id,a\n" * (kind == "text"))
    before = path.read_bytes()
    with pytest.raises(AnnotatorError, match="newer" if kind == "newer" else "not an annotator"):
        OpenProject(path, create=True)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_truncated_project_is_refused_by_name(project):
    load(project, "id,a\n" + "".join(f"{i},1\n" for i in range(2000)))
    broken = project.path.with_name("broken.annot")
    broken.write_bytes(project.path.read_bytes()[:20_000])
    with pytest.raises(AnnotatorError, match=r"broken\.annot"):
        OpenProject(broken)


def test_a_second_writer_cannot_overwrite_what_it_has_not_seen(project):
    load(project, "id,a\np,1\n")
    with OpenProject(project.path) as other:
        project.edit(operations.answer, ATTRIBUTES, ONE, ONE, NO)
        project.edit(operations.add_terms, TAGS, ["sky"])
        with pytest.raises(AnnotatorError, match="another program"):
            other.edit(operations.add_terms, ATTRIBUTES, ["b"])
        assert len(other.labels.attributes) == 1
        other.reload()
        assert answers(other) == {("p", "a"): NO}


def test_every_author_and_clearing_stays_on_record(project):
    load(project, "id,a\np,1\n", author="survey")
    for project.author, value in (("ann", NO), ("bob", OPEN)):
        project.edit(operations.answer, ATTRIBUTES, ONE, ONE, value)
    project.reload()
    history = [
        (r.author, r.how, r.values[0]) for r in project.labels.sheets["attributes"].records(0)
    ]
    assert history == [
        ("survey", How.IMPORTED, YES),
        ("ann", How.TICKED, NO),
        ("bob", How.TICKED, OPEN),
    ]


def test_a_bulk_import_takes_under_two_bits_an_answer(project):
    draft = Draft(project.labels, "x")
    count = 20_000
    rows = draft.add("items", count, id=[str(i) for i in range(count)])
    project.commit(draft.edit)
    before = project.path.stat().st_size
    draft = Draft(project.labels, "x")
    for column in draft.terms(ATTRIBUTES, map(str, range(100))):
        said = np.random.default_rng(column).random(count) < 0.1
        draft.answer(ATTRIBUTES, column, rows, said, How.IMPORTED)
    project.commit(draft.edit)
    assert project.path.stat().st_size - before < count * 100 / 4


def test_a_moved_folder_keeps_its_images(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "a.jpg").touch()
    with OpenProject(tmp_path / "old" / "p.annot", create=True) as project:
        load(project, "image\na.jpg\n")
    (tmp_path / "old").rename(tmp_path / "new")
    with OpenProject(tmp_path / "new" / "p.annot") as project:
        assert project.image_path(0) == tmp_path / "new" / "a.jpg"


def test_a_format_1_file_opens_whole(tmp_path):
    """The file is kept as it was first written: never regenerate it."""
    path = shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "old.annot")
    with OpenProject(path) as project:
        labels = project.labels
        assert answers(project) == {("007", "furry"): NO, ("007", "tail"): NO, ("b", "tail"): YES}
        assert answers(project, TAGS) == {("a.jpg", "field"): YES, ("a.jpg", "sky"): YES}
        assert (labels.items.box(0), labels.items.note[0], labels.items.split[0]) == (
            (1, 2, 3, 4),
            "hm",
            "train",
        )
        assert list(labels.category_names(np.arange(2))) == ["horse", ""]
        assert decode_mask(labels.pins.shape[0]).tolist() == [[True, False]]
        assert labels.vectors[0].read().tolist() == [[1, 2], [3, 4]]
        assert project.settings.method == "transductive"
        assert project.redo().title == "exclude 1 item"
        while project.undo():
            pass
        assert project.info()["items"] == 0
