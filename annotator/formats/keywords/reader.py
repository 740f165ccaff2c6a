"""Reads the tags of a folder's pictures."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, IptcImagePlugin

from annotator.common.tasks import checkpoint
from annotator.common.wording import counted, first_few
from annotator.formats.files.context import Malformed, ReadContext, decoded
from annotator.formats.files.image_finder import without_ending
from annotator.formats.files.listing import Listing
from annotator.formats.keywords.captions import prose_in, tags_in
from annotator.formats.keywords.xmp import DESCRIPTION, ESTIMATED, XmpPacket
from annotator.formats.shared.estimate_list import EstimateLists
from annotator.formats.shared.source import ImageNote, Source, SourceColumn
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES
from annotator.labels.rules.tag_tree import parents_of, with_parents
from annotator.labels.tables import folded

IPTC_KEYWORDS = (2, 25)
IPTC_CHARACTER_SET = (1, 90)
IPTC_UTF_8 = b"\x1b%G"
# Opening every picture of a large folder takes long, so a few say whether that is worth it.
PICTURES_SAMPLED = 100
LARGEST_CAPTION = 10_000
LARGEST_XMP = 20_000_000
# A semicolon parts tags in tables. This one looks alike, and `folded` takes it for the same.
SEMICOLON_IN_TAGS = "\N{FULLWIDTH SEMICOLON}"
KEYWORDS = "keywords"
CAPTION = "caption"
"""The keys under which an image's record has what was read, so that an export can keep to it."""


@dataclass
class _Found:
    """What one picture and the files beside it say."""

    names: list[str] = field(default_factory=list)
    estimated: list[str] = field(default_factory=list)
    caption: str = ""
    note: str = ""
    unread: list[str] = field(default_factory=list)
    """The kinds of thing that are not imported."""

    def add_xmp(self, data: bytes) -> None:
        try:
            packet = XmpPacket(data)
        except Malformed:
            self.unread.append("damaged XMP")
            return
        self.names += packet.keywords()
        self.estimated += packet.texts(ESTIMATED)
        self.note = next(iter(packet.texts(DESCRIPTION)), self.note)
        self.unread += [f"XMP {kind}" for kind in packet.other_labels()]


def sidecar_names(picture: str, suffix: str) -> list[str]:
    """The usual name first. darktable and digiKam keep the picture's ending."""
    return [without_ending(picture) + suffix, picture + suffix]


def read_keywords(folder: Path, listing: Listing, context: ReadContext, source: Source) -> None:
    """Give a source its tags. It has an entry for each of the listing's images."""
    others = {folded(name): folder / name for name in listing.others}
    sample = listing.images[:: len(listing.images) // PICTURES_SAMPLED + 1]
    has_embedded = any(_embedded(folder / name, context).names for name in sample)
    estimate_lists = EstimateLists()
    tagged: dict[str, tuple[str, set[int]]] = {}
    unread = defaultdict(list)
    sentences = 0
    for place, image in enumerate(listing.images):
        checkpoint()
        found = _embedded(folder / image, context) if has_embedded else _Found()
        for suffix, largest in ((".xmp", LARGEST_XMP), (".txt", LARGEST_CAPTION)):
            paths = (others.get(folded(name)) for name in sidecar_names(image, suffix))
            for path in (own for own in paths if own and own.stat().st_size <= largest):
                source.files.append(path)
                if suffix == ".xmp":
                    found.add_xmp(path.read_bytes())
                    continue
                found.caption = context.text(path)
                found.names += tags_in(found.caption)
                found.estimated += estimate_lists.of(path)
                found.note = prose_in(found.caption) or found.note
        sentences += bool(prose_in(found.caption))
        for kind in set(found.unread):
            unread[kind].append(image)
        for name in _note_entry(source, place, found, context):
            spelt = name.replace(";", SEMICOLON_IN_TAGS)
            tagged.setdefault(folded(name), (spelt, set()))[1].add(place)
    for key, (_, places) in tagged.items():
        # Or "absent means no" would deny the parent on its children's pictures.
        for parent in (own for own in parents_of(key) if own in tagged):
            tagged[parent][1].update(places)
    for name, places in tagged.values():
        source.columns[TAGS].append(SourceColumn.of(name, dict.fromkeys(sorted(places), YES)))
    if sentences:
        source.warnings.append(f"{counted(sentences, 'caption')} kept as notes, being sentences.")
    for kind, images in sorted(unread.items()):
        source.warnings.append(f"Not imported: {kind} ({len(images):,}): {first_few(images)}.")


def _note_entry(source: Source, place: int, found: _Found, context: ReadContext) -> list[str]:
    """Give an entry its note, record and marks of estimates. Returns the tags that are answers."""
    entry = source.entries[place]
    entry.note = found.note
    names = list(filter(None, map(str.strip, found.names)))
    if (names or found.caption) and not context.are_hints:
        record = {KEYWORDS: names, CAPTION: found.caption}
        source.images[entry.image] = ImageNote(native=record)
    if found.estimated:
        source.tag_lists.append(place)
        # The export had the parents too, which must not seem to have been taken out.
        names = with_parents(names)
    guessed = set() if context.accept_estimates else set(map(folded, found.estimated))
    for name in (name for name in names if folded(name) in guessed):
        source.marks.add(TAGS, name.replace(";", SEMICOLON_IN_TAGS), place, YES)
    return [name for name in names if folded(name) not in guessed]


def _embedded(path: Path, context: ReadContext) -> _Found:
    """XMP's keywords, or else IPTC's. A picture that cannot be read is reported by analysis."""
    found = _Found()
    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        with Image.open(path) as picture:
            if packet := picture.info.get("xmp"):
                found.add_xmp(packet)
            records = {} if found.names else IptcImagePlugin.getiptcinfo(picture) or {}
        given = records.get(IPTC_KEYWORDS, [])
        is_unicode = records.get(IPTC_CHARACTER_SET) == IPTC_UTF_8 or not context.encoding
        encoding = "utf-8" if is_unicode else str(context.encoding)
        listed = [given] if isinstance(given, bytes) else given
        found.names += [decoded(path, own, encoding) for own in listed]
    return found
