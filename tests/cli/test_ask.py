import csv
import json
from pathlib import Path

from PIL import Image

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import How
from annotator.project import OpenProject
from tests.helpers import draw_pictures, make_choice, read_csv


def fill_in(path, values):
    rows = [row | {"value": value} for row, value in zip(read_csv(path), values, strict=True)]
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_questions_go_out_with_crops_and_come_back_as_answers(cli):
    draw_pictures(Path("pictures"), 2)
    rows = [f"../../{i},discs/0{i}.png,{i},5,40,30,disc,," for i in range(3)]
    Path("t.csv").write_text("\n".join(["id,image,x,y,width,height,category,=a,b", *rows]))
    cli("import", "p.annot", "t.csv", "--images", "pictures")
    Path("out").mkdir()
    said = cli("ask", "p.annot", "out/q.csv", "--count", 9, "--crops", "out/crops")
    assert "Only 6 questions" in said and "1 crop not written" in said
    asked = read_csv("out/q.csv")
    assert list(asked[0])[:4] == ["id", "field", "value", "options"]
    assert len({(row["id"], row["field"]) for row in asked}) == 6
    assert {(row["value"], row["category"], row["width"]) for row in asked} == {("", "disc", "40")}
    crops = {Path("out", row["crop"]) for row in asked if row["crop"]}
    assert crops == set(Path("out/crops").iterdir()) and Image.open(min(crops)).size == (40, 30)

    fill_in("out/q.csv", ["1", "no", "can't tell", "", "", ""])
    assert "Warning" not in cli("import", "p.annot", "out/q.csv")
    counts = json.loads(cli("info", "p.annot", "--json"))
    assert [counts[name] for name in ("images", "items", "attributes", "yes", "no")] == [
        3,
        3,
        2,
        1,
        1,
    ]
    cli("ask", "p.annot", "again.csv", "--count", 9)
    cells = [{(r["id"], r["field"]) for r in t} for t in (read_csv("again.csv"), asked[3:])]
    assert cells[0] == cells[1]


def test_asking_about_tags_or_about_nothing(cli):
    Path("t.csv").write_text("image,tags\na.jpg,sky\nb.jpg,\n")
    cli("import", "p.annot", "t.csv")
    cli("ask", "p.annot", "q.csv", "--count", 5, "--what", "tags")
    assert read_csv("q.csv") == [{"image": "b.jpg", "tag": "sky", "value": ""}]
    assert "0 questions" in cli("ask", "p.annot", "none.csv", "--count", 5, "--what", "attributes")
    assert "project" in cli("ask", "p.annot", "p.annot", "--count", 5, fails=True)
    cli("ask", "p.annot", "q.csv", "--count", 0, fails=True)


def test_exports_tell_rules_and_confirmations_from_other_answers(cli):
    Path("t.csv").write_text("id,red,green,blue\np,1,,\nq,,,\nr,,,\n")
    cli("import", "p.annot", "t.csv")
    with OpenProject(Path("p.annot")) as project:
        project.edit(make_choice, "colour", [0, 1, 2])
        rows = project.labels.items.live()
        project.edit(operations.answer, ATTRIBUTES, rows[1:2], [0], 0, How.CONFIRMED)
    cli("export", "p.annot", "done.csv", "--no-fields", "--fill")
    assert all([r["red"], r["green"], r["blue"]].count("1") == 1 for r in read_csv("done.csv"))
    cli("export", "p.annot", "long.csv", "--format", "long", "--no-fields")
    assert [r["source"] for r in read_csv("long.csv") if r["id"] == "p"] == [
        "imported",
        "rule",
        "rule",
    ]
    for flag, count in (("--confirmed", 2), ("--no-confirmed", 1)):
        cli(
            "export",
            "p.annot",
            "a.csv",
            "--format",
            "long",
            "--values",
            "answers",
            "--no-fields",
            flag,
        )
        assert len(read_csv("a.csv")) == count
    assert "2 estimates in the file did not become answers" in cli("import", "p.annot", "long.csv")
