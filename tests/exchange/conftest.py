from pathlib import Path

import numpy as np
import pandas
import pytest

COUNT = 80
ANSWERED = 24


@pytest.fixture
def truth():
    """By image, fields and tags that the vectors show, and `luck`, which they do not."""
    random = np.random.default_rng(0)
    numbers = np.arange(COUNT)
    return pandas.DataFrame(
        {
            "category": np.array(["cup", "pot"])[numbers % 2],
            "colour": np.array(["red", "blue", "green"])[numbers % 3],
            "lid": numbers // 2 % 2,
            "luck": random.integers(2, size=COUNT),
            "tags": np.array(["sea", "sky"])[numbers // 4 % 2],
        },
        pandas.Index([f"{number:02}.jpg" for number in numbers], name="image"),
    )


@pytest.fixture
def taught(cli, truth):
    """`p.annot`, on supplied vectors. The first items are answered, through a long table."""
    shown = pandas.get_dummies(truth.drop(columns="luck").astype(str)).to_numpy(float)
    noise = np.random.default_rng(1).normal(0, 0.05, shown.shape)
    np.savez("v.npz", ids=truth.index.to_numpy(str), vectors=shown + noise)
    Path("pictures").mkdir()
    for name in truth.index:
        Path("pictures", name).write_bytes(name.encode())
    cli("import", "p.annot", "pictures")
    fields = truth[:ANSWERED].drop(columns="tags").rename_axis("id")
    fields.melt(var_name="field", ignore_index=False).to_csv("first.csv")
    truth[:ANSWERED]["tags"].to_csv("tags.csv")
    for name in ("first.csv", "tags.csv", "v.npz"):
        cli("import", "p.annot", name)
    return cli
