"""The project file's layout. Released versions never change: add a version and a migration."""

APPLICATION_ID = int.from_bytes(b"ANNT")
VERSION = 1

_TERMS = """CREATE TABLE {} (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    name TEXT, position INTEGER, definition TEXT, family TEXT, sense TEXT, extra TEXT,
    threshold REAL);
"""

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};

CREATE TABLE project (key TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE images (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    name TEXT, path TEXT, width INTEGER, height INTEGER, extra TEXT);
CREATE TABLE sources (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    path TEXT, extra TEXT);
CREATE TABLE items (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    id TEXT, image INTEGER, x REAL, y REAL, width REAL, height REAL, shape TEXT,
    category INTEGER, category_how INTEGER, split TEXT, note TEXT, excluded INTEGER,
    source TEXT, extra TEXT);
CREATE TABLE pins (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    image INTEGER, tag INTEGER, shape TEXT);
CREATE TABLE rules (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    attribute INTEGER, implied INTEGER, category INTEGER);
CREATE TABLE rejections (
    row INTEGER PRIMARY KEY, key INTEGER NOT NULL, removed INTEGER NOT NULL,
    item INTEGER, category INTEGER);
{"".join(_TERMS.format(name) for name in ("attributes", "categories", "tags"))}

CREATE TABLE edits (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, title TEXT, author TEXT, time REAL,
    state TEXT NOT NULL CHECK (state IN ('done', 'undone', 'dropped')));
CREATE INDEX edits_by_state ON edits (state, id);
CREATE TABLE changes (
    edit INTEGER NOT NULL, target TEXT, field TEXT, rows BLOB, old BLOB, new BLOB, times BLOB);
CREATE INDEX changes_by_edit ON changes (edit);
CREATE TABLE answers (
    edit INTEGER NOT NULL, what TEXT, term INTEGER, rows BLOB, said BLOB,
    how INTEGER, author TEXT, time REAL, key INTEGER, replaces BLOB);
CREATE INDEX answers_by_edit ON answers (edit);
CREATE TABLE vectors (edit INTEGER NOT NULL, target TEXT, rows BLOB, data BLOB);
CREATE INDEX vectors_by_edit ON vectors (edit);

CREATE TABLE exports (path TEXT, fingerprint TEXT);
CREATE INDEX exports_by_path ON exports (path);
CREATE TABLE fingerprints (image INTEGER PRIMARY KEY, size INTEGER, modified INTEGER, digest TEXT);
"""
