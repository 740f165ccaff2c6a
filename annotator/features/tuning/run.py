"""Tunes a project's encoder, from its pictures to a folder in the cache."""

import uuid
from collections import defaultdict
from collections.abc import Generator
from functools import partial

from PIL import Image

from annotator.common.arrays import Box
from annotator.common.errors import AnnotatorError
from annotator.features.batches import try_loading
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool
from annotator.features.tuning.job import TuningJob, TuningProgress
from annotator.labels.settings import pinned
from annotator.store.cache.tunings import Tuning
from annotator.store.files import reporting
from annotator.vision.decode import UnreadableImage
from annotator.vision.installing import need_torch

CROP_SIDE = 224
IMAGES_AT_ONCE = 32
FEWEST_PICTURES = 40


def tune(plan: AnalysisPlan, job: TuningJob, pool: Pool) -> Generator[TuningProgress, None, str]:
    """Yields progress, and returns the new tuning's name. Stopping early leaves nothing behind."""
    yield TuningProgress("reading pictures to tune on")
    crops = yield from _read_crops(plan, job, pool)
    if len(crops) < FEWEST_PICTURES:
        raise AnnotatorError("Too few of the answered items have a picture that can be read.")
    source = pinned(plan.encoder, plan.commits)
    if reason := try_loading(source):
        raise AnnotatorError(f"{plan.encoder} could not be loaded: {reason}")
    need_torch()
    from annotator.vision.tuning.descent import descend
    from annotator.vision.tuning.framing import Framing
    from annotator.vision.tuning.network import FieldNetwork
    from annotator.vision.tuning.trials import choose_framing

    places = sorted(crops)
    images = [crops[place] for place in places]
    values = job.values[places]
    network = FieldNetwork(source, [len(field.terms) for field in job.fields], Framing())
    for _ in choose_framing(network, images, values):
        yield TuningProgress("choosing views to tune on")
    for done, total in descend(network, images, values, pool.ahead):
        yield TuningProgress("tuning the encoder", done, total)

    tuning = Tuning(uuid.uuid4().hex, plan.encoder, plan.learn_from, job.fields)
    folder = tuning.folder(plan.cache)
    with reporting(folder):
        folder.mkdir(parents=True)
        network.save(folder)
        tuning.save(plan.cache)
    return tuning.name


def _read_crops(
    plan: AnalysisPlan, job: TuningJob, pool: Pool
) -> Generator[TuningProgress, None, dict[int, Image.Image]]:
    """By place in the job, the crop of each item whose image can be read."""
    places = {item: place for place, item in enumerate(job.items.tolist())}
    boxes: dict[int, dict[int, Box | None]] = defaultdict(dict)
    for item, image, part in plan.parts():
        if item in places:
            boxes[image][places[item]] = part.box
    images = list(boxes)
    crops: dict[int, Image.Image] = {}
    for start in range(0, len(images), IMAGES_AT_ONCE):
        yield TuningProgress("reading pictures to tune on", start, len(images))
        some = images[start : start + IMAGES_AT_ONCE]
        for found in pool.executor.map(partial(_crops_of, plan), some, map(boxes.get, some)):
            crops |= found
    return crops


def _crops_of(
    plan: AnalysisPlan, image: int, boxes: dict[int, Box | None]
) -> dict[int, Image.Image]:
    try:
        picture = plan.picture(image).read(CROP_SIDE, list(filter(None, boxes.values())))
    except UnreadableImage:
        return {}
    return {
        place: picture.crop(box).resize((CROP_SIDE, CROP_SIDE), Image.Resampling.BICUBIC)
        for place, box in boxes.items()
    }
