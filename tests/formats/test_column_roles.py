import csv
import io
from pathlib import Path

import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.project import ExportOptions, OpenProject
from tests.helpers import answers, chosen, load


def table(header, cells):
    rows = [("image", header), *((f"{n}.jpg", cell) for n, cell in enumerate(cells))]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("join", [" ".join, ", ".join, "|".join, ";".join, repr])
def test_a_list_of_tags_in_a_cell(project, join):
    lists = [["dune", "salt_pan"], ["pier"], ["pier", "dune"], ["salt_pan"]]
    load(project, table("Tags", map(join, lists)))
    expected = {(f"{n}.jpg", name): 1 for n, names in enumerate(lists) for name in names}
    assert answers(project, TAGS) == expected


@pytest.mark.parametrize("both", ["Crack|Dent", '{"choices": ["Crack", "Dent"]}'])
def test_a_list_of_findings_gives_yeses_and_leaves_the_rest_open(project, both):
    load(project, table("label", ["Crack", both, "No Finding"]))
    assert project.labels.sheets[ATTRIBUTES].values.tolist() == [[1, -1], [1, 1], [0, 0]]


@pytest.mark.parametrize(
    "options", [["Navy Blue", "Blue"], ["Paris, France", "Lyon, France"], ["0-2", "3-9"]]
)
def test_options_are_not_taken_for_lists(project, options):
    load(project, table("kind", options * 2))
    assert chosen(project, "kind") == options * 2


@pytest.mark.parametrize(("role", "count"), [("tags", 1), ("words", 2)])
def test_spaces_that_may_be_part_of_names_are_asked_about(cli, role, count):
    Path("t.csv").write_text(table("tags", ["red car", "red bus", "blue car", "blue bus"]))
    assert "HEADER=words" in cli("import", "p.annot", "t.csv", fails=True)
    assert f"{role}: tags" in cli("import", "p.annot", "t.csv", "--column", f"TAGS={role}")
    cli("export", "p.annot", "out.csv", "--fields", "--values", "answers")
    cli("import", "back.annot", "out.csv")
    with OpenProject(Path("p.annot")) as project, OpenProject(Path("back.annot")) as back:
        assert len(answers(project, TAGS)) == 4 * count
        assert answers(back, TAGS) == answers(project, TAGS)


def test_a_person_can_say_what_each_column_is(cli):
    Path("t.csv").write_text("shot,kind,size,lid,category\na.jpg,jug,40,1,x\nb.jpg,pot,41,0,y\n")
    assert "--column" in cli("import", "p.annot", "t.csv", fails=True)
    roles = ["shot=image", "kind=category", "size=field", "lid=text", "category=ignore"]
    cli("import", "p.annot", "t.csv", *(f"--column={role}" for role in roles))
    with OpenProject(Path("p.annot")) as project:
        assert [field.name for field in project.labels.fields] == ["category", "size"]
    cli("export", "p.annot", "out.csv", "--fields", "--values", "answers")
    assert Path("out.csv").read_text().split() == [
        "shot,kind,size,lid",
        "a.jpg,jug,40,1",
        "b.jpg,pot,41,0",
    ]


def test_a_comma_marks_thousands_beside_a_decimal_point(project):
    load(project, 'id,x,y,width,height\na,"1,200",53.5,1,1')
    assert project.labels.items.box(0) == (1200, 53.5, 1, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,x,y,width,height\na,"1,200",53,1,1', "decimals or thousands"),
        ("id,lid,spout\na,0,1\nb,1,-1", "both 0 and -1"),
        ("id,name\na,x,y\nb,x\nc,x,y\nd,x,y", "row 2.* rows 4, 5"),
        ("id,value,image\na,1,a.jpg", "needs the columns"),
    ],
)
def test_what_could_be_misread_is_refused(project, text, message):
    with pytest.raises(AnnotatorError, match=message):
        load(project, text)


def test_a_question_whose_box_was_altered_is_still_about_its_item(project):
    load(project, "id,image,x,y,width,height,lid\na,a.jpg,0,0,5,5,")
    filled = "id,attribute,value,image,x,y,width,height\na,lid,1,a.jpg,50,50,5,5"
    assert "another box" in " ".join(load(project, filled, "asked.csv"))
    assert answers(project) == {("a", "lid"): 1} and len(project.labels.items) == 1


@pytest.mark.parametrize("name", ["out.json", "out.xml", "out.arff"])
def test_an_export_says_that_it_has_no_notes(project, name):
    load(project, "image,note,lid\na.jpg,look again,1")
    written = project.export(project.path.with_name(name), ExportOptions(values="answers"))
    assert "1 note left out." in written.warnings


def test_arff_is_written_for_a_project_with_no_items(project):
    project.edit(operations.add_terms, ATTRIBUTES, ["lid"])
    out = project.path.with_name("out.arff")
    project.export(out, ExportOptions(values="answers"))
    assert out.read_text("utf-8").split("@ATTRIBUTE")[1].split() == ["lid", "{0,", "1}", "@DATA"]


def test_arff_refuses_a_name_that_its_list_of_labels_cannot_hold(project):
    load(project, "id,lid\na,1")
    project.edit(operations.rename_term, ATTRIBUTES, 0, "lid\x01")
    with pytest.raises(AnnotatorError, match="control character"):
        project.export(project.path.with_name("out.arff"), ExportOptions(values="answers"))
