"""The project file: opening, transactions, and the undo stack.

It uses SQLite's rollback journal, since write-ahead logging fails on network drives.
"""

import json
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from annotator.labels.edit import Edit
from annotator.labels.errors import AnnotatorError
from annotator.labels.labels import Labels
from annotator.labels.stamps import Stamps
from annotator.store import log
from annotator.store.cache import FileState
from annotator.store.files import replacing, reporting
from annotator.store.schema import APPLICATION_ID, SCHEMA, VERSION

MAGIC = b"SQLite format 3\0"
_NEXT = {
    "done": "SELECT id, title FROM edits WHERE state = 'done' ORDER BY id DESC LIMIT 1",
    "undone": "SELECT id, title FROM edits WHERE state = 'undone' ORDER BY id LIMIT 1",
}


class ChangedElsewhere(AnnotatorError):
    """Another program wrote to the file since it was read."""


def create_project_file(path: Path) -> None:
    with replacing(path) as temporary, closing(sqlite3.connect(temporary)) as db:
        db.executescript("BEGIN;" + SCHEMA)
        db.execute("INSERT INTO project VALUES (?, 0)", (uuid.uuid4().hex,))
        db.commit()


def _check_header(path: Path) -> None:
    """Read the header ourselves: SQLite may write to a file just by opening it."""
    if path.is_dir():
        raise AnnotatorError(f"{path}: a folder. Name the project file, which ends in .annot.")
    with reporting(path), open(path, "rb") as file:
        header = file.read(100)
    if not header.startswith(MAGIC) or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise AnnotatorError(f"{path}: not an annotator project.")
    if (version := int.from_bytes(header[60:64])) > VERSION:
        raise AnnotatorError(
            f"{path}: written by a newer annotator (format {version}; this one reads up to "
            f"{VERSION}). Upgrade to open it."
        )


class ProjectFile:
    def __init__(self, path: Path) -> None:
        _check_header(path)
        self.path, self.folder = path, path.resolve().parent
        self.revision = -1
        # The window reads and writes tables on another thread, which needs the export records.
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=10)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                self._db.execute(f"BEGIN {kind}")
                yield self._db
        except (sqlite3.Error, zlib.error) as error:
            raise AnnotatorError(f"{self.path}: {error}.") from error

    @contextmanager
    def _revising(self) -> Iterator[sqlite3.Connection]:
        query = "UPDATE project SET revision = revision + 1 WHERE revision = ?"
        with self._transaction("IMMEDIATE") as db:
            if not db.execute(query, (self.revision,)).rowcount:
                raise ChangedElsewhere(f"{self.path}: another program changed it. Try again.")
            yield db
        self.revision += 1

    def read(self) -> Labels:
        with self._transaction() as db:
            (self.revision,) = db.execute("SELECT revision FROM project").fetchone()
            return log.read_labels(db)

    def stamps(self) -> Stamps:
        with self._transaction() as db:
            return log.read_stamps(db)

    def changed_elsewhere(self) -> bool:
        with self._transaction() as db:
            return bool(db.execute("SELECT revision FROM project").fetchone()[0] != self.revision)

    def state(self) -> str:
        """Equal exactly when the labels are the result of the same edits."""
        query = "SELECT key FROM edits WHERE state = 'done' ORDER BY id DESC LIMIT 1"
        with self._transaction() as db:
            return str(db.execute(query).fetchone())

    def commit(self, edit: Edit) -> None:
        with self._revising() as db:
            log.write_edit(db, edit)

    def next_title(self, undo: bool) -> str | None:
        """The title of the edit that undo, or redo, would act on."""
        with self._transaction() as db:
            row = db.execute(_NEXT["done" if undo else "undone"]).fetchone()
        return row[1] if row else None

    def step(self, undo: bool, labels: Labels) -> Edit | None:
        """Undo or redo one edit in the file, and return it."""
        if self.next_title(undo) is None:
            return None
        was, becomes = ("done", "undone") if undo else ("undone", "done")
        with self._revising() as db:
            number, _ = db.execute(_NEXT[was]).fetchone()
            edit = log.read_edit(db, number, labels)
            for change in reversed(edit.changes) if undo else edit.changes:
                log.write_field(db, change, change.old if undo else change.new)
            db.execute("UPDATE edits SET state = ? WHERE id = ?", (becomes, number))
        return edit

    def setting(self, name: str) -> dict[str, Any]:
        with self._transaction() as db:
            row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def set_setting(self, name: str, value: dict[str, Any]) -> None:
        with self._transaction("IMMEDIATE") as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def note_exports(self, fingerprints: dict[str, str | None]) -> None:
        """By path. A file has a fingerprint if it holds estimates that look like answers."""
        with self._transaction("IMMEDIATE") as db:
            db.executemany("UPDATE exports SET path = NULL WHERE path = ?", zip(fingerprints))
            db.execute("DELETE FROM exports WHERE path IS NULL AND fingerprint IS NULL")
            db.executemany("INSERT INTO exports VALUES (?, ?)", fingerprints.items())

    def has_written(self, path: str) -> bool:
        with self._transaction() as db:
            return bool(db.execute("SELECT 1 FROM exports WHERE path = ?", (path,)).fetchone())

    def completed_exports(self) -> tuple[set[str], set[str]]:
        """Their paths and their fingerprints."""
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM exports WHERE fingerprint IS NOT NULL").fetchall()
        return {path for path, _ in rows}, {fingerprint for _, fingerprint in rows}

    def fingerprints(self) -> dict[int, FileState]:
        """By image, the content that was labelled."""
        with self._transaction() as db:
            return {
                image: FileState(*rest) for image, *rest in db.execute("SELECT * FROM fingerprints")
            }

    def set_fingerprints(self, states: dict[int, FileState]) -> None:
        if states:
            with self._transaction("IMMEDIATE") as db:
                rows = [(image, *state) for image, state in states.items()]
                db.executemany("REPLACE INTO fingerprints VALUES (?, ?, ?, ?)", rows)
