"""Normalized cuts beside scikit-image's, and embedding beside the bare forward pass."""

import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from common import SCRATCH, add_table, fresh_project, publish, run_parts
from PIL import Image
from skimage import color, graph, measure, segmentation

from annotator.common.arrays import Floats, Ints
from annotator.features.batches import try_loading
from annotator.formats.reading import read_source
from annotator.labels.settings import EXACT_ENCODER, QUICK_ENCODER, Settings
from annotator.vision.encoders.neural import best_device
from annotator.vision.ncuts import MAX_REGIONS, find_regions

PHOTOS = 40
CROPS = 240
SIZE = (500, 375)


def by_scikit_image(photo: Image.Image) -> Ints:
    pixels = np.asarray(photo)
    nodes = segmentation.slic(pixels, compactness=30, n_segments=400, start_label=1)
    parts = graph.cut_normalized(
        nodes, graph.rag_mean_color(pixels, nodes, mode="similarity"), rng=0
    )
    pieces = measure.label(parts, background=-1, connectivity=1)
    sizes = np.bincount(pieces.ravel())
    ranks = np.argsort(np.argsort(-sizes))
    return np.where(ranks < MAX_REGIONS, ranks, -1)[pieces]


def quality(photo: Image.Image, regions: Ints, boxes: Floats) -> tuple[list[float], float]:
    regions = np.asarray(Image.fromarray(regions.astype(np.int32) + 1).resize(SIZE, Image.NEAREST))
    found = np.array([region.bbox for region in measure.regionprops(regions)])[:, [1, 0, 3, 2]]
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])[:, None]
    shared = np.minimum(corners[..., 2:], found[:, 2:]) - np.maximum(corners[..., :2], found[:, :2])
    shared = shared.clip(0).prod(axis=2)
    areas = boxes[:, 2:].prod(axis=1)[:, None] + (found[:, 2:] - found[:, :2]).prod(axis=1)
    lab = color.rgb2lab(np.asarray(photo))
    left = sum(
        lab[regions == r].var(axis=0).sum() * np.mean(regions == r) for r in np.unique(regions)
    )
    return (shared / (areas - shared)).max(axis=1).tolist(), 1 - left / lab.var(axis=(0, 1)).sum()


def regions(data: Path) -> None:
    data /= "apascal"
    boxes: dict[str, list[Floats]] = {}
    for entry in read_source(data / "table.csv").entries:
        boxes.setdefault(entry.image, []).append(entry.box)
    photos = []
    for name in (name for name in boxes if (data / "images" / name).exists()):
        photo = Image.open(data / "images" / name).convert("RGB")
        if len(photos) < PHOTOS and abs(photo.width / photo.height - 4 / 3) < 0.01:
            photos.append((photo.resize(SIZE), np.array(boxes[name]) * SIZE[0] / photo.width))
    cutters: dict[str, Callable[[Image.Image], Ints]] = {
        "scikit-image": by_scikit_image,
        "annotator": find_regions,
    }
    rows = []
    for name, cut in cutters.items():
        seconds = []
        overlaps = []
        colours = []
        for photo, own in photos:
            start = time.perf_counter()
            found = cut(photo)
            seconds.append(time.perf_counter() - start)
            best, explained = quality(photo, found, own)
            overlaps += best
            colours.append(explained)
        rows.append(
            [name, 1000 * np.median(seconds), 100 * np.mean(overlaps), 100 * np.mean(colours)]
        )
    publish("regions", [f"{PHOTOS} photos", "Median ms", "Overlap, %", "Colour, %"], rows)


def bare_rate(device: torch.device, dtype: torch.dtype) -> float:
    """The better of one batch on all cores, and a batch on each."""
    cores = os.cpu_count() or 1
    rates = []
    model = transformers.AutoModel.from_pretrained(EXACT_ENCODER).to(device, dtype).eval()
    batches = torch.randn(8, 16, 3, 224, 224).to(device, dtype)
    model.requires_grad_(False)(batches[0])
    for threads, each in ((1, cores), (cores, 1)):
        with ThreadPoolExecutor(
            threads, initializer=torch.set_num_threads, initargs=[each]
        ) as pool:
            start = time.perf_counter()
            list(pool.map(lambda batch: model(batch).last_hidden_state.cpu(), batches))
            rates.append(8 * 16 / (time.perf_counter() - start))
    return max(rates)


def embedding(data: Path) -> None:
    data /= "apascal"
    header, *lines = (data / "table.csv").read_text().splitlines()
    place = header.split(",").index("image")
    lines = [line for line in lines if (data / "images" / line.split(",")[place]).exists()]
    names = list(dict.fromkeys(line.split(",")[place] for line in lines))
    tables = {
        "A bare folder": ["image", *names[:CROPS]],
        "With tags, which need regions": ["image,tags", *(f"{name},a" for name in names[:CROPS])],
        "Photos and their boxes": [header, *lines[:CROPS]],
    }
    runs = [(name, table, QUICK_ENCODER) for name, table in tables.items()]
    runs.append(("A bare folder, by the exact pass", tables["A bare folder"], EXACT_ENCODER))
    rows = []
    for name, table, encoder in runs:
        try_loading(encoder)
        device, best = best_device()
        bare = [bare_rate(device, dtype) for dtype in (torch.float32, best)]
        shutil.rmtree(SCRATCH / "embedding.annot-cache", ignore_errors=True)
        with fresh_project("embedding") as project:
            add_table(project, table, data / "images")
            project.settings = Settings(encoder)
            start = time.perf_counter()
            list(project.analyse())
            rate = len(project.cache.parts(encoder)) / (time.perf_counter() - start)
        rows.append([name, rate, *(own for at in bare for own in (at, f"{at / rate:.2f}"))])
    peers = ["Bare pass, float32", "Times as long", "Bare pass, best type", "Times as long"]
    publish("embedding", ["Crops a second", "Files to cache", *peers], rows)


if __name__ == "__main__":
    run_parts(__doc__, regions, embedding)
