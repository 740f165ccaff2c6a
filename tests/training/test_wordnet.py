import numpy as np
import pytest

from annotator.learn.attributes.auxiliary import SemanticPooling, SemanticPropagation
from annotator.training.wordnet import senses as wordnet

TABBY = 281
SPORTS_CAR = 817


@pytest.mark.parametrize(
    ("name", "sense"),
    [
        ("tvmonitor", "television_monitor.n.01"),
        ("potted plant", "pot_plant.n.01"),
        ("pottedplant", "pot_plant.n.01"),
        ("Dogs", "dog.n.01"),
        ("mice", "mouse.n.01"),
        ("TrafficLight", "traffic_light.n.01"),
        ("dining_table", "dining_table.n.01"),
        ("big red car", "car.n.01"),
        ("xqzw", None),
        ("???", None),
    ],
)
def test_names_map_to_senses(name, sense):
    assert wordnet.chosen_sense(name, "") == sense


def test_a_chosen_sense_holds_until_the_name_no_longer_has_it():
    assert wordnet.chosen_sense("mouse", "mouse.n.04") == "mouse.n.04"
    assert wordnet.chosen_sense("cat", "mouse.n.04") == "cat.n.01"


def test_propagation_follows_equation_10():
    similarity = np.stack(
        [wordnet.imagenet_similarity(s) for s in ("cat.n.01", "car.n.01")], axis=1
    )
    posteriors = np.zeros((1, 1000))
    posteriors[0, [TABBY, SPORTS_CAR]] = 0.75, 0.25
    weights = np.exp(2 * similarity**2)
    expected = posteriors @ (weights / weights.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(
        SemanticPropagation.fit(similarity, rho=2).labels(posteriors), expected, rtol=1e-5
    )
    np.testing.assert_allclose(
        SemanticPropagation.fit(similarity).labels(posteriors), [[0.75, 0.25]], atol=0.01
    )


def test_pooling_keeps_the_heaviest_classes_and_renormalises():
    posteriors = np.array([[0.1, 0.6, 0.3], [0.2, 0.4, 0.4], [0, 0, 0]])
    np.testing.assert_allclose(
        SemanticPooling.fit(posteriors, 2).labels(posteriors), [[2 / 3, 1 / 3], [0.5, 0.5], [0, 0]]
    )
