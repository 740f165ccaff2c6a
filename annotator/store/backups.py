"""Backups beside a project: one that follows every edit, and those of a few earlier days."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.store.failures import Damaged, NotAProject, explaining
from annotator.store.files import backup_folder, replacing, reporting
from annotator.store.opening import create_project_file
from annotator.store.project_file import ProjectFile

LATEST = "latest.backup"
DAYS_KEPT = 3
# Rows copied per read. Few, since the project cannot be written meanwhile, and vectors are large.
PAGES = {
    "edits": 2000,
    "additions": 4,
    "changes": 200,
    "answers": 200,
    "vectors": 1,
    "models": 1,
    "written_cells": 1,
}


def list_backups(project: Path) -> list[Path]:
    """A project's backup files, the newest first."""
    return sorted(backup_folder(project).glob("*.backup"), reverse=True)


def back_up(file: ProjectFile) -> Path | None:
    """Bring the backup up to date. Cancelling leaves it as it was.

    Only new rows are copied, so later damage to old ones does not spread. Returns where the old
    backup is kept, if it holds work that the project lacks.
    """
    latest = backup_folder(file.path) / LATEST
    with reporting(latest.parent):
        latest.parent.mkdir(exist_ok=True)
        displaced = _keep_earlier(file, latest) if latest.exists() else None
    if not latest.exists():
        create_project_file(latest)
    try:
        with explaining(latest), closing(sqlite3.connect(latest, timeout=1)) as db, db:
            db.execute("BEGIN IMMEDIATE")
            _catch_up(file, db)
    except Damaged as error:
        if error.path == latest:
            latest.unlink()
        raise
    return displaced


def _catch_up(file: ProjectFile, db: sqlite3.Connection) -> None:
    ends = ", ".join(f"(SELECT ifnull(max(id), 0) FROM {table})" for table in PAGES)
    with file.transaction() as source:
        wanted = source.execute(f"SELECT {ends}").fetchone()
        query = "SELECT state, id FROM edits WHERE state IN ('undone', 'dropped')"
        states = source.execute(query).fetchall()
        small = ("project", "settings", "written_files")
        whole = {table: source.execute(f"SELECT * FROM {table}").fetchall() for table in small}
        exports = source.execute("SELECT json_group_array(id) FROM written_cells").fetchone()
    held = db.execute(f"SELECT {ends}").fetchone()
    for (table, page), last, end in zip(PAGES.items(), held, wanted, strict=True):
        for start in range(last, end, page):
            checkpoint()
            with file.transaction() as source:
                query = f"SELECT * FROM {table} WHERE id > ? AND id <= ?"
                rows = source.execute(query, (start, min(start + page, end))).fetchall()
            _fill(db, table, rows)
    db.execute("UPDATE edits SET state = 'done' WHERE state IN ('undone', 'dropped')")
    db.executemany("UPDATE edits SET state = ? WHERE id = ?", states)
    db.execute(
        "DELETE FROM written_cells WHERE id NOT IN (SELECT value FROM json_each(?))", exports
    )
    for table, rows in whole.items():
        db.execute(f"DELETE FROM {table}")
        _fill(db, table, rows)


def _fill(db: sqlite3.Connection, table: str, rows: list[tuple[object, ...]]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _keep_earlier(file: ProjectFile, latest: Path) -> Path | None:
    """Keep a dated copy of the latest backup if it is from another day.

    A backup with another history than the project's is set aside for good, and its path returned.
    """
    written = time.localtime(latest.stat().st_mtime)
    dated = latest.with_name(time.strftime("%Y-%m-%d-%H%M%S.backup", written))
    try:
        with closing(ProjectFile(latest, upgrade=False)) as old, old.transaction() as db:
            last = db.execute("SELECT id, key FROM edits ORDER BY id DESC LIMIT 1").fetchone()
            outdated = old.is_stand_in
    except (Damaged, NotAProject):
        latest.unlink()
        return None
    with file.transaction() as db:
        same = (
            not last or db.execute("SELECT 1 FROM edits WHERE id = ? AND key = ?", last).fetchall()
        )
    if not same:
        return latest.replace(latest.with_name(f"displaced-{dated.stem}.annot"))
    if outdated:
        # Rows of today's format do not fit into it.
        latest.replace(dated)
    elif written[:3] != time.localtime()[:3]:
        checkpoint()
        with replacing(dated) as temporary:
            shutil.copyfile(latest, temporary)
    for old_one in [path for path in list_backups(file.path) if path != latest][DAYS_KEPT:]:
        old_one.unlink()
    return None


def sound_backup(project: Path, name: str = "") -> Path | None:
    """The newest backup that can be read in full, among those whose names begin so."""
    for path in (path for path in list_backups(project) if path.name.startswith(name)):
        with suppress(AnnotatorError), closing(ProjectFile(path, upgrade=False)) as file:
            for block in file.read().vectors:
                block.read()
            return path
    return None


def _replace(project: Path, backup: Path) -> Path | None:
    """Put a backup in the project's place, and return where the old file is kept."""
    kept = backup_folder(project) / time.strftime("replaced-%Y-%m-%d-%H%M%S.sqlite")
    with replacing(project) as temporary:
        shutil.copyfile(backup, temporary)
        # A journal left behind would be rolled back into the restored file.
        for suffix in ("-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{project}{suffix}").replace(f"{kept}{suffix}")
    return kept if kept.exists() else None


def restore(path: Path, name: str = "") -> str:
    """Puts `sound_backup` in a project's place, and says what was done."""
    path = path.resolve()
    names = ", ".join(own.stem for own in list_backups(path))
    if not (backup := sound_backup(path, name)):
        which = f" named “{name}…”, among {names}," if name and names else ""
        raise AnnotatorError(f"{path}: there is no sound backup{which} in {backup_folder(path)}.")
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(backup.stat().st_mtime))
    kept = _replace(path, backup)
    old = f" The old file is now {kept}." if kept else ""
    return f"Restored the backup of {when}.{old}" + f" The backups are {names}." * ("," in names)
