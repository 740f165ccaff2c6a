"""Brings a project file of an older format up to this release's.

To change the format, append a step to `MIGRATIONS`. New files are made by running every step on
the first format, so old and new files cannot come to differ. A released step never changes.
"""

import sqlite3
from collections.abc import Callable
from typing import TypeAlias

from annotator.labels.tables import NONE
from annotator.store.format_3.categories import CategoryMigration
from annotator.store.format_3.choices import ChoiceMigration
from annotator.store.format_3.log import derived_key, logged_edits, write_row
from annotator.store.format_3.options import rewrite_option_answers

Migration: TypeAlias = Callable[[sqlite3.Connection], None]
"""A step from one format to the next. It runs inside a transaction, and must not commit.

It must leave the `vectors` table as it is: that is read from the original of a read-only project.
"""


def _with_fields(db: sqlite3.Connection) -> None:
    """Format 2, in which a choose-one group is a field.

    No record changes, since a field's options are the group's attributes. The log may now hold
    category answers, conditions, guidelines and examples, which older releases cannot read.
    """


def _with_batches_and_models(db: sqlite3.Connection) -> None:
    """Format 3. Items have a batch, at first named as their source, and model files can be kept.

    The log may now hold dismissals.
    """
    db.execute(
        """INSERT INTO additions (edit, target, field, start, count, data)
           SELECT edit, target, 'batch', start, count, data FROM additions
           WHERE target = 'items' AND field = 'source' ORDER BY id"""
    )
    db.execute("CREATE TABLE models (id INTEGER PRIMARY KEY, digest TEXT, data BLOB)")


def _with_keyed_fields(db: sqlite3.Connection) -> None:
    """Format 4, in which choices have keys, and one record is one answer to any field."""
    _add_export_log(db)
    db.execute("ALTER TABLE answers ADD COLUMN whole INTEGER NOT NULL DEFAULT 0")
    # First, since it reads which categories format 3 took for removed.
    CategoryMigration(db)
    rewrite_option_answers(db, ChoiceMigration(db))
    _move_aim(db)


def _move_aim(db: sqlite3.Connection) -> None:
    """The aim was a setting of the window, and is now part of the schema."""
    query = "SELECT json_extract(value, '$.percent') FROM settings WHERE name = 'aim'"
    for (percent,), edit in zip(db.execute(query).fetchall(), logged_edits(db), strict=False):
        own = {"choice": NONE, "attribute": NONE, "for_tags": False, "percent": float(percent)}
        write_row(db, edit, "aims", 0, key=derived_key("aim"), **own)
    db.execute("DELETE FROM settings WHERE name = 'aim'")


def _add_export_log(db: sqlite3.Connection) -> None:
    """Format 4 also remembers what each export held.

    Of an earlier export with unmarked estimates, only the path is known, and sometimes a digest.
    """
    db.execute("CREATE TABLE written_files (path TEXT, digest TEXT, UNIQUE (path, digest))")
    db.execute(
        "CREATE TABLE written_cells (id INTEGER PRIMARY KEY, path TEXT, layout TEXT, cells BLOB)"
    )
    db.execute(
        """INSERT INTO written_cells (path, layout)
           SELECT path, json_object('digest', fingerprint) FROM exports
           WHERE fingerprint IS NOT NULL"""
    )
    db.execute("DROP TABLE exports")


MIGRATIONS: list[Migration] = [_with_fields, _with_batches_and_models, _with_keyed_fields]
"""The first leads from format 1 to format 2."""


def current_format() -> int:
    """The format that this release writes."""
    return 1 + len(MIGRATIONS)


def format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(db: sqlite3.Connection) -> None:
    """Run the steps that a file lacks, in one transaction: killed halfway, it stays as it was."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Read inside the transaction, since another program may just have done the same.
        steps = MIGRATIONS[format_of(db) - 1 :]
        for step in steps:
            step(db)
        if steps:
            db.execute(f"PRAGMA user_version = {current_format()}")
            # An older release that still has the file open must stop writing to it.
            db.execute(
                "UPDATE project SET revision = revision + 1, reshaped = revision + 1 "
                "WHERE revision > 0"
            )
