import numpy as np
import pytest
from PIL import Image

from annotator.project import ImportOptions
from annotator.vision.decode import UnreadableImage, read_picture

BOX = (8, 4, 16, 8)
# What a camera stores, for each EXIF orientation, of the upright picture.
STORED = [
    None,
    "FLIP_LEFT_RIGHT",
    "ROTATE_180",
    "FLIP_TOP_BOTTOM",
    "TRANSPOSE",
    "ROTATE_90",
    "TRANSVERSE",
    "ROTATE_270",
]


def scene():
    """A white object in `BOX`, on black."""
    picture = Image.new("L", (64, 32))
    picture.paste(255, (8, 4, 24, 12))
    return picture


def on_object(picture, box=BOX):
    return np.asarray(picture.crop(box)).mean() > 230 and np.asarray(picture.pixels).mean() < 50


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_land_on_the_object_in_every_orientation(tmp_path, kind, orientation):
    exif = Image.Exif()
    turn = STORED[orientation - 1]
    exif[0x0112] = orientation
    stored = scene().transpose(Image.Transpose[turn]) if turn else scene()
    stored.save(tmp_path / "a", kind, exif=exif, quality=95) if kind != "TIFF" else stored.save(
        tmp_path / "a", kind, exif=exif
    )
    picture = read_picture(tmp_path / "a")
    assert (picture.width, picture.height) == (64, 32) and on_object(picture)


def test_a_stated_size_tells_an_ignored_rotation_and_a_shrunk_file(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    scene().save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert on_object(read_picture(tmp_path / "turned.jpg", stated=(64, 32)))
    scene().save(tmp_path / "small.png")
    assert on_object(read_picture(tmp_path / "small.png", stated=(640, 320)), (80, 40, 160, 80))


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("1", "BMP"),
        ("P", "PNG"),
        ("LA", "PNG"),
        ("RGBA", "WEBP"),
        ("CMYK", "JPEG"),
        ("<u2", "PNG"),
        ("<u2", "TIFF"),
        (">u2", "TIFF"),
    ],
)
def test_every_kind_of_pixel_under_a_wrong_ending(project, tmp_path, mode, kind):
    deep = (np.asarray(scene(), np.uint16) * 200 + 300).astype(mode) if "u2" in mode else None
    folder = tmp_path / "фото é"
    folder.mkdir()
    for name in ("a.JPG", "a.png", ".hidden.png", "._a.png"):
        (scene().convert(mode) if deep is None else Image.fromarray(deep)).save(folder / name, kind)
    project.commit(project.read_source(folder, ImportOptions())[0])
    assert list(project.labels.images.name) == ["a.JPG", "a.png"]
    assert on_object(read_picture(project.image_path(0)))


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.png").write_bytes(b"P5 20000 20000 255 ")
    with pytest.raises(UnreadableImage, match="250 megapixels"):
        read_picture(tmp_path / "a.png")
