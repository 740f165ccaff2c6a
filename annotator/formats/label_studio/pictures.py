"""Which of a task's pictures a result is on."""

import re
from urllib.parse import unquote

from annotator.common.pages import split_page
from annotator.formats.files.context import Malformed
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.shared.builder import SourceBuilder
from annotator.formats.shared.source import ImageNote
from annotator.labels.natives import Native
from annotator.labels.tables import folded


class TaskPictures:
    """A task's pictures. Each is added to the source when it is first asked for."""

    def __init__(self, builder: SourceBuilder, data: Native, objects: set[str]) -> None:
        """`objects` are the names by which the file's results point to pictures."""
        self._builder = builder
        self._objects = objects
        self._addresses: dict[str, list[str]] = {}
        for key, value in data.items():
            texts = value if isinstance(value, list) else [value]
            paths = [_path(text) for text in texts if isinstance(text, str)]
            if any(split_page(path)[0].lower().endswith(IMAGE_SUFFIXES) for path in paths):
                self._addresses[folded(key)] = paths
        if not self._addresses:
            if not isinstance(data.get("image"), str):
                raise Malformed("its data name no picture")
            self._addresses["image"] = [data["image"]]

    def shown(self) -> list[str]:
        """The names of those that were there to be labelled."""
        keys = [key for key in self._addresses if key in map(folded, self._objects)]
        usual = "image" if "image" in self._addresses else next(iter(self._addresses))
        return [self._add(own) for key in keys or [usual] for own in self._addresses[key]]

    def of(self, result: Native) -> str:
        name = str(result.get("to_name") or "")
        key = folded(name)
        if len(self._addresses) == 1:
            key = next(iter(self._addresses))
        elif key not in self._addresses and len(self._objects) < 2:
            key = "image"
        if key not in self._addresses:
            raise Malformed(
                f"it has the pictures {', '.join(self._addresses)}, and nothing says which of them "
                f"“{name}” shows. Give that key of “data” the same name"
            )
        addresses = self._addresses[key]
        index = result.get("item_index")
        if index is None and len(addresses) > 1:
            raise Malformed(
                f"“{key}” lists {len(addresses)} pictures, and a result does not say which it is "
                "on. Export a task for each picture"
            )
        return self._add(addresses[index or 0])

    def _add(self, address: str) -> str:
        finder = self._builder.finder
        # An uploaded file gets a folder and a random prefix.
        uploaded = re.sub(r"^/data/upload/\d+/", "", address)
        original = re.sub(r"^[0-9a-f]{8}-", "", uploaded) if uploaded != address else address
        # A local file's folders begin at Label Studio's own root.
        spellings = uploaded, original, f"/{uploaded}"
        name, file = self._builder.located(next(filter(finder.find, spellings), uploaded))
        self._builder.image(name, ImageNote(file=file))
        return name


def _path(address: str) -> str:
    return unquote(address).rpartition("?d=")[2].partition("?")[0]
