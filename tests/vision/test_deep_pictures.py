"""Scientists' and designers' pictures, as the window and the encoder get them."""

import io
import sqlite3
import struct
from contextlib import closing
from dataclasses import replace

import imagecodecs
import numpy as np
import pandas
import pytest
import tifffile
from PIL import Image

import annotator
from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations, shape_operations
from annotator.labels.settings import CLASSIC
from annotator.project import ExportOptions, ImportOptions, OpenProject
from annotator.store.cache.analysis_cache import FILE_NAME
from annotator.vision.decode import UnreadableImage, read_picture, upright_size
from tests.helpers import load

RAMP = np.tile(np.linspace(0, 1, 64), (48, 1))
COLOURS = np.dstack([RAMP, RAMP[:, ::-1], np.full_like(RAMP, 0.5)])


def spoilt(values, value):
    values = values.copy()
    values[0, 30] = value
    return values


def add(project, folder):
    project.settings = replace(project.settings, encoder=CLASSIC)
    project.save_settings()
    edit, warnings = project.read_source(folder, ImportOptions())
    project.commit(edit)
    return " ".join(warnings)


def shown(project, image=0):
    return np.asarray(project.picture_file(image).read().pixels).astype(int)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    return tmp_path / "pictures"


RAMPS = {
    "not a number": spoilt(RAMP.astype("f4"), np.nan),
    "infinite": spoilt(RAMP.astype("f4"), np.inf),
    "no data": np.vstack([np.full((9, 64), -3e38), RAMP]).astype("f4"),
    "negative": (20 * RAMP - 25).astype("f8"),
    "signed": (3000 * RAMP - 1000).astype("i2"),
    "hot pixel": spoilt((200 + 800 * RAMP).astype("u2"), 65535),
    "thermal": (29000 + 1500 * RAMP).astype("u2"),
}


@pytest.mark.parametrize("name", RAMPS)
def test_a_deep_ramp_runs_from_black_to_white(project, folder, name):
    tifffile.imwrite(folder / "a.tif", RAMPS[name], compression="lzw")
    add(project, folder)
    assert shown(project)[-1, :, 0] == pytest.approx(255 * RAMP[0], abs=2)


DEEP_COLOURS = {
    "12 bits.png": lambda path: path.write_bytes(
        imagecodecs.png_encode((4095 * COLOURS).astype("u2"))
    ),
    "planes.tif": lambda path: tifffile.imwrite(
        path,
        np.moveaxis(65535 * COLOURS, 2, 0).astype("u2"),
        photometric="rgb",
        planarconfig="separate",
    ),
    "lerc.tif": lambda path: tifffile.imwrite(
        path, (255 * COLOURS).astype("u1"), compression="lerc"
    ),
    "float.tif": lambda path: tifffile.imwrite(path, COLOURS.astype("f4"), photometric="rgb"),
    "five bands.tif": lambda path: tifffile.imwrite(
        path,
        (255 * np.dstack([COLOURS, RAMP, RAMP])).astype("u2"),
        photometric="minisblack",
        planarconfig="contig",
    ),
    "infrared.tif": lambda path: tifffile.imwrite(
        path, (255 * np.dstack([COLOURS, RAMP])).astype("u1"), photometric="rgb"
    ),
}


@pytest.mark.parametrize("name", DEEP_COLOURS)
def test_deep_colours_are_true(project, folder, name):
    DEEP_COLOURS[name](folder / name)
    add(project, folder)
    assert np.abs(shown(project) - 255 * COLOURS).max() < 2


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_deep_tiff_is_turned_like_any_other(tmp_path, orientation):
    for name, values in (("a.tif", (255 * RAMP).astype("u1")), ("b.tif", RAMP.astype("f4"))):
        tifffile.imwrite(tmp_path / name, values, extratags=[(274, "H", 1, orientation, False)])
    plain, deep = (read_picture(tmp_path / name).pixels for name in ("a.tif", "b.tif"))
    assert deep.size == plain.size == upright_size(tmp_path / "b.tif")
    assert np.abs(np.asarray(deep, int) - plain).max() < 2


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_shape_on_clear_is_visible(tmp_path, name, colour):
    picture = Image.new("RGB", (20, 20), colour)
    picture.putalpha(Image.fromarray(np.pad(np.full((8, 8), 255, "u1"), 6)))
    picture.save(tmp_path / name)
    pixels = read_picture(tmp_path / name).pixels
    assert pixels.getpixel((10, 10)) == picture.getpixel((10, 10))[:3]
    assert abs(pixels.getpixel((10, 10))[0] - pixels.getpixel((0, 0))[0]) > 150


def linear_profile():
    """An ICC profile with sRGB's primaries, and no gamma."""
    points = {
        b"wtpt": (0.9642, 1, 0.8249),
        b"rXYZ": (0.4361, 0.2225, 0.0139),
        b"gXYZ": (0.3851, 0.7169, 0.0971),
        b"bXYZ": (0.1431, 0.0606, 0.7141),
    }
    tags = {
        name: b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * own) for own in point))
        for name, point in points.items()
    }
    tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], b"curv".ljust(20, b"\0"))
    start = 132 + 12 * len(tags)
    table = b"".join(name + struct.pack(">2I", start + 20 * at, 20) for at, name in enumerate(tags))
    header = struct.pack(">I4xI12s12x4s", start + 20 * len(tags), 2 << 24, b"mntrRGB XYZ ", b"acsp")
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + b"".join(tags.values())


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_a_colour_profile_is_followed_and_a_damaged_one_is_not(tmp_path, name):
    for profile, wanted in ((linear_profile(), (200, 40, 124)), (b"no profile", (147, 5, 51))):
        Image.new("RGB", (16, 16), (147, 5, 51)).save(tmp_path / name, icc_profile=profile)
        assert read_picture(tmp_path / name).pixels.getpixel((8, 8)) == pytest.approx(wanted, abs=5)


def test_a_jpeg_that_lacks_its_end_is_shown(tmp_path):
    Image.fromarray((255 * COLOURS).astype("u1")).save(whole := io.BytesIO(), "JPEG")
    (tmp_path / "a.jpg").write_bytes(whole.getvalue()[:-2])
    assert np.abs(read_picture(tmp_path / "a.jpg").pixels - 255 * COLOURS).mean() < 3
    (tmp_path / "a.jpg").write_bytes(whole.getvalue()[:30])
    with pytest.raises(UnreadableImage, match="not an image, or damaged"):
        read_picture(tmp_path / "a.jpg")


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_each_page_is_an_image_of_its_own(project, folder, tmp_path, dtype):
    with tifffile.TiffWriter(folder / "stack.tif") as stack:
        for page in range(3):
            stack.write(np.full((48, 64), 125 * page, dtype))
            stack.write(np.zeros((6, 8), dtype), subfiletype=1)
    for _ in range(2):
        assert not add(project, folder)
    names = ["stack.tif", "stack.tif#page2", "stack.tif#page3"]
    assert project.labels.images.name.tolist() == names
    assert [shown(project, page).mean() for page in range(3)] == [0, 125, 250]
    project.analyse_all(lambda *_: None)
    assert len(project.cache.parts(CLASSIC)) == 3

    project.edit(shape_operations.draw_item, 1, (1, 1, 9, 9))
    project.export(folder / "c.json", ExportOptions(values="answers"))
    project.export(tmp_path / "out", ExportOptions(values="answers", format="labelme"))
    assert np.asarray(Image.open(tmp_path / "out/stack-page2.tif")).mean() == 125
    with OpenProject(tmp_path / "back.annot", create=True) as back:
        add(back, folder / "c.json")
        assert shown(back, back.labels.items.image[0]).mean() == 125
    with OpenProject(tmp_path / "table.annot", create=True) as table:
        assert "Only the first page" in load(table, "image\npictures/stack.tif")[0]


def test_brightness_is_learnt_and_a_model_keeps_the_range(project, folder, tmp_path):
    random = np.random.default_rng(0)
    for number in range(41):
        values = (1000 + 800 * (number % 2)) * (0.5 + random.random((24, 24)))
        tifffile.imwrite(folder / f"{number:02}.tif", values.astype("u2"))
    (tmp_path / "next").mkdir()
    (folder / "40.tif").rename(dim := tmp_path / "next/dim.tif")
    add(project, folder)
    assert shown(project, 1).mean() > 2 * shown(project, 0).mean()
    load(project, "image,bright\n" + "\n".join(f"{n:02}.tif,{n % 2}" for n in range(40)))
    project.train(tmp_path / "m.model", lambda *_: None, False)
    model = annotator.Model(tmp_path / "m.model")
    results = pandas.concat(
        [model.predict([own]) for own in (dim, Image.open(dim), folder / "01.tif")]
    )
    assert results["bright"].tolist() == [0, 0, 1]
    with OpenProject(tmp_path / "next.annot", create=True) as started:
        add(started, dim.parent)
        started.commit_import(started.read_source(tmp_path / "m.model", ImportOptions())[0])
        assert started.settings.levels == project.settings.levels


def test_only_features_of_other_pixels_are_renewed(project, folder, cli):
    DEEP_COLOURS["infrared.tif"](folder / "a.tif")
    Image.new("RGB", (20, 20), "red").save(folder / "b.png")
    add(project, folder)
    project.edit(operations.add_terms, "attributes", ["lush"])

    def vectors():
        project.reload()
        return project.feature_set().items().vectors.copy()

    cli("analyse", project.path)
    first = vectors()
    # As a cache of the last release has it: keyed by the file's content alone.
    with closing(sqlite3.connect(project.cache.folder / FILE_NAME)) as cache, cache:
        cache.execute("DROP TABLE kinds")
        cache.execute("UPDATE vectors SET data = zeroblob(length(data))")
        for table in ("files", "vectors"):
            cache.execute(f"UPDATE {table} SET digest = substr(digest, 1, 32)")
    cli("analyse", project.path)
    assert (vectors()[0] == first[0]).all() and not vectors()[1].any()

    assert "from 0 to 510" in cli("analyse", project.path, "--bands", "4,1,2", "--range", "0,510")
    assert (vectors()[0] != first[0]).any() and not vectors()[1].any()
    assert shown(project)[0, -1].tolist() == pytest.approx([127, 127, 0], abs=1)
    with pytest.raises(AnnotatorError, match="one band or three"):
        project.settings.levels.changed(None, [1, 2])
    assert "no band 9" in cli("analyse", project.path, "--bands", "9", fails=True)


def test_unlike_pictures_can_each_have_their_own_range(project, folder, cli):
    for name in ("hot pixel", "thermal"):
        tifffile.imwrite(folder / f"{name}.tif", RAMPS[name])
    add(project, folder)
    assert np.ptp(shown(project, 1)) < 20
    cli("analyse", project.path, "--range", "each")
    project.reload()
    assert np.ptp(shown(project, 1)) == 255


def test_slices_that_have_no_pages_are_named(project, folder):
    tifffile.imwrite(folder / "a.tif", np.zeros((5, 8, 8), "u2"), imagej=True, truncate=True)
    assert "Only the first frame is shown of a.tif" in add(project, folder)
