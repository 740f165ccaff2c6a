"""The layout of project format 1. It never changes: `migrations` leads on from it."""

APPLICATION_ID = int.from_bytes(b"ANNT")


SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;

CREATE TABLE project (key TEXT NOT NULL, revision INTEGER NOT NULL, reshaped INTEGER NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE edits (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, title TEXT, author TEXT, time REAL,
    state TEXT NOT NULL CHECK (state IN ('done', 'undone', 'dropped')));
CREATE INDEX edits_by_state ON edits (state, id);
CREATE TABLE additions (
    id INTEGER PRIMARY KEY, edit INTEGER NOT NULL, target TEXT, field TEXT,
    start INTEGER, count INTEGER, data BLOB);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, edit INTEGER NOT NULL, target TEXT, field TEXT,
    rows BLOB, old BLOB, new BLOB, times BLOB);
CREATE INDEX changes_by_edit ON changes (edit);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY, edit INTEGER NOT NULL, what TEXT, term INTEGER, rows BLOB, said BLOB,
    how INTEGER, author TEXT, time REAL, key INTEGER, replaces BLOB);
CREATE INDEX answers_by_edit ON answers (edit);
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY, edit INTEGER NOT NULL, target TEXT, width INTEGER,
    rows BLOB, data BLOB);

CREATE TABLE exports (path TEXT, fingerprint TEXT);
CREATE INDEX exports_by_path ON exports (path);
CREATE TABLE fingerprints (image INTEGER PRIMARY KEY, size INTEGER, modified INTEGER, digest TEXT);
"""
