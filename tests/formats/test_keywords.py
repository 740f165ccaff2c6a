"""Captions and XMP, in and out."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats.keywords.captions import edited_caption, prose_in, tags_in
from annotator.formats.keywords.xmp import FLAT, NAMESPACES, RDF, TREES, XmpPacket
from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.labels.records import NO, OPEN, How
from annotator.project import ExportOptions
from tests.formats.layouts import bring, yeses
from tests.helpers import answers

CAPTIONS = {
    "a.txt": "zqx, smile,hat\r\n",
    "b.txt": "hat, ;d, zqx",
    "c.txt": "A heron stands in the reeds at dusk.",
    "d.txt": "the tale of two mills, mill, river",
}
HISTORY = '<darktable:history xmlns:darktable="urn:d" steps="7"/>'


def sidecar(flat, paths, more=""):
    lists = "".join(
        f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{own}</rdf:li>' for own in lines)}</rdf:Bag></{name}>"
        for name, lines in ((FLAT, flat), (TREES, paths))
    )
    spaces = " ".join(f'xmlns:{key}="{address}"' for key, address in NAMESPACES.items())
    about = f"<rdf:Description {spaces}>{lists}{more}</rdf:Description>"
    return f'<rdf:RDF xmlns:rdf="{RDF}">{about}</rdf:RDF>'


def write(project, folder, format):
    project.export(folder, ExportOptions(format=format, values="answers", overwrite=True))


def say(project, image, tag, value):
    column = np.array([project.labels.tags.find(tag)])
    project.edit(operations.answer, TAGS, np.array([image]), column, value, How.TICKED)


@pytest.mark.parametrize("folder", ["data", "elsewhere"])
def test_captions_keep_what_was_not_edited(project, tmp_path, folder):
    def written():
        write(project, tmp_path / folder, "captions")
        return {name: (tmp_path / folder / name).read_bytes().decode() for name in CAPTIONS}

    bring(project, CAPTIONS | dict.fromkeys(f"{name[0]}.png" for name in CAPTIONS))
    assert yeses(project, TAGS) >= {("d.png", "the tale of two mills"), ("d.png", "river")}
    assert written() == CAPTIONS
    say(project, 0, "smile", OPEN)
    project.edit(operations.tag, np.array([1, 2]), ["bird"])
    assert written() == CAPTIONS | {
        "a.txt": "zqx, hat\r\n",
        "b.txt": "hat, ;d, zqx, bird",
        "c.txt": CAPTIONS["c.txt"] + "\nbird",
    }
    project.edit(operations.rename_term, TAGS, project.labels.tags.find("bird"), "heron")
    assert written()["b.txt"] == "hat, ;d, zqx, heron"


WORDS = st.sampled_from(["a", "the", "mill", "of", "dusk.", ";d", "x;y", "red"])
NAMES = st.lists(st.lists(WORDS, min_size=1, max_size=7).map(" ".join), max_size=3, unique=True)


@given(st.sampled_from(["", *CAPTIONS.values()]), NAMES)
def test_a_caption_gives_back_the_tags_that_were_added(caption, names):
    edited = edited_caption(caption, set(), names)
    assert (tags_in(edited), prose_in(edited)) == (tags_in(caption) + names, prose_in(caption))


def test_trees_stay_trees(project, tmp_path):
    paths = ["individual|1", "count|2"]
    bring(project, {"a.jpg": None, "a.xmp": sidecar("12", paths)})
    assert yeses(project, TAGS) == {("a.jpg", path) for path in paths}
    assert project.labels.tags.find("count") is not None
    write(project, tmp_path / "out", "xmp")
    packet = XmpPacket((tmp_path / "out/a.xmp").read_bytes())
    assert (packet.texts(FLAT), packet.texts(TREES)) == (["1", "2"], paths)


def test_another_programs_sidecar_is_edited_and_keeps_its_work(project, tmp_path):
    own = ["darktable|changed", "darktable|format|jpg"]
    files = {
        "a.jpg": None,
        "a.jpg.xmp": sidecar(["changed", "jpg", "heron"], [*own, "heron"], HISTORY),
    }
    bring(project, files)
    assert answers(project, TAGS) == {("a.jpg", "heron"): 1}
    path = tmp_path / "data/a.jpg.xmp"
    write(project, path.parent, "xmp")
    assert path.read_text() == files[path.name]

    path.write_text(sidecar(["changed", "jpg", "heron", "fog"], [*own, "heron", "fog"], HISTORY))
    say(project, 0, "heron", NO)
    project.edit(operations.tag, np.array([0]), ["bird|egret"])
    write(project, path.parent, "xmp")
    packet = XmpPacket(path.read_bytes())
    assert packet.texts(FLAT) == ["changed", "jpg", "fog", "egret"]
    assert packet.texts(TREES) == [*own, "fog", "bird|egret"] and HISTORY in path.read_text()
    assert not path.with_name("a.xmp").exists()


def test_an_empty_or_damaged_sidecar_refuses_nothing(project):
    files = {"a.xmp": "", "b.xmp": "<x:xmp", "c.xmp": sidecar([], [], "<xmp:Rating>4</xmp:Rating>")}
    warnings = bring(project, files | dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"]))
    assert len(project.labels.images) == 3
    assert "damaged XMP (1): b.jpg" in warnings and "XMP ratings (1): c.jpg" in warnings


def test_names_match_in_either_unicode_form(project, tmp_path):
    picture = unicodedata.normalize("NFD", "café.png")
    bring(project, {picture: None, "café.txt": "cup, saucer"})
    assert yeses(project, TAGS) == {(picture, "cup"), (picture, "saucer")}
    say(project, 0, "cup", NO)
    write(project, tmp_path / "data", "captions")
    assert [path.read_text() for path in (tmp_path / "data").glob("*.txt")] == ["saucer"]


@pytest.mark.parametrize("caption", ["sea\ndog\nsky\n", "sea,dog,sky"])
def test_an_edited_caption_keeps_its_layout(caption):
    wanted = caption.replace("sky", "elk").replace("dog", "sky")
    assert edited_caption(caption, {"dog"}, ["elk"]) == wanted


def test_every_copy_of_the_keywords_follows_and_attributes_keep_their_line_breaks():
    copy = "MicrosoftPhoto:LastKeywordXMP"
    more = f'<{copy}><rdf:Bag><rdf:li>bird/heron</rdf:li></rdf:Bag></{copy}><dc:x y="c&#xA;d"/>'
    packet = XmpPacket(sidecar(["heron"], ["bird|heron"], more).encode())
    packet.edit({"bird|heron"}, ["bird|egret"], [])
    assert packet.texts(copy) == ["bird/egret"] and b'y="c&#xA;d"' in packet.as_bytes()
