"""The layout of project format 1. It never changes: `migrations` leads on from it.

The file is a log. The tables of `labels/tables.py` are what its additions and standing changes make
them. A row number is local to the file, and a `key` random and permanent. Deleting sets `removed`.

edits         Title, author, time, and `done`, `undone` or `dropped` (undone, then passed over).
additions     One field of the rows that an edit added. They arrive as removed, and stay for good.
changes       Rows, old and new values and, from a merge, the original times.
answers       A record for each edit and term. It counts while its edit is `done`, and is never
              erased. `said` is int8: 1 yes, 0 no, -1 cleared, -2 can't tell. `how` is a
              `labels.records.How`. A merged record replaces only the keys in `replaces`. From
              format 4, `what` may be the categories, and a `whole` record answers the choice that
              its term is an option of.
vectors       Blocks of the user's vectors, float32.
models        From format 3: the model file that the project started from, in pieces, by digest.
settings      JSON: the choice of models, the checks that were drawn, and where the window was.
exports       Up to format 3: the paths written, with a fingerprint for those that hold estimates.
written_files From format 4: the path and SHA-256 digest of each file that was written.
written_cells From format 4: the latest exports' layouts as JSON, and their values as a ZIP archive.
fingerprints  Each image's size, time and content hash, to find it again.

Blobs are zlib streams. Lists of rows are int32 differences. Texts are a JSON list and numbers are
little-endian, with a single value if all are the same.
"""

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
