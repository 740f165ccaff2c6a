"""Reads the tags of a folder's pictures."""

import re
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring
from PIL import Image, IptcImagePlugin

from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.formats.files.context import ReadContext, decoded
from annotator.formats.files.image_finder import without_ending
from annotator.formats.files.listing import Listing
from annotator.formats.keywords.writers import DUBLIN_CORE, OUR_NAMESPACE, RDF
from annotator.formats.shared.estimate_list import EstimateLists
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES
from annotator.labels.tables import folded

IPTC_KEYWORDS = (2, 25)
IPTC_CHARACTER_SET = (1, 90)
IPTC_UTF_8 = b"\x1b%G"
# Opening every picture of a large folder takes long, so a few say whether that is worth it.
PICTURES_SAMPLED = 100
LONGEST_TAG_WORDS = 5
LARGEST_CAPTION = 10_000
SENTENCE = re.compile(r"^(an?|the|this) \w+ \w| \w+ \w+ \w+\.$", re.IGNORECASE)
SUBJECTS = f".//{{{DUBLIN_CORE}}}subject//{{{RDF}}}li"
ESTIMATED_TAGS = f".//{{{OUR_NAMESPACE}}}estimated//{{{RDF}}}li"
DESCRIPTION = f".//{{{DUBLIN_CORE}}}description//{{{RDF}}}li"


def read_keywords(folder: Path, listing: Listing, context: ReadContext, source: Source) -> None:
    """Give a source its tags. It has an entry for each of the listing's images."""
    others = {name.casefold(): name for name in listing.others}
    sample = listing.images[:: len(listing.images) // PICTURES_SAMPLED + 1]
    has_embedded = any(_embedded(folder / name, context) for name in sample)
    tagged: dict[str, tuple[str, list[int]]] = {}
    sentences = 0
    estimate_lists = EstimateLists()
    for place, image in enumerate(listing.images):
        checkpoint()
        names = _embedded(folder / image, context) if has_embedded else []
        estimated = []
        spellings = (
            own + suffix for own in (without_ending(image), image) for suffix in (".txt", ".xmp")
        )
        for path in [folder / others[key] for key in map(str.casefold, spellings) if key in others]:
            if path.suffix.lower() == ".xmp":
                names += _texts(root := context.xml(path), SUBJECTS)
                estimated += _texts(root, ESTIMATED_TAGS)
                source.entries[place].note = root.findtext(DESCRIPTION, "").strip()
            elif path.stat().st_size > LARGEST_CAPTION:
                continue
            else:
                caption = context.text(path).strip()
                parts = caption.replace("\n", ",").replace(";", ",").split(",")
                is_long = max(len(part.split()) for part in parts) > LONGEST_TAG_WORDS
                estimated += (listed := estimate_lists.of(path))
                if not listed and (is_long or SENTENCE.search(caption)):
                    source.entries[place].note = " ".join(caption.split())
                    sentences += 1
                else:
                    names += parts
            source.files.append(path)
        source.tag_lists += [place] if estimated else []
        guessed = set() if context.accept_estimates else set(map(folded, estimated))
        for name in filter(None, map(str.strip, names)):
            if folded(name) in guessed:
                source.marks.add(TAGS, name, place, YES)
                continue
            tagged.setdefault(folded(name), (name.replace(";", ","), []))[1].append(place)
    for name, places in tagged.values():
        source.columns[TAGS].append(SourceColumn.of(name, dict.fromkeys(places, YES)))
    if sentences:
        source.warnings.append(f"{counted(sentences, 'caption')} kept as notes, being sentences.")


def _texts(root: Element, path: str) -> list[str]:
    return [line.text or "" for line in root.iterfind(path)]


def _embedded(path: Path, context: ReadContext) -> list[str]:
    """XMP's keywords, or else IPTC's. A picture that cannot be read is reported by analysis."""
    with suppress(OSError, ValueError, SyntaxError, ParseError, Image.DecompressionBombError):
        with Image.open(path) as picture:
            packet = picture.info.get("xmp")
            if names := packet and _texts(fromstring(packet.strip(b"\0 \n")), SUBJECTS):
                return names
            records = IptcImagePlugin.getiptcinfo(picture) or {}
        given = records.get(IPTC_KEYWORDS, [])
        is_unicode = records.get(IPTC_CHARACTER_SET) == IPTC_UTF_8 or not context.encoding
        encoding = "utf-8" if is_unicode else str(context.encoding)
        return [
            decoded(path, own, encoding) for own in ([given] if isinstance(given, bytes) else given)
        ]
    return []
