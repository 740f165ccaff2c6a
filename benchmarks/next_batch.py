"""A model is taught on half of a dataset. It is applied to the other half, and started from."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas
from common import data_folder, publish
from labeller import Labeller
from PIL import Image
from protocol import WITH_CHOICES, from_nothing

import annotator
from annotator.common.arrays import Ints
from annotator.common.tasks import no_report
from annotator.project import ImportOptions

SEED = 1
OLD = slice(0, 2000)
NEW = slice(2000, 4000)
TAUGHT_PERCENT = 10
PERCENTS = (0, 1, 2, 5, 10)
APPLIED = 1000
OF_OTHER_KIND = 300


def files_of(labeller: Labeller) -> list[Path]:
    return [labeller.project.image_path(image) for image in labeller.project.labels.items.image]


def as_values(labeller: Labeller, frame: pandas.DataFrame) -> Ints:
    columns = [
        frame[field.name].map(field.value_named) if field.is_choice else frame[field.name]
        for field in labeller.project.labels.fields
    ]
    return np.stack(columns, axis=1).astype(int)


def by_graph(path: Path, files: list[Path]) -> Ints:
    # Imported late, by when annotator has switched its telemetry off.
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    pictures = (np.asarray(Image.open(file).convert("RGB"))[None] for file in files)
    return np.vstack([session.run(["options"], {"pixels": own})[0] for own in pictures])


def applied(data: Path, name: str, folder: Path) -> list[str]:
    """Saves the model too. The project holds both halves, and is asked about the first alone."""
    with from_nothing(data, name, SEED, part=OLD) as old:
        old.answer_questions(old.share(TAUGHT_PERCENT))
        for ending in ("model", "onnx"):
            old.project.train(folder / f"{name}.{ending}", no_report, overwrite=True)
        given = old.cells().answers
    with from_nothing(data, name, SEED) as both:
        rows, places = np.nonzero(given >= 0)
        both.give(rows, places, given[rows, places])
        both.learn()
        inside = both.cells().completed[NEW][:APPLIED]
        truth = both.truth[NEW][:APPLIED]
        files = files_of(both)[NEW][:APPLIED]
        model = annotator.Model.load(folder / f"{name}.model")
        frame = model.predict(files, fill=True)
        outside = as_values(both, frame)
    (other,) = set(WITH_CHOICES) - {name}
    strange = model.predict(sorted((data / other / "images").iterdir())[:OF_OTHER_KIND], fill=True)
    graphed = by_graph(folder / f"{name}.onnx", files)
    shares = (
        np.mean(inside == truth),
        np.mean(outside == truth),
        # A graph has no `fill`, so it gives nothing for a field that is not learnt.
        np.mean((graphed == outside)[graphed >= 0]),
        frame["unfamiliar"].mean(),
        strange["unfamiliar"].mean(),
    )
    size = (folder / f"{name}.model").stat().st_size / 1e6
    return [name, *(f"{100 * share:.1f}" for share in shares), f"{size:.0f}"]


def learning_curve(data: Path, name: str, model: Path | None) -> list[float]:
    with from_nothing(data, name, SEED, part=NEW) as new:
        if model:
            new.project.commit_import(new.project.read_source(model, ImportOptions()).edit)
        right = []
        for percent in PERCENTS:
            new.answer_questions(new.share(percent))
            right.append(new.right())
        return right


def main() -> None:
    data = data_folder(__doc__)
    with TemporaryDirectory() as folder:
        header = ["Model of", "Right in the project", "Right by `apply`", "ONNX agrees"]
        header += ["Unfamiliar: its own kind", "The other dataset", "File, MB"]
        publish("applied", header, [applied(data, name, Path(folder)) for name in WITH_CHOICES])
        rows = [
            [f"{name}, {title}", *learning_curve(data, name, model)]
            for name in WITH_CHOICES
            for title, model in (
                ("from nothing", None),
                ("from the model", Path(folder, f"{name}.model")),
            )
        ]
    publish("started", ["Right, %, with this share answered", *(f"{p} %" for p in PERCENTS)], rows)


if __name__ == "__main__":
    main()
