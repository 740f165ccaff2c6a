"""Fields learn what to look at, and where. Drawn outfits, and a tiny encoder of random weights."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageDraw

from annotator.common.aspects import ASPECTS, Aspect, Details, Focus, Place
from annotator.formats.shared.shapes import outline
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import OPEN
from annotator.labels.settings import CLASSIC, Settings
from annotator.labels.tables import NONE
from annotator.learn import methods
from annotator.learn.memo import Memo
from annotator.model.fitting import traced_model
from annotator.project import ImportOptions
from annotator.store.cache.analysis_cache import FILE_NAME
from annotator.training.inputs.measures import ImageMeasures
from annotator.training.learner import train
from tests.helpers import field_cells, tiny_model

COUNT = 120
TAUGHT = np.arange(50)
UNTAUGHT = np.arange(50, COUNT)
COLOURS = ("red", "green", "blue")
SHIRTS, TROUSERS = np.random.default_rng(0).integers(3, size=(2, COUNT))
TRUTH = {"shirt": SHIRTS, "trousers": TROUSERS, "jeans": (TROUSERS == 2).astype(int)}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_model(folder)
    return str(folder)


def draw_outfits(project, encoder, count):
    folder = project.path.parent / "outfits"
    folder.mkdir()
    random = np.random.default_rng(1)
    for number in range(count):
        picture = Image.new("RGB", (48, 64), "white")
        left = int(random.integers(6, 14))
        draw = ImageDraw.Draw(picture)
        draw.rectangle((left, 4, left + 28, 31), COLOURS[SHIRTS[number]])
        draw.rectangle((left, 32, left + 28, 59), COLOURS[TROUSERS[number]])
        picture.save(folder / f"{number:03}.png")
    project.commit(project.read_source(folder, ImportOptions()).edit)
    project.settings = Settings(encoder, auxiliary="categories")
    list(project.analyse())


@pytest.fixture
def outfits(project, encoder):
    draw_outfits(project, encoder, COUNT)
    options = ", ".join(COLOURS)
    project.edit(apply_schema, typed_schema(f"shirt: {options}; trousers: {options}"))
    project.edit(apply_schema, typed_schema("jeans"))
    return project


def teach(project, name, rows, values=None):
    values = TRUTH[name] if values is None else values
    project.edit(field_answers.choose, project.labels.fields.find(name), rows, values[rows])


def test_each_field_looks_at_its_own_place_and_the_model_scores_new_rows(outfits):
    for name in TRUTH:
        teach(outfits, name, TAUGHT)
    features = outfits.feature_set()
    trained, estimates = train(features, outfits.snapshot(ATTRIBUTES))
    for name, place in zip(TRUTH, (Place.UPPER, Place.LOWER, Place.LOWER), strict=True):
        assert estimates.focus(outfits.labels.fields.find(name)).place == place
        completed = field_cells(outfits, name, estimates=estimates).completed[:, 0]
        assert (completed == TRUTH[name]).mean() > 0.97
    measures = trained.items.measures.at(UNTAUGHT, np.full(COUNT, NONE))
    scored = traced_model(trained).judge(measures).chances
    assert np.abs(scored - estimates.values[UNTAUGHT]).mean() < 0.01


def test_held_out_estimates_of_random_answers_are_near_chance(outfits):
    random = np.random.default_rng(2)
    for name, count in (("shirt", 3), ("jeans", 2)):
        teach(outfits, name, np.arange(COUNT), random.integers(count, size=COUNT))
    cells = field_cells(outfits, "shirt", "jeans", estimates=outfits.estimates(ATTRIBUTES))
    assert np.mean(cells.held_out(0) == cells.answers[:, 0]) < 0.5
    assert np.mean(cells.held_out(1) == cells.answers[:, 1]) < 0.65


def test_each_tag_looks_at_its_own_place_and_the_model_scores_new_images(outfits, monkeypatch):
    for part, values in (("shirt", SHIRTS), ("trousers", TROUSERS)):
        for value, colour in enumerate(COLOURS):
            outfits.edit(operations.tag, TAUGHT[values[TAUGHT] == value], [f"{colour} {part}"])
    features = outfits.feature_set()
    trained, estimates = train(features, outfits.snapshot(TAGS))
    weights = estimates.aspect_weights
    upper, lower = (ASPECTS.index(Aspect("colour", place)) for place in (Place.UPPER, Place.LOWER))
    assert (weights[:, upper] > weights[:, lower]).tolist() == [True] * 3 + [False] * 3
    scored = (
        traced_model(trained).judge(ImageMeasures(features, np.arange(COUNT)).at(UNTAUGHT)).chances
    )
    assert np.abs(scored - estimates.values[UNTAUGHT]).mean() < 0.01

    truth = np.hstack([np.eye(3)[SHIRTS], np.eye(3)[TROUSERS]])[UNTAUGHT]
    monkeypatch.setattr(methods, "VIEWS", ())
    blind = train(features, outfits.snapshot(TAGS))[1].values[UNTAUGHT]
    assert np.abs(scored - truth).mean() < 0.8 * np.abs(blind - truth).mean()


def test_an_easy_yes_no_field_becomes_sure(outfits):
    teach(outfits, "jeans", TAUGHT)
    cells = field_cells(outfits, "jeans", estimates=outfits.estimates(ATTRIBUTES))
    assert (cells.completed[:, 0] == TRUTH["jeans"]).all() and cells.doubt.sum() < 2


def test_a_quick_refit_keeps_what_the_aspects_showed_and_a_warm_fit_ends_where_a_cold_one_does(
    outfits,
):
    memo = Memo()
    features = outfits.feature_set()
    for name in TRUTH:
        teach(outfits, name, TAUGHT)
    trained, _ = train(features, outfits.snapshot(ATTRIBUTES), memo)
    for name in TRUTH:
        teach(outfits, name, UNTAUGHT[:1])
    snapshot = outfits.snapshot(ATTRIBUTES)
    quick = trained.catch_up(snapshot)
    cold = train(features, snapshot)[1].values
    np.testing.assert_array_equal(train(features, snapshot, memo)[1].values, cold)
    assert np.abs(quick.values - cold[:, quick.columns]).mean() < 0.02


def test_an_outline_decides_what_is_pooled_and_a_box_has_surroundings(project, encoder):
    draw_outfits(project, encoder, 1)
    draft = Draft(project.labels, "simulated")
    upper = outline("polygon", [0, 0, 48, 0, 48, 30, 0, 30])[1]
    box = {"x": [0.0] * 2, "y": [0.0] * 2, "width": [48.0] * 2, "height": [64.0] * 2}
    draft.add("items", 2, id=["box", "outline"], image=[0, 0], shape=["", upper], **box)
    project.commit(draft.edit)
    list(project.analyse())
    found = project.feature_set().details(np.arange(3))
    assert [row is not None for row in found.surroundings] == [False, True, True]
    details = Details.unpacked(found.packed(np.arange(3)))
    assert details.foregrounds[2, :14].min() == 1 and details.foregrounds[2, 17:].max() == 0
    assert details.foregrounds[1, 17:].max() > 0.5
    assert not np.allclose(details.pools[1], details.pools[2], atol=1e-3)


def test_a_cache_without_details_still_serves_and_analysis_adds_them(project, encoder):
    draw_outfits(project, encoder, 6)
    project.edit(apply_schema, typed_schema("shirt: red, green, blue"))
    teach(project, "shirt", np.arange(4))
    with closing(sqlite3.connect(project.cache.folder / FILE_NAME)) as db, db:
        db.execute("DELETE FROM vectors WHERE encoder LIKE 'details:%'")
    field = project.labels.fields.find("shirt")
    estimates = project.estimates(ATTRIBUTES)
    assert not estimates.focus(field)
    assert (field_cells(project, "shirt", estimates=estimates).completed != OPEN).all()
    list(project.analyse())
    assert isinstance(project.estimates(ATTRIBUTES).focus(field), Focus)


def test_classic_features_are_made_only_once_tags_ask_for_them(project, encoder):
    draw_outfits(project, encoder, 6)
    project.edit(operations.tag, np.arange(2), ["bright"])
    project.estimates(TAGS)
    assert not project.cache.parts(CLASSIC)
    project.settings = Settings(encoder, vocabulary="classic")
    estimates = project.estimates(TAGS)
    assert "classic" in estimates.basis and not estimates.warnings


def test_a_field_without_answers_prints_nothing():
    """In a process of its own, since LAPACK holds its complaints back until the end."""
    code = """
import numpy as np
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.regression import fit_aspect_regression
values = np.random.default_rng(0).normal(size=(30, 64)).astype(np.float32)
fit_aspect_regression(AspectColumns(values, np.repeat(np.arange(16), 4)), np.full(30, -1), 3)
"""
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
