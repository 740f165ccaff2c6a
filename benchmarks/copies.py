"""Near-copies that are planted among real pictures: how many are found, and how quickly."""

import shutil
import time
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import data_folder, publish
from PIL import Image

from annotator.common.tasks import no_report
from annotator.project import ImportOptions, OpenProject

DATASETS = ("catalogue", "blood", "corel5k", "apascal")
PLANTED = 600
CHANGES = ("Resized", "Recompressed", "Cropped", "All three")
MANY = 100_000
SEED = 1


def changed(picture: Image.Image, change: str, random: np.random.Generator) -> Image.Image:
    if change in ("Cropped", "All three"):
        corner = 0.1 * random.random(2)
        picture = picture.crop(
            tuple(np.rint(np.array([corner, corner + 0.9]) * picture.size).ravel())
        )
    if change in ("Resized", "All three"):
        size = np.rint(random.uniform(0.4, 0.8) * np.array(picture.size)).astype(int)
        picture = picture.resize(tuple(size), Image.Resampling.LANCZOS)
    return picture


def plant(folder: Path) -> dict[str, tuple[str, str]]:
    """Add copies to a folder. Returns, by each one's name, its original and its change."""
    random = np.random.default_rng(SEED)
    files = sorted(folder.iterdir())
    planted = {}
    for number, place in enumerate(random.permutation(len(files))[:PLANTED]):
        change = CHANGES[number % len(CHANGES)]
        copy = changed(Image.open(files[place]).convert("RGB"), change, random)
        quality = 40 if change in ("Recompressed", "All three") else 90
        copy.save(folder / f"copy-{number}.jpg", quality=quality)
        planted[f"copy-{number}.jpg"] = files[place].name, change
    return planted


def search(folder: Path) -> tuple[set[frozenset[str]], float, float]:
    """The pairs that are shown, and the seconds that a first and a second search take."""
    with OpenProject(folder.with_suffix(".annot"), create=True) as project:
        project.commit(project.read_source(folder, ImportOptions()).edit)
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            groups = project.find_copies(no_report)
            seconds.append(time.perf_counter() - start)
        names = project.labels.items.id
    return {frozenset(pair) for group in groups for pair in combinations(names[group], 2)}, *seconds


def row(title: str, folder: Path) -> list[object]:
    planted = plant(folder)
    shown, first, second = search(folder)
    # Of a dataset's own copies, only identical files are known to be true.
    content = {file.name: hash(file.read_bytes()) for file in folder.iterdir()}
    content |= {copy: content[original] for copy, (original, _) in planted.items()}
    true = np.mean([len({content[name] for name in pair}) == 1 for pair in shown])
    found = [
        100
        * np.mean([frozenset((c, o)) in shown for c, (o, own) in planted.items() if own == change])
        for change in CHANGES
    ]
    return [title, f"{len(content):,}", *found, 100 * true, f"{first:.0f} / {second:.0f}"]


def draw_mosaics(pictures: list[Path], folder: Path) -> None:
    """Many distinct pictures, each of four photos."""
    random = np.random.default_rng(SEED)
    tiles = np.array([Image.open(file).convert("RGB").resize((96, 64)) for file in pictures])
    for number in range(MANY - PLANTED):
        mosaic = np.vstack(
            [np.hstack(pair) for pair in tiles[random.integers(len(tiles), size=(2, 2))]]
        )
        Image.fromarray(mosaic).save(folder / f"{number}.jpg", quality=85)


def main() -> None:
    data = data_folder(__doc__)
    pictures = {name: sorted((data / name / "images").rglob("*.jp*g")) for name in DATASETS}
    rows = []
    with TemporaryDirectory() as temporary:
        for name, files in pictures.items():
            (folder := Path(temporary, name)).mkdir()
            for number, file in enumerate(files):
                shutil.copy(file, folder / f"{number}.jpg")
            rows.append(row(name, folder))
        (folder := Path(temporary, "mosaics")).mkdir()
        draw_mosaics(pictures["corel5k"], folder)
        rows.append(row("mosaics of corel5k", folder))
    header = ["Pictures of", "Items", *CHANGES, "Pairs known to be true", "Seconds, first / again"]
    publish("copies", header, rows)


if __name__ == "__main__":
    main()
