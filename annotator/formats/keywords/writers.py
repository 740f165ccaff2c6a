"""Writes a file of tags for each picture. Pictures are never rewritten.

A file that is there is edited: what the project has not changed stays, in its order.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.formats.files.context import Malformed, ReadContext
from annotator.formats.files.image_finder import parts_of
from annotator.formats.keywords.captions import edited_caption, tags_in
from annotator.formats.keywords.reader import CAPTION, KEYWORDS, SEMICOLON_IN_TAGS, sidecar_names
from annotator.formats.keywords.xmp import ESTIMATED, XmpPacket
from annotator.formats.shared.estimate_list import EstimateLists, write_estimate_list
from annotator.formats.shared.export_job import ILLEGAL_IN_XML, ExportJob
from annotator.labels.natives import Native, native
from annotator.labels.records import YES
from annotator.labels.rules.tag_tree import parents_of, with_parents
from annotator.labels.tables import folded


class _PictureTags(NamedTuple):
    """What a picture's files are to say."""

    names: list[str]
    """Without the parents that merely follow from their children."""
    estimated: list[str]
    withdrawn: list[str]
    """What was read or written earlier and is no yes now, and the noes."""
    imported: Native

    def changes(self, there: list[str], marked: list[str]) -> tuple[set[str], list[str], list[str]]:
        """Given a file's tags and marks: folded names to drop, names to add, and its marks."""
        wanted = set(map(folded, with_parents(self.names)))
        gone = set(map(folded, [*self.withdrawn, *marked])) - wanted
        present = set(map(folded, there))
        # A keyword that somebody has put there is no estimate, though the model agrees.
        by_people = set(map(folded, with_parents(own for own in there if own not in marked)))
        implied = set(map(folded, with_parents(own for own in there if folded(own) not in gone)))
        new = [name for name in self.names if folded(name) not in present | implied]
        return gone & present, new, [own for own in self.estimated if folded(own) not in by_people]


def _picture_tags(export: ExportJob, place: int, image: int, dropping: str) -> _PictureTags:
    """`dropping` is a character that the format cannot hold in a tag."""
    tags = export.tags
    names = export.labels.tags.name[tags.keys]
    is_yes = tags.values[place] == YES
    is_answer = tags.answered[place]

    def spelt(given: list[str]) -> list[str]:
        return [name.replace(SEMICOLON_IN_TAGS, ";").replace(dropping, "") for name in given]

    answers = list(names[is_yes & is_answer])
    follow = set(with_parents(answers))
    guesses = [name for name in names[is_yes] if name not in follow]
    parents = {parent for name in guesses for parent in parents_of(name)}
    imported = native(export.labels.images.extra[image], "folder")
    order = {folded(name): at for at, name in enumerate(imported.get(KEYWORDS, ()))}
    written = answers + [name for name in guesses if name not in parents]
    written.sort(key=lambda name: order.get(folded(name), len(order)))
    if dropping:
        export.lose(sum(dropping in name for name in written), "tag", "written without the comma")
    earlier = export.tags_written_before().get(export.labels.images.name[image], [])
    withdrawn = [*imported.get(KEYWORDS, ()), *earlier, *names[is_answer & ~is_yes]]
    marks = guesses if export.sources else []
    return _PictureTags(spelt(written), spelt(marks), spelt(withdrawn), imported)


def _sidecars(
    export: ExportJob, suffix: str, dropping: str = ""
) -> Iterator[tuple[Path, _PictureTags]]:
    """Each picture's files within the export: those that are there, or else a new one."""
    export.refuse_probabilities("a list of tags")
    tags = export.tags
    export.lose_tag_noes()
    home = export.path.resolve()
    files_in = cache(lambda folder: {folded(own.name): own.name for own in folder.glob("*")})
    taken = set()
    for place, image in enumerate(tags.rows.tolist()):
        checkpoint()
        picture = export.file_of(image).resolve()
        if picture.is_relative_to(home):
            inside = picture.relative_to(home)
        else:
            parts = parts_of(export.labels.images.name[image])
            inside = Path(*(part.replace(":", "_") for part in parts if part.strip(".")))
        spellings = sidecar_names(inside.name, suffix)
        there = files_in(home / inside.parent)
        names = [there[key] for key in dict.fromkeys(map(folded, spellings)) if key in there]
        own = _picture_tags(export, place, image, dropping)
        if not names and not own.names and not (suffix == ".txt" and own.imported.get(CAPTION)):
            export.lose(1, "picture", "with no tag, and so with no file")
            continue
        for sidecar in map(inside.with_name, names or spellings[:1]):
            if folded(sidecar.as_posix()) in taken:
                export.lose(
                    1, "picture", "left out, as another has the same name but for its ending"
                )
            else:
                taken.add(folded(sidecar.as_posix()))
                yield sidecar, own


def _put(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def write_captions(path: Path, export: ExportJob) -> None:
    path.mkdir()
    marks = {}
    earlier_marks = EstimateLists()
    for sidecar, tags in _sidecars(export, ".txt", dropping=","):
        old = export.path / sidecar
        caption = ReadContext().text(old) if old.is_file() else tags.imported.get(CAPTION, "")
        gone, new, marks[sidecar.as_posix()] = tags.changes(tags_in(caption), earlier_marks.of(old))
        if gone or new or not old.is_file():
            _put(path / sidecar, edited_caption(caption, gone, new).encode())
    write_estimate_list(path, export, marks)


def write_xmp(path: Path, export: ExportJob) -> None:
    path.mkdir()
    for sidecar, tags in _sidecars(export, ".xmp"):
        old = export.path / sidecar
        try:
            for name in filter(ILLEGAL_IN_XML.search, tags.names):
                raise Malformed(f"XML cannot hold the control character in {name!r}")
            packet = XmpPacket(old.read_bytes() if old.is_file() else b"")
            marked = packet.texts(ESTIMATED)
            gone, new, estimated = tags.changes(packet.keywords(), marked)
            if gone or new or estimated != marked:
                packet.edit(gone, new, estimated)
                _put(path / sidecar, packet.as_bytes())
        except Malformed as error:
            raise AnnotatorError(f"{old}: {error}.") from None
