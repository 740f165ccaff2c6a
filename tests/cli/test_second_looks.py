"""`ask --second-looks`, and the import of what it writes."""

import csv
from pathlib import Path

import numpy as np
import pytest

from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.labels.records import NO, YES
from annotator.project import OpenProject
from tests.helpers import answers, choose, chosen, read_csv

SLIPS = {("0", "colour"): "blue", ("1", "round"): "no", ("2", "category"): "b"}


def fill_in(values):
    rows = [row | {"value": values.get((row["id"], row["field"]), "")} for row in read_csv("q.csv")]
    with open("q.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def asked_again(cli):
    cli("ask", "p.annot", "q.csv", "--count", 30, "--second-looks")
    rows = [row for row in read_csv("q.csv") if row["answer to check"]]
    return {(row["id"], row["field"]): row["answer to check"] for row in rows}


def standing():
    with OpenProject(Path("p.annot")) as project:
        return [chosen(project, name)[int(item)] for item, name in SLIPS]


@pytest.fixture
def slipped(cli):
    """Three easy fields, on each of which a person has slipped once."""
    traits = np.random.default_rng(0).integers(2, size=(200, 3))
    traits[:3] = [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
    rows = [
        f"{item},{('red', 'blue')[colour]},{is_round},{'ab'[kind]}" if item < 195 else f"{item},,,"
        for item, (colour, is_round, kind) in enumerate(traits)
    ]
    Path("s.yaml").write_text("fields: {colour: [red, blue], round: yes/no}")
    Path("t.csv").write_text("\n".join(["id,colour,round,category", *rows]))
    np.savez("v.npz", ids=np.arange(200).astype(str), vectors=traits)
    for name in ("s.yaml", "t.csv", "v.npz"):
        cli("import", "p.annot", name)
    with OpenProject(Path("p.annot")) as project:
        for (item, name), value in SLIPS.items():
            choose(project, item, name, value)
    return cli


def test_only_the_flag_asks_again(slipped):
    slipped("ask", "p.annot", "q.csv", "--count", 30, "--fields")
    assert {row["id"] for row in read_csv("q.csv")} == set(map(str, range(195, 200)))
    assert "answer to check" not in read_csv("q.csv")[0]
    assert asked_again(slipped) == SLIPS


def test_a_second_look_mends_or_keeps_and_is_the_last(slipped):
    asked_again(slipped)
    fill_in(dict(zip(SLIPS, ["Red", "0", "a"], strict=True)))
    assert "Warning" not in slipped("import", "p.annot", "q.csv")
    assert standing() == ["red", "no", "a"]
    slipped("import", "p.annot", "q.csv")
    assert standing() == ["red", "no", "a"]
    assert asked_again(slipped) == {}


def test_an_empty_row_and_a_newer_answer_are_left_alone(slipped):
    asked_again(slipped)
    fill_in({("0", "colour"): "blue"})
    with OpenProject(Path("p.annot")) as project:
        choose(project, "0", "colour", "red")
    assert "1 second look skipped" in slipped("import", "p.annot", "q.csv")
    assert standing() == ["red", "no", "b"]


def test_cant_tell_withdraws_the_answer_and_says_so(slipped):
    asked_again(slipped)
    fill_in(dict.fromkeys(SLIPS, "can't tell"))
    assert "the place of 3 earlier answers" in slipped("import", "p.annot", "q.csv")
    assert standing() == [None] * 3


def test_tags_get_second_looks_too(cli):
    is_sea = np.arange(120) % 2
    names = [f"{number}.png" for number in range(len(is_sea))]
    rows = [f"{name},sea,{value}" for name, value in zip(names, is_sea, strict=True)]
    Path("t.csv").write_text("\n".join(["image,tag,value", *rows]))
    np.savez("v.npz", ids=names, vectors=np.eye(2)[is_sea])
    cli("import", "p.annot", "t.csv")
    cli("import", "p.annot", "v.npz")
    with OpenProject(Path("p.annot")) as project:
        for image, value in ((0, YES), (1, NO)):
            project.edit(operations.answer, TAGS, np.array([image]), np.array([0]), value)

    def doubted():
        cli("ask", "p.annot", "q.csv", "--count", 30, "--second-looks")
        return {row["image"]: row["answer to check"] for row in read_csv("q.csv")}

    assert doubted() == {"0.png": "yes", "1.png": "no"}
    Path("q.csv").write_text("image,tag,value,answer to check\n0.png,Sea,no,yes\n1.png,sea,0,no")
    assert "Warning" not in cli("import", "p.annot", "q.csv")
    with OpenProject(Path("p.annot")) as project:
        said = answers(project, TAGS)
    assert [said[name, "sea"] for name in names[:4]] == [0, 0, 0, 1]
    Path("q.csv").write_text("image,tag,value,answer to check\n1.png,sea,yes,yes")
    assert "1 second look skipped" in cli("import", "p.annot", "q.csv")
