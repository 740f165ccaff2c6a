"""The project file: opening, transactions, and the undo stack.

It uses SQLite's rollback journal, since write-ahead logging fails on network drives.
"""

import json
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from annotator.labels.edit import Edit
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.store import edit_log
from annotator.store.cache.analysis_cache import FileState
from annotator.store.failures import (
    ChangedElsewhere,
    Damaged,
    Unwritable,
    explaining,
    is_damage,
    primary_code,
)
from annotator.store.files import is_read_only, replacing
from annotator.store.models.kept import read_kept_model
from annotator.store.opening import connect_to_project

_STATE = "SELECT key FROM edits WHERE state = 'done' ORDER BY id DESC LIMIT 1"
_NEXT = {
    "done": "SELECT id, title FROM edits WHERE state = 'done' ORDER BY id DESC LIMIT 1",
    "undone": "SELECT id, title FROM edits WHERE state = 'undone' ORDER BY id LIMIT 1",
}


class ProjectFile:
    """An open project file. Any thread may use it."""

    def __init__(self, path: Path, upgrade: bool = True) -> None:
        """Open the file. Without `upgrade`, a file of an older format is only read."""
        self._db, self.is_stand_in = connect_to_project(path, upgrade)
        self.path = path
        self.folder = path.resolve().parent
        self.revision = -1
        self.state = ""
        """Two states are equal exactly when the labels are the result of the same edits."""
        self._resolved = path.resolve()
        self._opened = path.stat()
        # The window uses the file from several threads.
        self._lock = threading.Lock()

    @property
    def read_only(self) -> bool:
        return self.is_stand_in or is_read_only(self._resolved)

    def close(self) -> None:
        with self._lock:
            # This deletes a journal that was kept.
            with suppress(sqlite3.Error):
                if not self.vanished():
                    self._db.execute("PRAGMA journal_mode = DELETE")
            self._drop_orphan_journal()
            self._db.close()

    def keep_journal(self) -> None:
        """Keep SQLite's journal file between edits, until the project is closed.

        Making and deleting it takes most of the time of a small edit.
        """
        with explaining(self.path), self._lock:
            self._db.executescript(
                "PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 1000000"
            )

    @contextmanager
    def transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with explaining(self.path), self._lock, self._db:
            self._db.execute(f"BEGIN {kind}")
            yield self._db

    @contextmanager
    def _revising(self, reshaping: bool, tolerant: bool) -> Iterator[sqlite3.Connection]:
        """A write transaction that advances the revision, unless another program changed the file.

        `tolerant` lets answers that another program gave meanwhile pass. `changed_elsewhere` then
        stays true.
        """
        if self.vanished():
            raise Unwritable(f"{self.path}: it was moved, replaced or deleted.")
        with self.transaction("IMMEDIATE") as db:
            revision, reshaped = db.execute("SELECT revision, reshaped FROM project").fetchone()
            if not (reshaped if tolerant else revision) <= self.revision <= revision:
                raise ChangedElsewhere(f"{self.path}: another program changed it. Try again.")
            marks = revision + 1, revision + 1 if reshaping else reshaped
            db.execute("UPDATE project SET revision = ?, reshaped = ?", marks)
            yield db
            state = str(db.execute(_STATE).fetchone())
        if revision == self.revision:
            self.revision = revision + 1
            self.state = state

    def read(self) -> Labels:
        with self.transaction() as db:
            try:
                # Not the vectors, which would take long, and are checked as they are read.
                for table in ("edits", "additions", "changes", "answers", "settings"):
                    if (found := db.execute(f"PRAGMA quick_check({table})").fetchone()[0]) != "ok":
                        raise ValueError(f"its {table} cannot be read") from ValueError(found)
                labels = edit_log.read_labels(db, self._resolved)
                (revision,) = db.execute("SELECT revision FROM project").fetchone()
            except (ValueError, LookupError, TypeError, sqlite3.OperationalError) as error:
                if primary_code(error) not in (0, sqlite3.SQLITE_ERROR):
                    raise
                raise Damaged(self.path, error) from error
            self.revision = revision
            self.state = str(db.execute(_STATE).fetchone())
        return labels

    def copy_to(self, path: Path) -> None:
        """Copy the project to a path. It reads the open file, so works even after deletion."""
        with replacing(path) as temporary, closing(sqlite3.connect(temporary)) as copy, self._lock:
            self._drop_orphan_journal()
            try:
                self._db.backup(copy)
            except sqlite3.Error as error:
                # Any other failure is the copy's.
                if is_damage(error):
                    raise Damaged(self.path, error) from error
                raise

    def _drop_orphan_journal(self) -> None:
        """Delete the journal of a project file that was moved or deleted.

        SQLite refuses to read while a kept journal lies where the file has gone from.
        """
        with suppress(OSError):
            if not self._resolved.exists():
                Path(f"{self._resolved}-journal").unlink()

    def vanished(self) -> bool:
        """Whether its path no longer leads to the file that is open."""
        try:
            return not os.path.samestat(self._resolved.stat(), self._opened)
        except OSError:
            return True

    def change_times(self) -> ChangeTimes:
        with self.transaction() as db:
            return edit_log.read_change_times(db)

    def kept_model(self, digest: str) -> bytes:
        """The content of a model file that was imported."""
        with self.transaction() as db:
            return read_kept_model(db, digest)

    def changed_elsewhere(self) -> bool:
        """Whether another program has made an edit since the labels were read."""
        with self.transaction() as db:
            return bool(db.execute("SELECT revision FROM project").fetchone()[0] != self.revision)

    def commit(self, edit: Edit) -> None:
        with self._revising(bool(edit.changes or edit.vectors), tolerant=True) as db:
            stored = edit_log.write_edit(db, self._resolved, edit)
        edit.vectors = stored

    def next_title(self, undo: bool) -> str | None:
        """The title of the edit that undo, or redo, would act on."""
        with self.transaction() as db:
            row = db.execute(_NEXT["done" if undo else "undone"]).fetchone()
        return row[1] if row else None

    def step(self, undo: bool, labels: Labels) -> Edit | None:
        """Undo or redo one edit in the file, and return it."""
        if self.next_title(undo) is None:
            return None
        was, becomes = ("done", "undone") if undo else ("undone", "done")
        with self._revising(reshaping=True, tolerant=False) as db:
            number, _ = db.execute(_NEXT[was]).fetchone()
            edit = edit_log.read_edit(db, self._resolved, number, labels)
            db.execute("UPDATE edits SET state = ? WHERE id = ?", (becomes, number))
        return edit

    def setting(self, name: str) -> dict[str, Any]:
        with self.transaction() as db:
            row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        try:
            return dict(json.loads(row[0])) if row else {}
        except (ValueError, TypeError) as error:
            raise Damaged(self.path, "its settings cannot be read") from error

    def set_setting(self, name: str, value: dict[str, Any]) -> None:
        with self.transaction("IMMEDIATE") as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def fingerprints(self, first: int = 0, last: int = sys.maxsize) -> dict[int, FileState]:
        """By image row, the size, time and digest of the file that was labelled."""
        with self.transaction() as db:
            rows = db.execute(
                "SELECT * FROM fingerprints WHERE image BETWEEN ? AND ?", (first, last)
            )
            return {image: FileState(*rest) for image, *rest in rows}

    def set_fingerprints(self, states: dict[int, FileState]) -> None:
        if states:
            with self.transaction("IMMEDIATE") as db:
                rows = [(image, *state[:3]) for image, state in states.items()]
                db.executemany("REPLACE INTO fingerprints VALUES (?, ?, ?, ?)", rows)
