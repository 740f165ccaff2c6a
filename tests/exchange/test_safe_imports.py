"""An import changes no schema by a slip, hides no disagreement, and takes no default for work."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import annotator
from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import DISPUTED, OPEN
from annotator.project import ImportOptions, OpenProject, UnknownNames
from annotator.project.file_kinds import Undecodable
from tests.helpers import answers, choose, chosen, field_cells, load

SCHEMA = "fields: {category: [cat, dog], colour: [red, green, blue], grade: [1, 2], furry: yes/no}"


@pytest.fixture
def pets(project):
    load(project, SCHEMA, "schema.yaml")
    load(project, "id\n007\n008\n009\n", "start.csv")
    return project


@pytest.mark.parametrize(
    ("table", "named"),
    [
        (
            "id,colour,category\n007,gren,dgo\n008,unsure,\n009,red;blue,\n",
            ["“gren”", "nearest is “green”", "“unsure”", "“red;blue”", "“dgo”", "nearest is “dog”"],
        ),
        ("id,field,value\n007,colour,gren\n008,color,red\n", ["“green”", "nearest is “colour”"]),
        ("id,attribute,value\n8,furry,1\n", ["“8” is no item. The nearest is “008”"]),
        ("id,attribute,value\n008,fury,1\n", ["“fury” is no field. The nearest is “furry”"]),
        ("id,furry\n8,1\n", ["“8” is no item. The nearest is “008”"]),
    ],
)
def test_unknown_names_are_all_refused_until_they_are_to_be_added(pets, table, named):
    with pytest.raises(UnknownNames) as refusal:
        load(pets, table)
    assert [text for text in named if text not in str(refusal.value)] == []
    before = pets.info()
    load(pets, table, extend=True)
    assert any(pets.info()[key] > before[key] for key in ("items", "attributes"))


def test_a_wide_table_brings_rows_and_columns_and_coco_its_labels(pets):
    load(pets, "id,grade,tame\n007,1.0,1\nnew,2.0,0\n")
    assert chosen(pets, "grade") == ["1", None, None, "2"] and pets.labels.fields.find("tame")
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "fox"}]}
    load(pets, json.dumps(coco), "c.json")
    assert pets.labels.categories.find("fox") is not None


def test_slips_do_not_turn_a_yes_no_field_into_another(pets):
    with pytest.raises(AnnotatorError, match=r"“yse” is not .* nor is “noo”"):
        load(pets, "id,furry\n007,yse\n008,noo\n009,yse\n")


def test_python_refuses_a_slip_in_a_fields_name(pets):
    with annotator.Project(pets.path) as project:
        with pytest.raises(AnnotatorError, match="nearest is “furry”"):
            project.answer("007", "fury", True)
        project.answer("007", "fury", True, extend=True)
        assert project.frame("answers")["fury"].count() == 1


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ("NA EU AS", ("NA", "EU", "AS")),
        ("NA S XL", ("S", "XL")),
        ("yes no maybe", ("yes", "no", "maybe")),
    ],
)
def test_what_a_column_of_few_words_becomes(project, values, options):
    load(project, "id,it\n" + "".join(f"{n},{v}\n" for n, v in enumerate(values.split() * 2)))
    assert project.labels.fields.find("it").options == options


@pytest.mark.parametrize(
    "columns",
    [
        *itertools.permutations(["1,0,", "ja,nein,ja"]),
        *itertools.permutations([",,", "red,blue,red"]),
        *itertools.permutations(["red,red,", "red,blue,red"]),
        *itertools.permutations([",,", "red,red,", "red,blue,red"]),
    ],
    ids=" then ".join,
)
def test_one_name_is_one_field_in_any_order(project, columns):
    for table, values in enumerate(columns):
        rows = (f"t{table}{n},{value}\n" for n, value in enumerate(values.split(",")))
        load(project, "id,it\n" + "".join(rows), f"{table}.csv")
    assert [field.name for field in project.labels.fields] == ["it"]
    filled = sum(bool(value) for values in columns for value in values.split(","))
    assert (field_cells(project, "it").answers != OPEN).sum() == filled


def say(project, file, field, value, is_long=False, **options):
    table = f"id,field,value\n009,{field},{value}\n" if is_long else f"id,{field}\n009,{value}\n"
    (project.path.parent / file).parent.mkdir(exist_ok=True)
    return load(project, table, file, **options)


@pytest.mark.parametrize("layouts", list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize("values", ["furry yes no", "colour red blue", "category cat dog"])
def test_two_files_that_disagree_make_a_disagreement(pets, values, layouts):
    field, first, second = values.split()

    def state():
        return chosen(pets, field)[2], field_cells(pets, field).hows[2, 0] == DISPUTED

    say(pets, "ann/labels.csv", field, first, layouts[0])
    assert f"009 ({field})" in say(pets, "bob/labels.csv", field, second, layouts[1])[0]
    assert state() == (None, True)
    pets.reload()
    say(pets, "ann/labels.csv", field, first, layouts[0])
    assert state() == (None, True)
    # A file may correct itself.
    say(pets, "bob/labels.csv", field, first, layouts[1])
    assert state() == (first, False)
    say(pets, "bob/labels.csv", field, second, layouts[1])
    assert say(pets, "bob/labels.csv", field, second, layouts[1], replace=True) == []
    assert state() == (second, False)
    pets.undo()
    choose(pets, "009", field, first)
    say(pets, "cy.csv", field, second, replace=True)
    assert state() == (first, False)


def test_a_category_that_came_with_its_item_can_be_disputed_too(project):
    load(project, "id,category\na,cat\nb,dog\n", "ann.csv")
    load(project, "id,category\na,dog\nb,dog\n", "bob.csv")
    assert chosen(project, "category") == [None, "dog"]
    load(project, "id,category\na,dog\nb,cat\n", "ann.csv")
    assert chosen(project, "category") == ["dog", None]


def cvat(*boxes):
    """Cars are red and buses blue by default, and neither is parked."""
    spec = "<attribute><name>{}</name><input_type>{}</input_type><default_value>{}</default_value>"
    spec += "<values>{}</values></attribute>"
    labels = "".join(
        f"<label><name>{name}</name><attributes>"
        + spec.format("paint", "select", paint, "red\nblue")
        + spec.format("parked", "checkbox", "false", "false")
        + "</attributes></label>"
        for name, paint in (("car", "red"), ("bus", "blue"))
    )
    shapes = "".join(
        f'<box label="{label}" xtl="{place}" ytl="0" xbr="9" ybr="9">'
        f'<attribute name="paint">{paint}</attribute>'
        f'<attribute name="parked">{parked}</attribute></box>'
        for place, (label, paint, parked) in enumerate(map(str.split, boxes))
    )
    meta = f"<meta><task><labels>{labels}</labels></task></meta>"
    image = f'<image name="a.png" width="9" height="9">{shapes}</image>'
    return f"<annotations>{meta}{image}</annotations>"


def test_untouched_cvat_boxes_give_no_answers(project):
    text = cvat(*["car red false", "bus blue false"] * 3)
    assert any("--defaults answers" in warning for warning in load(project, text, "a.xml"))
    assert answers(project) == {}
    load(project, text, "a.xml", defaults="answers")
    assert chosen(project, "paint") == ["red", "blue"] * 3 and set(chosen(project, "parked")) == {
        "no"
    }


@pytest.mark.parametrize(
    ("defaults", "paints", "parked"),
    [
        ("auto", [None, "blue", None, "blue"], [None, "no", None, "yes"]),
        ("open", [None, "blue", None, None], [None, None, None, "yes"]),
    ],
)
def test_each_cvat_label_has_its_own_default(project, defaults, paints, parked):
    text = cvat("car red false", "car blue false", "bus blue false", "bus blue true")
    load(project, text, "a.xml", defaults=defaults)
    assert (chosen(project, "paint"), chosen(project, "parked")) == (paints, parked)


def test_a_coco_column_of_noes_alone_stays_open(project):
    notes = [
        {
            "id": n,
            "image_id": 1,
            "bbox": [n, 1, 2, 2],
            "attributes": {"occluded": False, "wet": n == 1},
        }
        for n in range(3)
    ]
    load(project, json.dumps({"images": [{"id": 1, "file_name": "a.png"}], "annotations": notes}))
    assert answers(project) == {("0", "wet"): 0, ("1", "wet"): 1, ("2", "wet"): 0}


def import_folder(project, *names, part=""):
    for name in names:
        (path := project.path.parent / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(path)
    project.commit(project.read_source(project.path.parent / "data" / part, ImportOptions())[0])
    rows = project.labels.items.live()
    return list(
        zip(project.labels.items.split[rows], project.labels.category_names(rows), strict=True)
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Testing/dog/1.png train/cat/1.png", [("Testing", "dog"), ("train", "cat")]),
        ("cat/val2017/1.png dog/train2017/1.png", [("val2017", "cat"), ("train2017", "dog")]),
        ("train/1.png valid/1.png", [("train", ""), ("valid", "")]),
        ("bus/1.png train/1.png", [("", "bus"), ("", "train")]),
        ("train/bus/1.png train/train/1.png", [("train", "bus"), ("train", "train")]),
    ],
)
def test_folders_named_after_splits_are_splits(project, names, expected):
    assert import_folder(project, *names.split()) == expected


def test_a_split_folder_that_is_imported_alone_is_a_split(project):
    assert import_folder(project, "train/1.png", "test/2.png", part="test") == [("test", "")]


def test_test_answers_are_learnt_from_only_on_request(cli):
    signs = np.arange(90) % 2
    splits = np.repeat(["train", "Test", "validation"], 30)
    rows = (f"{n},{splits[n]},{signs[n] if 30 <= n < 80 else ''}\n" for n in range(90))
    Path("t.csv").write_text("id,split,lid\n" + "".join(rows))
    vectors = signs[:, None] + np.random.default_rng(0).normal(0, 0.1, (90, 4))
    np.savez("v.npz", ids=np.arange(90).astype(str), vectors=vectors)
    for name in ("t.csv", "v.npz"):
        cli("import", "p.annot", name)
    for flags, is_learnt in (
        ([], False),
        (["--learn-from", "all"], True),
        (["--learn-from", "auto"], False),
    ):
        cli("complete", "p.annot", *flags)
        with OpenProject(Path("p.annot")) as project:
            chances = project.estimates(ATTRIBUTES).values[:30, 0]
        assert (np.ptp(chances) > 0.5) == is_learnt


@pytest.mark.parametrize(
    ("word", "encoding"), [("красный", "cp1251"), ("κόκκινο", "cp1253"), ("doré", "cp1252")]
)
def test_text_that_is_not_unicode_needs_its_encoding(cli, word, encoding):
    Path("t.csv").write_bytes(f"id,colour\na,blue\nb,{word}\n".encode(encoding))
    said = cli("import", "p.annot", "t.csv", fails=True)
    assert "line 3" in said and "--encoding" in said
    with annotator.Project("p.annot", create=True) as project:
        project.add("t.csv", encoding=encoding)
        assert list(project.frame("answers")["colour"]) == ["blue", word]


def test_a_folder_of_such_files_is_refused_and_not_taken_for_bare_pictures(project):
    document = {"imagePath": "a.png", "shapes": [], "flags": {"кот": True}}
    (project.path.parent / "data").mkdir()
    text = json.dumps(document, ensure_ascii=False)
    (project.path.parent / "data/a.json").write_bytes(text.encode("cp1251"))
    with pytest.raises(Undecodable):
        import_folder(project, "a.png")


def test_new_rows_whose_names_begin_with_digits_are_no_slips(cli):
    for name in ("10476.jpg", "10478.jpg"):
        Path("t.csv").write_text(f"id,lid\n{name},1\n")
        said = cli("import", "p.annot", "t.csv")
    assert "2 items" in said


def test_a_lone_folder_names_a_category_that_is_known(cli):
    for name in ("train/cat/1.jpg", "train/dog/2.jpg", "val/Cat/3.jpg"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(name)
    with annotator.Project("p.annot", create=True) as project:
        project.add("train")
        project.add("val")
        assert project.frame("answers")["category"].tolist() == ["cat", "dog", "cat"]


def test_a_refusal_in_python_names_the_argument_that_helps(cli):
    Path("t.csv").write_text("id,цвет\na,1\n", "cp1251")
    refusal = pytest.raises(annotator.AnnotatorError, match='encoding="cp1252"')
    with annotator.Project("p.annot", create=True) as project, refusal:
        project.add("t.csv")
