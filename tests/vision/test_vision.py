import numpy as np
import pytest
from PIL import Image, ImageDraw

from annotator.learn.projections import GaussianNormalisation
from annotator.vision.decode import UnreadableImage, read_picture
from annotator.vision.encoders.classic import FAMILIES, describe
from annotator.vision.ncuts import best_cut, find_regions


def disc():
    picture = Image.new("RGB", (256, 192), "#48c")
    ImageDraw.Draw(picture).ellipse((60, 40, 170, 150), "#e92")
    return picture


def test_regions_follow_an_objects_edge():
    regions = find_regions(disc())
    inside = np.asarray(disc())[..., 0] > 150
    assert 2 <= regions.max() + 1 <= 10
    mostly_inside = [r for r in range(regions.max() + 1) if inside[regions == r].mean() > 0.5]
    assert (np.isin(regions, mostly_inside) == inside).mean() > 0.98
    assert (np.diff(np.bincount(regions[regions >= 0])) <= 0).all()


def test_the_cut_has_the_ncut_value_of_its_definition():
    weights = np.random.default_rng(0).random((12, 12)) * 0.05
    weights[:5, :5] += 1
    weights[5:, 5:] += 1
    weights = np.triu(weights, 1) + np.triu(weights, 1).T
    cost, side = best_cut(weights, np.full(12, 1 / 12))
    assert set(np.flatnonzero(side == side[0])) == set(range(5))
    cut = weights[side][:, ~side].sum()
    assert cost == pytest.approx(cut / weights[side].sum() + cut / weights[~side].sum())


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (9, 9), (300, 200)])
def test_plain_and_tiny_pictures_get_809_finite_features(size):
    picture = Image.new("RGB", size, "grey")
    regions = find_regions(picture)
    features = describe(picture, regions)
    assert features.shape == (regions.max() + 2, 809) and sum(FAMILIES.values()) == 809
    assert np.isfinite(features).all()


def test_texture_features_tell_stripe_directions_apart():
    stripes = np.tile((np.arange(128) // 4 % 2 * 255).astype(np.uint8), (128, 1))
    upright, lying = (
        describe(Image.fromarray(s).convert("RGB"), None)[0] for s in (stripes, stripes.T)
    )
    gabor = slice(140, 180)
    edges = slice(260, 296)
    assert (upright[gabor].argmax() % 8, lying[gabor].argmax() % 8) == (0, 4)
    assert (upright[edges].argmax() % 18, lying[edges].argmax() % 18) == (0, 9)


def test_gaussian_normalisation_maps_three_sigma_to_the_unit_interval():
    vectors = np.random.default_rng(0).normal([5, 0], [100, 0], (20_000, 2))
    normalised = GaussianNormalisation.fit(vectors).apply(vectors)
    np.testing.assert_allclose(normalised.mean(axis=0), 0.5, atol=0.01)
    np.testing.assert_allclose(normalised.std(axis=0), [1 / 6, 0], atol=0.005)


def test_boxes_refer_to_the_upright_full_size_picture(tmp_path):
    upright = Image.new("RGB", (800, 1600), "white")
    upright.paste("red", (0, 0, 400, 400))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif)
    picture = read_picture(tmp_path / "a.jpg", side=200)
    assert (picture.width, picture.height) == (800, 1600) and picture.pixels.width < 800
    assert np.asarray(picture.crop((50, 50, 300, 300)))[..., 1].max() < 40


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "not found"), (b"text", "not an image"), (..., "damaged")]
)
def test_an_unreadable_image_gives_its_cause(tmp_path, content, cause):
    path = tmp_path / "a.jpg"
    if content is ...:
        disc().save(path)
        content = path.read_bytes()[:150]
    if content:
        path.write_bytes(content)
    with pytest.raises(UnreadableImage, match=cause):
        read_picture(path)
