import numpy as np
import pytest
from PIL import Image

from annotator.vision.tuning.framing import Framing
from annotator.vision.tuning.network import FieldNetwork
from annotator.vision.tuning.trials import choose_framing
from tests.helpers import tiny_model


def chosen_framing(folder, images, values):
    tiny_model(folder)
    network = FieldNetwork(str(folder), [2], Framing())
    list(choose_framing(network, images, values))
    return network.framing


@pytest.mark.parametrize("at_the_edge", [True, False])
def test_the_view_follows_where_the_answer_lies(tmp_path, at_the_edge):
    random = np.random.default_rng(0)
    values = random.integers(2, size=(80, 1))
    images = []
    for (value,) in values:
        pixels = np.empty((100, 100, 3), np.uint8)
        pixels[:] = (255 * value, 0, 0) if at_the_edge else random.integers(256, size=3)
        pixels[18:82, 18:82] = random.integers(256, size=3) if at_the_edge else (255 * value, 0, 0)
        images.append(Image.fromarray(pixels))
    framing = chosen_framing(tmp_path, images, values)
    assert (framing.zoom == 1) == at_the_edge
    assert framing.turns


def test_pictures_with_a_way_up_are_not_turned(tmp_path):
    random = np.random.default_rng(0)
    stripes = [np.repeat(random.integers(256, size=(60, 1, 3)), 60, axis=1) for _ in range(60)]
    for pixels in stripes:
        pixels[::6] = 255
    images = [Image.fromarray(pixels.astype(np.uint8)) for pixels in stripes]
    values = random.integers(2, size=(60, 1))
    assert not chosen_framing(tmp_path, images, values).turns
