"""Schemas, questions and exports by field, through the commands."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import yaml

import annotator
from annotator.project import OpenProject
from tests.helpers import chosen, draw_pictures, read_csv

SCHEMA = """\
guideline: Judge what you can see.
fields:
  category: [Shirts, Jeans]
  colour: [Black, Navy Blue]
  striped: yes/no
  sleeve:
    options: {short: Ends above the elbow, long: Reaches the wrist}
    guideline: Judge the garment.
    only for: {category: [Shirts]}
tags: [outdoor, studio]
"""


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def imported(cli, name, text, *options, fails=False):
    Path(name).write_text(text, "utf-8")
    return cli("import", "p.annot", name, *options, fails=fails)


def exported(cli, *options):
    cli("export", "p.annot", "out.csv", "--fields", *options)
    return read_csv("out.csv")


def chosen_in_file(name):
    with OpenProject(Path("p.annot")) as project:
        return chosen(project, name)


@pytest.fixture
def shop(cli):
    imported(cli, "schema.yaml", SCHEMA)
    imported(cli, "items.csv", "id\na\nb\nc\n")
    return cli


def test_a_schema_comes_back_as_it_was(shop):
    assert "Nothing new" in shop("import", "p.annot", "schema.yaml")
    shop("export", "p.annot", "again.yaml")
    assert yaml.safe_load(Path("again.yaml").read_text()) == yaml.safe_load(SCHEMA)


def test_questions_go_out_by_field_and_come_back(shop):
    shop("ask", "p.annot", "q.csv", "--count", 99, "--fields")
    asked = read_csv("q.csv")
    assert list(asked[0])[:5] == ["id", "field", "value", "options", "image"]
    assert {row["options"] for row in asked if row["field"] == "colour"} == {"Black;Navy Blue"}
    assert len({(row["id"], row["field"]) for row in asked}) == len(asked) == 12
    said = {
        ("a", "category"): "jeans",
        ("a", "colour"): " navy blue",
        ("b", "colour"): "can't tell",
        ("b", "striped"): "yes",
    }
    write_rows("q.csv", [row | {"value": said.get((row["id"], row["field"]), "")} for row in asked])
    assert "with 3 answers" in shop("import", "p.annot", "q.csv")
    assert chosen_in_file("colour") == ["Navy Blue", None, None]
    shop("ask", "p.annot", "q.csv", "--count", 99, "--fields")
    again = {(row["id"], row["field"]) for row in read_csv("q.csv")}
    assert ("c", "colour") in again and not again & {*said, ("a", "sleeve")}
    counts = json.loads(shop("info", "p.annot", "--json"))
    assert counts["fields"] == 4 and 0 < counts["expected_wrong"] < 8


@pytest.mark.parametrize(
    ("name", "text", "causes"),
    [
        (
            "q.csv",
            "id,field,value\na,colour,Black\nb,colour,Pink\n",
            ["“Pink”, given for b, is no option"],
        ),
        ("q.csv", "id,field,value\na,colour,Black\nb,size,S\n", ["“size” is no field"]),
        ("q.csv", "id,field,value\na,colour,Black\na,colour,Navy Blue\n", ["row 3", "contradicts"]),
        ("s.yaml", "fields:\n  a: yes/no\n  A: [x, y]\n", ["line 3", "repeated from line 2"]),
        (
            "s.yaml",
            "fields:\n  a:\n    - x\n    - y\n    - X\n",
            ["line 5", "repeated from line 3"],
        ),
        ("s.yaml", "fields:\n  a: [x, y\n  b: yes/no\n", ["line 3", "not valid YAML"]),
        ("s.yaml", "fields:\n  a: {options: [x, y], only for: {b: [x]}}\n", ["line 2", "no field"]),
        (
            "s.yaml",
            "fields:\n"
            "  a: {options: [x, y], only for: {b: [x]}}\n"
            "  b: {options: [x, y], only for: {a: [x]}}\n",
            ["line 3", "circle"],
        ),
    ],
)
def test_bad_input_names_its_line_and_changes_nothing(shop, name, text, causes):
    before = Path("p.annot").read_bytes()
    message = imported(shop, name, text, fails=True)
    assert all(cause in message for cause in causes), message
    assert Path("p.annot").read_bytes() == before


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_options_that_look_like_other_things_stay_text(cli, ending):
    options = ["no", "off", "007", "NA", "=1+1", "1.50"]
    imported(cli, "s.yaml", f"fields:\n  code: [{', '.join(options)}]\n")
    rows = [f"i{number},code,{option}" for number, option in enumerate(options)]
    imported(cli, "q.csv", "\n".join(["id,field,value", *rows]))
    cli("export", "p.annot", f"out.{ending}", "--fields", "--values", "answers")
    cli("export", "p.annot", "again.yaml")
    Path("p.annot").rename("first.annot")
    for source in ("again.yaml", f"out.{ending}"):
        cli("import", "p.annot", source)
    assert chosen_in_file("code") == options


def test_a_table_comes_back_with_its_own_columns_and_its_gaps_filled(cli):
    rows = ["SKU note,Colour,filename,on sale,class", "x y z 1,red,a.jpg,1,cup"]
    rows += ["x y z 2,blue,b.jpg,0,pot", "x y z 3,red,c.jpg,,cup"]
    rows += [f"x y z {n},,{n}.jpg,," for n in range(4, 9)]
    imported(cli, "t.csv", "\n".join(rows))
    table = exported(cli, "--fill", "--no-sources")
    assert Path("out.csv").read_text().splitlines()[:3] == rows[:3]
    assert all(all(row.values()) for row in table)
    assert "Nothing new" in cli("import", "p.annot", "out.csv")
    cli("export", "p.annot", "same.csv", "--fields", "--values", "answers")
    assert Path("same.csv").read_text().splitlines() == rows

    cli("export", "p.annot", "sure.csv", "--fields", "--values", "probabilities", "--fill")
    table = read_csv("sure.csv")
    assert list(table[0])[1:3] == ["Colour", "Colour confidence"]
    assert table[0]["Colour confidence"] == "1" and 0.5 <= float(table[5]["Colour confidence"]) < 1
    cli("import", "p.annot", "sure.csv")
    assert chosen_in_file("colour") == ["red", "blue", "red", *[None] * 5]


def test_a_field_that_does_not_apply_stays_empty(shop):
    imported(shop, "t.csv", "id,category,sleeve\na,Shirts,long\nb,Jeans,\nc,Shirts,\n")
    assert [row["sleeve"] for row in exported(shop, "--fill")] == ["long", "", "long"]
    shop("export", "p.annot", "plain.csv", "--no-fields", "--fill")
    assert [row["sleeve=long"] for row in read_csv("plain.csv")] == ["1", "0", "1"]


@pytest.mark.parametrize("schema_first", [True, False])
def test_a_schema_makes_a_field_of_a_column_with_many_values(cli, schema_first):
    brands = [f"brand {number}" for number in range(500)]
    files = {
        "s.yaml": yaml.safe_dump({"fields": {"brand": brands}}),
        "t.csv": "\n".join(["id,brand", *(f"i{n},{b}" for n, b in enumerate(brands)), "new,"]),
    }
    for name in list(files)[:: 1 if schema_first else -1]:
        imported(cli, name, files[name])
    assert chosen_in_file("brand") == [*brands, None]
    table = exported(cli, "--fill", "--no-sources")
    assert list(table[0]) == ["id", "brand"] and table[-1]["brand"] in brands


def test_a_later_file_may_replace_a_files_choice_but_not_a_persons(shop):
    imported(shop, "first.csv", "id,field,value\na,colour,Black\n")
    with annotator.Project("p.annot") as project:
        project.answer("b", "colour", "Black")
    said = imported(
        shop, "second.csv", "id,colour\na,Navy Blue\nb,Navy Blue\nc,Nvy\n", "--replace", "--extend"
    )
    assert chosen_in_file("colour") == ["Navy Blue", "Black", "Nvy"]
    assert "b (colour)" in said


@pytest.mark.parametrize(
    ("out", "format", "spelling"),
    [
        ("out.xml", "cvat", "<input_type>select</input_type>"),
        ("out.json", "coco", '"colour":"blue"'),
        ("out", "labelme", '"colour":"blue"'),
    ],
)
@pytest.mark.parametrize("box", ["5,5,40,30", ",,,"])
def test_annotation_formats_hold_a_field_as_one_value(cli, out, format, spelling, box):
    draw_pictures(Path("pictures"), 3)
    rows = [
        f"pictures/discs/0{number}.png,{box},{rest}"
        for number, rest in enumerate(["cup,red", "pot,blue", ","])
    ]
    imported(cli, "t.csv", "\n".join(["image,x,y,width,height,category,colour", *rows]))
    cli("export", "p.annot", out, "--format", format, "--fill")
    files = [Path(out)] if Path(out).is_file() else Path(out).rglob("*.json")
    assert spelling in "".join("".join(file.read_text().split()) for file in files)
    Path("p.annot").rename("first.annot")
    cli("import", "p.annot", out, "--images", ".")
    assert chosen_in_file("colour") == ["red", "blue", None]
    assert chosen_in_file("category") == ["cup", "pot", None]


def test_formats_of_numbers_have_a_column_for_each_option(shop):
    shop("export", "p.annot", "out.npz")
    assert "colour=Black" in np.load("out.npz")["attributes"]


def test_python_answers_and_reads_by_field(shop):
    with annotator.Project("p.annot") as project:
        project.answer("a", "colour", "Black")
        project.answer("a", "Colour", "navy blue")
        project.answer("a", "category", "Jeans")
        project.answer("b", "striped", True)
        with pytest.raises(annotator.AnnotatorError, match="no option"):
            project.answer("b", "colour", "Pink")
        frame = project.frame("answers", fields=True)
        assert list(frame) == ["category", "colour", "striped", "sleeve"]
        assert frame.loc["a", "colour"] == "Navy Blue" and frame.loc["b", "striped"] == 1
        assert frame.notna().sum().sum() == 3
        assert project.frame(fill=True)["colour"].tolist() == ["Navy Blue"] * 3
        assert project.frame(fields=False, fill=True).loc["a", "colour=Black"] == 0
        project.answer("a", "colour", None)
        assert project.frame("answers", fields=True)["colour"].isna().all()


def test_a_schema_may_be_written_in_braces(cli):
    imported(cli, "s.yaml", json.dumps(yaml.safe_load(SCHEMA)))
    cli("export", "p.annot", "from braces.yaml")
    Path("plain.yaml").write_text(SCHEMA)
    cli("import", "plain.annot", "plain.yaml")
    cli("export", "plain.annot", "from plain.yaml")
    assert Path("from braces.yaml").read_text() == Path("from plain.yaml").read_text()
