"""Tables that give a picture's folder and its file's name in two columns, as camera traps' do."""

from annotator.formats.files.image_finder import parts_of
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.source import Entry

TIMELAPSE_FOLDER = ("relativepath", "relative_path", "relative path")
# Such a column may as well be a field, so it must find pictures, or part namesakes.
OTHER_FOLDERS = ("folder", "subfolder", "directory", "dir")
TIMELAPSE_BOOKKEEPING = ("rootfolder", "root folder", "folder", "deleteflag", "delete flag")


def join_folders(table: TextTable, entries: list[Entry]) -> list[int]:
    """Put each row's folder before its image's name. Returns the columns that are no labels."""
    for header in (*TIMELAPSE_FOLDER, *OTHER_FOLDERS):
        if (place := table.find(header, exact=True)) is None:
            continue
        paths = list(map(_joined, table.columns[place], (entry.image for entry in entries)))
        is_timelapse = header in TIMELAPSE_FOLDER
        changed = (path for path, entry in zip(paths, entries, strict=True) if path != entry.image)
        tells_apart = len(set(paths)) > len({entry.image for entry in entries})
        if not (is_timelapse or tells_apart or (table.path.parent / next(changed, "")).is_file()):
            continue
        for entry, path in zip(entries, paths, strict=True):
            entry.image = path
        others = (table.find(name, exact=True) for name in TIMELAPSE_BOOKKEEPING if is_timelapse)
        return [place, *(own for own in others if own is not None)]
    return []


def _joined(folder: str, name: str) -> str:
    """A name that has folders is whole already, as in an export."""
    folder = folder.strip().replace("\\", "/").rstrip("/")
    if folder in ("", ".") or len(parts_of(name)) != 1 or folder.endswith(name):
        return name
    return f"{folder}/{name}"
