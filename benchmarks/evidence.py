"""Whether the strongest evidence for a tag or an attribute lies on its object, in aPascal."""

from functools import partial

import numpy as np
from common import add_table, data_parser, publish
from objects import unseen_photos
from protocol import PLACE_COLUMNS, read_table, scratch_project
from scipy.ndimage import distance_transform_edt

from annotator.features.evidence import EvidenceFinder
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES
from annotator.project.evidence import evidence_wanted
from annotator.vision.decode import upright_size
from annotator.vision.encoders.loading import load_encoder

TAUGHT = 300
JUDGED = 100


def on_boxes(boxes: np.ndarray, size: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
    """A mask of some shape, for boxes on a picture of some size."""
    mask = np.zeros(shape, bool)
    for x, y, width, height in (boxes * shape[1] / size[0]).round().astype(int):
        mask[y : y + height + 1, x : x + width + 1] = True
    return mask


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--validation", action="store_true", help="other photos, to tune on")
    given = parser.parse_args()
    folder = given.data / "apascal"
    names = unseen_photos(folder, TAUGHT + 2 * JUDGED)
    names = names[:TAUGHT] + names[TAUGHT + JUDGED * given.validation :][:JUDGED]
    table = read_table(folder / "table.csv")
    table = table[table.image.isin(names)]
    images = np.array([names.index(name) for name in table.image])
    boxes = table[["x", "y", "width", "height"]].to_numpy(float)
    sheets = {
        TAGS: table.category.str.get_dummies() == 1,
        ATTRIBUTES: table.drop(columns=[*PLACE_COLUMNS, "category"]) == "1",
    }
    rows = []
    finder = EvidenceFinder()
    with scratch_project("apascal-photos") as project:
        add_table(project, ["image", *names], folder / "images")
        # Only whole photos are labelled, so nothing tells the model where an object is.
        for what, has in sheets.items():
            project.edit(operations.add_terms, what, list(has))
            for key, name in enumerate(has):
                is_yes = np.isin(np.arange(TAUGHT), images[has[name]])
                for value in (NO, YES):
                    project.edit(
                        operations.answer, what, np.flatnonzero(is_yes == value), [key], value
                    )
        list(project.analyse())
        plan = project.analysis_plan()
        for what, has in sheets.items():
            found = []
            for image in range(TAUGHT, len(names)):
                for key in np.flatnonzero(has[images == image].any()).tolist():
                    name = has.columns[key]
                    wanted = evidence_wanted(project.labels, what, key, image)
                    evidence = finder.find(plan, wanted, partial(load_encoder, plan.encoder))
                    if not evidence.lit.any():
                        found.append([0, np.nan, np.nan])
                        continue
                    size = upright_size(project.image_path(image))
                    own = boxes[has[name] & (images == image)]
                    inside = on_boxes(own, size, evidence.regions.shape)
                    best = np.pad(evidence.regions == evidence.strengths.argmax(), 1)
                    peak = distance_transform_edt(best)[1:-1, 1:-1].argmax()
                    centre = inside[len(inside) // 2, inside.shape[1] // 2]
                    found.append([inside.flat[peak], centre, inside[evidence.lit].mean()])
            rows.append([what.value, f"{len(found):,}", *100 * np.nanmean(found, axis=0)])
    header = ["Of", "Maps", "Peak on the object, %", "The picture's centre, %", "Lit area on it, %"]
    publish("evidence-validation" if given.validation else "evidence", header, rows)


if __name__ == "__main__":
    main()
