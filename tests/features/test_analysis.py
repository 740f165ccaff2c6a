import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from annotator.features.analysis import Analyser
from annotator.features.messages import NetworkUnavailable
from annotator.features.pools import local_pool
from annotator.labels.edits import operations, shape_operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.settings import CLASSIC, EXACT_ENCODER, TEXT_ENCODER
from annotator.project import ImportOptions
from annotator.project.pictures import read_thumbnail
from annotator.vision.picture_file import PictureFile
from tests.helpers import draw_pictures, tiny_model


@pytest.fixture
def pictures(project, tmp_path):
    folder = draw_pictures(tmp_path / "pictures", each=6)
    project.commit(project.read_source(folder, ImportOptions())[0])
    project.settings = replace(project.settings, encoder=CLASSIC)
    return folder


def described(project):
    return project.feature_set().items()


def test_bad_images_are_listed_and_the_rest_goes_on(project, pictures):
    project.image_path(0).unlink()
    project.image_path(1).write_text("no picture")
    *_, last = project.analyse()
    assert last.problems == {0: "file not found", 1: "not an image, or damaged"}
    assert described(project).known.tolist() == [False] * 2 + [True] * 10


def test_analysis_does_the_urgent_first_and_resumes(project, pictures):
    with local_pool(spare=1000) as pool:
        run = Analyser(pool).run(project.analysis_plan(), lambda: [11])
        next(run), next(run)
    known = described(project).known
    assert known[11] and known[:4].any() and known[4:8].any() and not known.all()
    assert next(project.analyse()).done == known.sum()
    list(project.analyse())
    assert [progress.stage for progress in project.analyse()] == [""]


def test_a_replaced_image_and_a_new_box_are_analysed(project, pictures):
    list(project.analyse())
    before = described(project).vectors
    Image.new("RGB", (50, 50), "black").save(project.image_path(0))
    project.edit(shape_operations.draw_item, 1, (10, 10, 40, 40))
    list(project.analyse())
    after = described(project)
    assert (after.vectors[:12] != before).any(axis=1).tolist() == [True] + [False] * 11
    assert after.known[12]


def test_deleting_the_cache_loses_only_time(project, pictures):
    project.edit(operations.tag, np.arange(3), ["grass"])
    list(project.analyse())
    before = project.estimates(TAGS).values
    shutil.rmtree(project.cache.folder)
    list(project.analyse())
    np.testing.assert_array_equal(project.estimates(TAGS).values, before)


def test_regions_wait_for_tags_and_then_give_the_same_estimates(project, pictures):
    list(project.analyse())
    assert project.region_map(0) is None
    project.edit(operations.tag, np.arange(3), ["grass"])
    late = project.estimates(TAGS).values
    assert project.region_map(0) is not None
    shutil.rmtree(project.cache.folder)
    list(project.analyse())
    np.testing.assert_array_equal(project.estimates(TAGS).values, late)


def test_on_a_graphics_processor_large_batches_take_turns(project, pictures, tmp_path, monkeypatch):
    """The device is simulated: the work is done on the processor."""
    from annotator.vision import device
    from annotator.vision.encoders.loading import load_encoder

    tiny_model(tmp_path / "tiny")
    name = str(tmp_path / "tiny")
    project.settings = replace(project.settings, encoder=name)
    encoder = load_encoder(name)
    plain_run = encoder.run
    busy = threading.Lock()
    sizes = []

    def run(batch):
        assert busy.acquire(blocking=False)
        time.sleep(0.05)
        busy.release()
        sizes.append(len(batch))
        return plain_run(batch)

    monkeypatch.setattr(device, "accelerator", lambda: "mps")
    monkeypatch.setattr(encoder, "is_accelerated", True)
    monkeypatch.setattr(encoder, "run", run)
    list(project.analyse())
    assert sizes == [12]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(encoder.encode, [[Image.new("RGB", (9, 9))]] * 8, [[None]] * 8))
    assert len(sizes) == 9


def test_a_large_pictures_thumbnail_is_kept_until_the_picture_changes(project, tmp_path):
    project.cache.birth()
    noise = np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8)
    Image.fromarray(noise).save(path := tmp_path / "a.bmp")
    read = partial(read_thumbnail, project.cache.folder, PictureFile(path), None, 100)
    assert read()[1] == (400, 300)
    stat = path.stat()
    path.write_bytes(bytes(stat.st_size))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert read()[0].size == (100, 75)
    Image.fromarray(noise[:200]).save(path)
    assert read()[1] == (400, 200)


def test_without_the_model_it_stops_and_says_why(project, pictures, tmp_path):
    project.settings = replace(project.settings, encoder=str(tmp_path / "no model"))
    with pytest.raises(NetworkUnavailable, match="no model could not be loaded: no such folder"):
        list(project.analyse())
    assert not list(project.cache.vectors(CLASSIC)) and not described(project).known.any()


def test_the_real_encoder_by_name_and_from_a_folder(project, pictures):
    from huggingface_hub import snapshot_download

    results = []
    for name in (
        EXACT_ENCODER,
        snapshot_download(EXACT_ENCODER, allow_patterns=["*.json", "*.safetensors"]),
    ):
        project.settings = replace(project.settings, encoder=name)
        list(project.analyse())
        results.append(described(project))
    assert results[0].encoder == EXACT_ENCODER and results[0].vectors.shape == (12, 768)
    np.testing.assert_allclose(results[0].vectors, results[1].vectors, atol=1e-2)
    similarity = results[0].vectors @ results[0].vectors.T - 9 * np.eye(12)
    assert (similarity.argmax(axis=1) // 6 == np.arange(12) // 6).all()
    regions = project.feature_set().regions(EXACT_ENCODER, np.arange(12))
    assert len(regions.features) == len(regions.areas) == 12
    project.edit(operations.tag, np.arange(3), ["grass"])
    project.estimates(TAGS)
    regions = project.feature_set().regions(project.settings.encoder, np.arange(12))
    assert len(regions.features) == len(regions.areas) > 24


def test_a_feature_set_keeps_its_numbers_while_analysis_goes_on(project, pictures):
    before = project.feature_set()
    assert project.feature_set() == before
    list(project.analyse())
    assert project.feature_set() != before
    assert not before.items().known.any()
    assert project.feature_set().items().known.all()


def test_names_reach_a_text_encoder_as_words(project):
    project.edit(apply_schema, typed_schema("sleeve_length: Very_long, short"))
    project.edit(operations.add_terms, TAGS, ["time=night"])
    project.settings = replace(project.settings, encoder=TEXT_ENCODER)
    phrases = project.analysis_plan().phrases
    assert phrases[ATTRIBUTES][0] == ["a photo of very long sleeve length."]
    assert phrases[TAGS][0] == ["a photo of time night."]


def test_an_encoder_without_a_grid_of_patches_is_refused_before_its_weights_are_read(
    project, pictures, tmp_path, cli
):
    (tmp_path / "swin").mkdir()
    (tmp_path / "swin" / "config.json").write_text('{"model_type": "swin"}')
    project.save_settings()
    project.close()
    printed = cli("analyse", project.path, "--encoder", tmp_path / "swin", fails=True)
    assert "cannot serve as an encoder" in printed
    assert "Analysed 12 of 12" in cli("analyse", project.path)
