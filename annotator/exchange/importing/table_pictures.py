"""Finds the pictures of a table's rows: near the table, or else among the project's."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from annotator.formats.files.image_finder import ImageFinder, parts_of, with_ending, without_ending
from annotator.formats.shared.source import Entry, ImageNote, Source
from annotator.labels.labels import Labels
from annotator.labels.tables import folded

# A path in a table often begins with the name of the table's own folder.
NEAR_A_TABLE = (".", "images", "..")


class TablePictures:
    def __init__(self, labels: Labels, home: Path, base: Path) -> None:
        """`home` is the project's folder, and `base` where the table's pictures should be."""
        self._labels = labels
        self._home = home
        self._finder = ImageFinder([base], NEAR_A_TABLE)

    def locate(self, source: Source) -> None:
        """Give every image a note, and its ending. An id that names a picture becomes its image."""
        items = self._labels.items
        known_ids = set(items.id[items.live()])
        images = self._labels.images
        known_names = set(images.name[images.live()])
        names = {name: name for name in source.images}
        for entry in source.entries:
            if entry.image:
                if entry.image not in names:
                    file = self._finder.find(entry.image) or self._in_project(entry.image)
                    name = (
                        entry.image
                        if entry.image in known_names
                        else with_ending(entry.image, file)
                    )
                    names[entry.image] = name
                    source.images[name] = ImageNote(file=file)
                _rename(entry, names[entry.image])
            elif entry.id not in known_ids and (file := self._named_by(entry.id)):
                entry.image = with_ending(entry.id, file)
                source.images[entry.image] = ImageNote(file=file)

    def _named_by(self, id: str) -> Path | None:
        return self._finder.find_loosely(id) or self._in_project(id)

    def _in_project(self, name: str) -> Path | None:
        """The one picture whose path ends so, with or without its ending and in any letter case."""
        parts = list(map(folded, parts_of(name)))
        paths = self._by_file_name.get(parts[-1], []) if parts else []
        fitting = [
            p for p in paths if list(map(folded, parts_of(p)))[-len(parts) : -1] == parts[:-1]
        ]
        is_found = len(fitting) == 1 and (self._home / fitting[0]).is_file()
        return self._home / fitting[0] if is_found else None

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        images = self._labels.images
        paths = defaultdict(list)
        for path in images.path[images.live()]:
            name = folded(path.rpartition("/")[2])
            for key in {name, without_ending(name)}:
                paths[key].append(path)
        return paths


def _rename(entry: Entry, name: str) -> None:
    if name != entry.image and not entry.id and not entry.box:
        # The item's id stays as the table spells it.
        entry.id = entry.image
    entry.image = name
