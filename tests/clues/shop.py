"""A synthetic shop: vectors that show `size`, and titles that name the colour."""

import numpy as np
import pandas

from annotator import Project

COUNT = 400
IDS = [f"p{number}" for number in range(COUNT)]
OPTIONS = {
    "colour": ["blue", "navy blue", "red"],
    "size": ["small", "large"],
    "line": ["a", "b", "c"],
}
MAKERS = np.array(["Acme", "Borealis", "Corvid"])


def shop_table(seed=0):
    """The truth, with titles. Only answers can tell that a maker's name gives the line."""
    random = np.random.default_rng(seed)
    values = {name: random.integers(len(own), size=COUNT) for name, own in OPTIONS.items()}
    table = pandas.DataFrame({n: np.array(OPTIONS[n])[own] for n, own in values.items()}, IDS)
    parts = zip(
        MAKERS[values["line"]], table["colour"], random.integers(10**6, size=COUNT), strict=True
    )
    table["title"] = [f"{maker} {colour.title()} T-shirt secret{n}" for maker, colour, n in parts]
    vectors = random.normal(size=(COUNT, 8)) + 2 * values["size"][:, None]
    return table.rename_axis("id"), vectors


def new_shop(folder, name="shop.annot", with_vectors=True):
    table, vectors = shop_table()
    project = Project(folder / name, create=True)
    (folder / "schema.yaml").write_text(f"fields: {OPTIONS}")
    project.add(folder / "schema.yaml")
    add(project, folder / "ids.csv", table[[]])
    if with_vectors:
        np.savez(folder / "vectors.npz", ids=IDS, vectors=vectors)
        project.add(folder / "vectors.npz")
    return project, table


def add(project, path, table, **options):
    table.to_csv(path)
    return project.add(path, **options)


def right(project, table, name):
    return float(np.mean(project.frame(fill=True)[name] == table[name]))
