"""A project of drawn pictures on an encoder of random weights."""

import numpy as np
from PIL import Image

import annotator
from tests.helpers import draw_pictures, tiny_model

SCHEMA = """
fields:
  category: [discs, squares]
  colour: [red, blue, green]
  outdoors: yes/no
  corners:
    options: [sharp, round]
    only for: {category: [squares]}
tags: [grass, blue thing]
"""


def truth_rows(each):
    """`draw_pictures`' labels, by image."""
    return {
        f"{kind}/{number:02}.png": {
            "category": kind,
            "colour": "blue" if number % 2 else "red",
            "outdoors": str(int(number < each / 2)),
        }
        for kind in ("discs", "squares")
        for number in range(each)
    }


def teach(folder, each=14):
    """Make `taught.annot`, in which each item with a number below 12 is answered."""
    draw_pictures(folder / "pictures", each)
    tiny_model(folder / "encoder")
    (folder / "schema.yaml").write_text(SCHEMA)
    with annotator.Project(folder / "taught.annot", create=True) as project:
        project.add(folder / "schema.yaml")
        lines = ["image,category,colour,outdoors,corners,tags"]
        for place, (image, row) in enumerate(truth_rows(each).items()):
            corners = ["sharp", "round"][place % 2] if row["category"] == "squares" else ""
            tags = "grass;" * int(row["outdoors"]) + "blue thing" * (row["colour"] == "blue")
            values = [*row.values(), corners, tags] if place % each < 12 else [""] * 5
            lines.append(",".join([image, *values]))
        (folder / "table.csv").write_text("\n".join(lines))
        project.add(folder / "table.csv", images=folder / "pictures")
        project.analyse(encoder=str(folder / "encoder"))
        project.train(folder / "shapes.model")


def draw_noise(folder, count=6):
    """Pictures that are nothing like the shapes."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    for number in range(count):
        pixels = random.integers(90, size=(15, 20, 3), dtype=np.uint8)
        Image.fromarray(pixels).resize((160, 120)).save(folder / f"noise{number}.png")
    return folder
