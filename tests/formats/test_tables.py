import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS, SheetKind
from annotator.project import ExportOptions
from tests.helpers import answers, load, read_csv

CLEAN = """id,image,x,y,width,height,category,tags,café,NA
007,a.jpg,1.5,2,3,4,null,NA,1,0
b,b.jpg,,,,,,,,1
"""
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace("1.5", "1,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "title and gaps": "Survey, 2026\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "capitals": CLEAN.replace("id,image,x,y,width", "ID,Image,X,Y,WIDTH"),
    "spaces": CLEAN.replace(",", " , "),
    "words": CLEAN.replace("NA,1,0", "NA,TRUE,No").replace(",,1\n", ",?,1.0\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("text", [CLEAN, *SAVED.values()], ids=["clean", *SAVED])
def test_tables_as_people_save_them_read_the_same(project, text):
    load(project, text)
    assert answers(project) == {("007", "café"): 1, ("007", "NA"): 0, ("b", "NA"): 1}
    assert answers(project, TAGS) == {("a.jpg", "NA"): 1}
    assert project.labels.items.box(0) == (1.5, 2, 3, 4)
    assert list(project.labels.categories.name) == ["null"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nid,a\np,1\n\nq,maybe\n", "row 6, column “a”: “maybe”"),
        ("id,a\np,0.25\nq,0.5\n", "row 2, column “a”.*Probabilities"),
        ("id,a\np,1\np,0\n", "row 3, column “id”.*row 2 already"),
        ("id,a\np,1\nTotal,1\n", "row 3.*totals"),
        ("id,a\n,1\n", "row 2, column “id”"),
        ("id,a\np,1,1\n", "row 2.*more cells"),
        ("id,a,A\np,1,1\n", "column 3: a second"),
        ('id,a\np,1\n"q,1\n', "row 3.*quote"),
        ("image,x,y,width,height\np,1,2,,4\n", "row 2, column “width”"),
        ("image,x,y,width,height\np,1,2,3,-4\n", "row 2, column “height”.*negative"),
        ("id,attribute,value\np,a,1\np,A,0\n", "row 3, column “value”.*row 2"),
        ("id,attribute,value\np,,1\n", "row 2, column “attribute”"),
        ("name,a\np,1\n", "no header"),
        ("", "the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not a text table"),
    ],
)
def test_a_bad_table_names_the_place_and_changes_nothing(project, text, message):
    with pytest.raises(AnnotatorError, match=rf"table\.csv.*{message}"):
        load(project, text)
    assert project.revision == 0


def test_a_long_table_may_number_its_categories(project):
    load(project, "id,field,value\np,category,0\nq,category,1\n")
    assert list(project.labels.fields.find("category").options) == ["0", "1"]


def test_columns_that_are_not_attributes_are_listed(project):
    warnings = load(project, ",id,empty,comment\n0,p,,fine\n1,q,,odd\n")
    assert list(project.labels.attributes.name) == ["empty"]
    assert project.labels.items.extra[1] == '{"table":{"comment":"odd"}}'
    assert "column 1" in warnings[0] and list(project.labels.details()) == ["comment"]


def test_a_long_export_tells_answers_from_estimates_and_only_answers_return(project, tmp_path):
    load(project, "id,a\np,1\nq,0\nr,\n", author="ann")
    project.export(tmp_path / "long.csv", ExportOptions(format="long", fields=False, fill=True))
    rows = read_csv(tmp_path / "long.csv")
    assert [(r["source"], r["author"]) for r in rows] == [("imported", "ann")] * 2 + [
        ("estimate", "")
    ]
    assert 0 < float(rows[2]["probability"]) < 1
    warnings = load(project, (tmp_path / "long.csv").read_bytes(), "back.csv", absent_is_no=True)
    assert answers(project) == {("p", "a"): 1, ("q", "a"): 0}
    assert "1 estimate in the file" in warnings[0]


@pytest.mark.parametrize("what", SheetKind)
def test_a_completed_table_gives_its_estimates_only_on_request(project, tmp_path, what):
    load(project, "image,tags,a\np,sky,1\nq,sea,0\nr,,\n")
    project.export(tmp_path / "done.csv", ExportOptions(what, fill=True))
    header, *rows = (tmp_path / "done.csv").read_text().splitlines()
    resaved = "\n".join([header, *reversed(rows)]).replace(",", "\t")
    before = answers(project, what)
    load(project, resaved, "copy.tsv")
    assert answers(project, what) == before
    load(project, resaved, "copy.tsv", accept_estimates=True)
    assert len(answers(project, what)) == (3 if what == "attributes" else 6)


def test_exports_leave_out_excluded_items_and_keep_open_cells_open(project, tmp_path):
    load(project, "id,a,b\np,1,\nq,0,0\n")
    project.edit(operations.set_excluded, np.array([1]), True)
    project.export(tmp_path / "out.npz", ExportOptions(values="answers"))
    with np.load(tmp_path / "out.npz") as saved:
        assert (saved["ids"].tolist(), saved["attributes"].tolist()) == (["p"], ["a", "b"])
        np.testing.assert_equal(saved["values"], [[1, np.nan]])


def test_what_a_spreadsheet_would_run_is_written_as_text(project, tmp_path):
    load(project, "id,=a,-b\n@p,1,0\n")
    project.export(tmp_path / "out.csv", ExportOptions(values="answers"))
    (row,) = read_csv(tmp_path / "out.csv")
    assert (row["id"], row["'=a"], row["'-b"]) == ("'@p", "1", "0")
