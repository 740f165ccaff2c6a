"""Keywords in XMP. Programs list each tree's paths, and beside them the same words flat."""

from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml import DefusedXmlException, minidom

from annotator.formats.files.context import Malformed
from annotator.labels.rules.tag_tree import BRANCH, leaf_of, levels_of
from annotator.labels.tables import folded

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "annotator": "urn:annotator:xmp:1",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
}
FLAT = "dc:subject"
TREES = "lr:hierarchicalSubject"
DIGIKAM_TREES = "digiKam:TagsList"
# Where programs repeat the keywords, with what parts a path's levels there.
FLAT_COPIES = ("lr:weightedFlatSubject",)
TREE_COPIES = {
    DIGIKAM_TREES: "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "mediapro:CatalogSets": "|",
}
ESTIMATED = "annotator:estimated"
DESCRIPTION = "dc:description"
OTHER_LABELS = {"xmp:Rating": "ratings", "xmp:Label": "colour labels", "mwg-rs:Regions": "regions"}
BOOKKEEPING_ROOTS = ("darktable", "_Digikam_Internal_Tags_")
# XML has no such control characters, so they can stand for tabs and line breaks for a moment.
STAND_INS = str.maketrans("\t\n\r", "\1\2\3")
REFERENCES = {1: "&#x9;", 2: "&#xA;", 3: "&#xD;"}
BLANK = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="annotator">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


class XmpPacket:
    """XMP that can be read and changed. What is not about keywords stays as it is."""

    def __init__(self, data: bytes) -> None:
        try:
            self._document: Document = minidom.parseString(data.strip(b"\0 \r\n\t") or BLANK)
        except (ExpatError, DefusedXmlException, LookupError, ValueError):
            raise Malformed("it is not valid XMP") from None

    def texts(self, name: str) -> list[str]:
        """The lines of a property that is a list."""
        return list(filter(None, map(_text, self._lines(name))))

    def keywords(self) -> list[str]:
        """The paths, and the flat keywords that are no part of a path."""
        paths = self._paths()
        words = {folded(level) for path in paths for level in levels_of(path)}
        found = paths + [word for word in self.texts(FLAT) if folded(word) not in words]
        return [name for name in dict.fromkeys(found) if not _is_bookkeeping(name)]

    def other_labels(self) -> list[str]:
        """The kinds of label that it has beside keywords."""
        found = []
        for name, kind in OTHER_LABELS.items():
            values = [own.getAttributeNS(*_qualified(name)) for own in self._descriptions()]
            values += [_text(own) or own.toxml() * bool(own.childNodes) for own in self._all(name)]
            found += [kind] if set(values) - {"", "0"} else []
        return found

    def edit(self, gone: set[str], new: list[str], estimated: list[str]) -> None:
        """Take out the keywords whose folded names are `gone`, and add the `new` ones last."""
        names = [name for name in self.keywords() if folded(name) not in gone] + new
        staying = [path for path in self._paths() if folded(path) not in gone] + names
        needed = {folded(level) for path in staying for level in levels_of(path)}
        spare = ({folded(level) for path in gone for level in levels_of(path)} | gone) - needed
        for own in (FLAT, *filter(self.texts, FLAT_COPIES)):
            flat = [word for word in self.texts(own) if folded(word) not in spare]
            self._set(own, _extended(flat, list(map(leaf_of, new))))
        # darktable reads only the paths, if there are any, so those must be complete.
        if self.texts(TREES) or any(BRANCH in name for name in names):
            paths = [own for own in self.texts(TREES) if folded(_tidied(own)) not in gone]
            known = {folded(_tidied(own)) for own in paths}
            self._set(TREES, paths + [name for name in names if folded(name) not in known])
        for own in filter(self.texts, TREE_COPIES):
            mark = TREE_COPIES[own]
            paths = self.texts(own)
            paths = [
                path for path in paths if folded(_tidied(path.replace(mark, BRANCH))) not in gone
            ]
            added = [name.replace(BRANCH, mark) for name in new if "/" not in name]
            self._set(own, _extended(paths, added))
        self._set(ESTIMATED, estimated)

    def as_bytes(self) -> bytes:
        """Call it last. minidom would leave line breaks bare in attributes, and so lose them."""
        for element in self._document.getElementsByTagName("*"):
            for name, value in element.attributes.items():
                element.setAttribute(name, value.translate(STAND_INS))
        text = "\n".join(node.toxml() for node in self._document.childNodes)
        return text.translate(REFERENCES).encode() + b"\n"

    def _paths(self) -> list[str]:
        """digiKam's slash may be part of a name, so its list counts only without the other."""
        of_digikam = [path.replace("/", BRANCH) for path in self.texts(DIGIKAM_TREES)]
        return list(map(_tidied, self.texts(TREES) or of_digikam))

    def _all(self, name: str) -> list[Element]:
        return list(self._document.getElementsByTagNameNS(*_qualified(name)))

    def _descriptions(self) -> list[Element]:
        return list(self._document.getElementsByTagNameNS(RDF, "Description"))

    def _lines(self, name: str) -> list[Element]:
        return [line for own in self._all(name) for line in own.getElementsByTagNameNS(RDF, "li")]

    def _set(self, name: str, texts: list[str]) -> None:
        if texts == self.texts(name):
            return
        if not self._descriptions():
            raise Malformed("it is not valid XMP")
        document = self._document
        old = self._all(name)
        if texts:
            namespace = _qualified(name)[0]
            holder = document.createElementNS(namespace, name)
            holder.setAttribute(f"xmlns:{name.partition(':')[0]}", namespace)
            home = self._descriptions()[0]
            prefix = f"{home.prefix}:" if home.prefix else ""
            kind = "Seq" if name == DIGIKAM_TREES else "Bag"
            bag = holder.appendChild(document.createElementNS(RDF, prefix + kind))
            for text in texts:
                bag.appendChild(document.createTextNode("\n    "))
                line = bag.appendChild(document.createElementNS(RDF, f"{prefix}li"))
                line.appendChild(document.createTextNode(text))
            bag.appendChild(document.createTextNode("\n   "))
            home.insertBefore(holder, old[0] if old and old[0].parentNode is home else None)
        for element in old:
            if element.parentNode:
                element.parentNode.removeChild(element)


def _qualified(name: str) -> tuple[str, str]:
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix], local


def _text(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()


def _tidied(path: str) -> str:
    return BRANCH.join(levels_of(path))


def _is_bookkeeping(path: str) -> bool:
    return BRANCH in path and levels_of(path)[0] in BOOKKEEPING_ROOTS


def _extended(texts: list[str], more: list[str]) -> list[str]:
    known = set(map(folded, texts))
    return texts + list({folded(own): own for own in more if folded(own) not in known}.values())
