"""Each test adds a format of its own to the real ones: the items get a field called `weight`."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.matrix import ExportOptions
from annotator.labels.edits import operations, shape_operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES
from annotator.labels.tables import Items
from annotator.project import OpenProject
from annotator.store import migrations, opening
from annotator.store.backups import list_backups, restore
from annotator.store.failures import Unwritable
from annotator.store.files import backup_folder
from annotator.store.format_3.log import add_field
from tests.helpers import answers, read_csv

SAMPLE = Path(__file__).with_name("format-1.sqlite")
ANSWERS = {("007", "furry"): NO, ("007", "tail"): NO, ("b", "tail"): YES}
ONE = np.array([0])
KILLED_HALFWAY = """
import os, sys
from pathlib import Path
from annotator.project import OpenProject
from annotator.store import migrations

def step(db):
    db.execute("PRAGMA cache_size = 1")
    db.execute("DELETE FROM answers")
    db.execute("CREATE TABLE bulk AS SELECT randomblob(3000000)")
    os._exit(9)

migrations.MIGRATIONS.append(step)
OpenProject(Path(sys.argv[1]))
"""


def add_weight(db):
    add_field(db, "items", "weight", 2.5)


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(SAMPLE, tmp_path / "old.annot"))


@pytest.fixture
def upgrade(monkeypatch):
    def to_the_next_format(step=add_weight):
        monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, step])
        monkeypatch.setattr(Items, "DEFAULTS", Items.DEFAULTS | {"weight": 2.5})

    return to_the_next_format


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return migrations.format_of(db), list(db.iterdump())


def test_an_older_project_is_backed_up_and_opens_whole(old, upgrade):
    before = dump(old)
    upgrade()
    with OpenProject(old) as project:
        assert answers(project) == ANSWERS
        assert project.labels.items.weight.tolist() == [2.5, 2.5]
        assert project.redo().title == "exclude 1 item"
        project.edit(shape_operations.draw_item, 0, (1, 1, 2, 2))
    with OpenProject(old) as project:
        assert len(project.labels.items.weight) == 3
    (kept,) = backup_folder(old).glob("format-1-*.annot")
    assert dump(kept) == before
    assert dump(old)[0] == migrations.current_format()


def test_a_new_project_has_the_layout_of_a_migrated_one(old, upgrade):
    upgrade(lambda db: (add_weight(db), db.execute("CREATE TABLE later (x)")))
    layouts = []
    for path in (old, old.with_name("new.annot")):
        with OpenProject(path, create=True) as project, project.file.transaction() as db:
            layouts.append(db.execute("SELECT name FROM sqlite_schema ORDER BY name").fetchall())
    assert layouts[0] == layouts[1]
    assert ("later",) in layouts[0]


def test_a_failing_step_changes_nothing(old, upgrade):
    before = dump(old)
    upgrade(lambda db: (add_weight(db), db.execute("SELECT * FROM missing")))
    with pytest.raises(AnnotatorError, match="missing"):
        OpenProject(old)
    assert dump(old) == before


def test_a_kill_halfway_leaves_the_old_file_whole(old):
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY, old]).returncode == 9
    assert old.read_bytes() != SAMPLE.read_bytes()
    with OpenProject(old) as project:
        assert answers(project) == ANSWERS


def test_without_room_for_the_backup_nothing_is_migrated(old, upgrade):
    upgrade()
    backup_folder(old).write_text("a file in the folder's place")
    with pytest.raises(AnnotatorError, match="backups"):
        OpenProject(old)
    assert old.read_bytes() == SAMPLE.read_bytes()


def test_a_read_only_older_project_opens_and_takes_no_answer(old, upgrade, monkeypatch):
    upgrade()
    # File modes do not bind an administrator.
    monkeypatch.setattr(opening, "is_read_only", lambda _: True)
    with OpenProject(old) as project:
        assert answers(project) == ANSWERS
        assert project.labels.vectors[0].read().tolist() == [[1, 2], [3, 4]]
        with pytest.raises(Unwritable, match="read-only"):
            project.edit(operations.answer, ATTRIBUTES, ONE, ONE, YES)
        project.export(old.with_name("out.csv"), ExportOptions())
        project.save_copy(old.with_name("copy.annot"))
    assert old.read_bytes() == SAMPLE.read_bytes()
    assert len(read_csv(old.with_name("out.csv"))) == 2
    monkeypatch.setattr(opening, "is_read_only", lambda _: False)
    with OpenProject(old.with_name("copy.annot")) as copy:
        assert answers(copy) == ANSWERS


def test_merging_an_older_project_leaves_it_as_it_is(old, upgrade):
    upgrade()
    with OpenProject(old.with_name("new.annot"), create=True) as project:
        project.commit(project.plan_merge([old]).edit)
        assert answers(project) == ANSWERS
    assert old.read_bytes() == SAMPLE.read_bytes()


def test_backups_go_on_across_a_migration(old, upgrade):
    with OpenProject(old) as project:
        project.edit(operations.add_terms, TAGS, ["before"])
    upgrade()
    with OpenProject(old) as project:
        project.edit(operations.add_terms, TAGS, ["after"])
    for lost, tag in (([old], "after"), ([old, list_backups(old)[0]], "before")):
        for path in lost:
            path.write_text("damaged")
        restore(old)
        with OpenProject(old) as project:
            assert project.labels.tags.name[-1] == tag
            assert answers(project) == ANSWERS
