import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.demo.build import build_demo
from annotator.project import OpenProject
from annotator.ui.app import system
from tests.helpers import attribute_data, chosen, draw_pictures, read_csv


def test_from_a_table_and_vectors_to_a_completed_matrix(cli):
    features, categories, truth, given = attribute_data(300, 4)
    rows = [
        f"{i:03},c{categories[i]}," + ",".join(map(str, given[i])).replace("-1", "")
        for i in range(300)
    ]
    Path("t.csv").write_text("\n".join(["id,category,a,b,c,d", *rows]))
    np.savez(
        "v.npz", ids=[f"{i:03}" for i in range(301)], vectors=np.vstack([features, features[:1]])
    )
    cli("import", "p.annot", "t.csv")
    assert "category rates" in cli("complete", "p.annot")
    assert "1 unknown id" in cli("analyse", "p.annot", "--embeddings", "v.npz")
    assert "supplied vectors" in cli("complete", "p.annot", "--method", "transductive")
    with OpenProject(Path("p.annot")) as project:
        assert project.settings.method == "transductive"
    counts = json.loads(cli("info", "p.annot", "--json"))
    assert (counts["items"], counts["yes"], counts["no"]) == (
        300,
        (given == 1).sum(),
        (given == 0).sum(),
    )

    cli("export", "p.annot", "done.csv")
    cli("export", "p.annot", "p.npz", "--values", "probabilities")
    completed = np.array([[int(row[name]) for name in "abcd"] for row in read_csv("done.csv")])
    assert (completed == given)[given >= 0].all() and (completed == truth).mean() > 0.87
    for chances, said in zip(np.load("p.npz")["values"].T, completed.T == 1, strict=True):
        assert chances[~said].max() < min(chances[said].min(), 0.5)
    assert "Nothing new" in cli("import", "p.annot", "done.csv")


def test_export_brings_stale_estimates_up_to_date(cli):
    Path("t.csv").write_text("id,a\np,0\nq,\n")
    Path("more.csv").write_text("id,a\n" + "".join(f"{i},{int(i % 5 > 0)}\n" for i in range(30)))
    for table, expected in (("t.csv", "0"), ("more.csv", "1")):
        cli("import", "p.annot", table)
        cli("export", "p.annot", "out.csv", "--fill")
        assert read_csv("out.csv")[1]["a"] == expected


@pytest.mark.parametrize("tagger", ["auto", "ssplsa"])
def test_from_a_folder_to_suggested_tags(cli, tmp_path, tagger):
    draw_pictures(tmp_path / "pictures")
    rows = [f"discs/{i:02}.png,{'grass' if i < 5 else 'sand'}" for i in range(10)]
    Path("tags.csv").write_text("\n".join(["image,tags", *rows]))
    cli("import", "p.annot", "pictures")
    cli("import", "p.annot", "tags.csv", "--images", "pictures", "--absent", "no")
    assert "20 of 20" in cli("analyse", "p.annot", "--encoder", "classic")
    cli("complete", "p.annot", "--tagger", tagger, "--vocabulary", "classic")
    cli("export", "p.annot", "out.csv", "--what", "tags")
    assert [row["grass"] for row in read_csv("out.csv")[10:]] == ["1"] * 5 + ["0"] * 5
    cli("export", "p.annot", "items.csv")
    assert {row["category"] for row in read_csv("items.csv")} == {"discs", "squares"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import new.annot bad.csv", "bad.csv, row 3, column “a”"),
        ("import new.annot gone.csv", "gone.csv: No such file"),
        ("import p.annot t.csv --images nowhere", "nowhere: no such folder"),
        ("import t.csv t.csv", "t.csv: not an annotator project"),
        ("info gone.annot", "gone.annot: No such file"),
        ("export p.annot nowhere/out.csv", "out.csv: No such file"),
        ("export p.annot p.annot --format wide", "cannot take the place"),
        ("export p.annot out.doc", "out.doc: its ending"),
        ("analyse p.annot --embeddings t.csv", "t.csv: not an NPZ"),
        ("analyse p.annot --embeddings nan.npz", "NaN or infinity in the vector of p"),
        ("analyse p.annot --embeddings pickled.npz", "plain text array"),
        ("complete p.annot --method magic", "magic"),
        ("gone", "gone: no such file or folder"),
    ],
)
def test_a_failure_names_file_and_cause_and_changes_nothing(cli, tmp_path, arguments, message):
    Path("t.csv").write_text("id,a\np,1\n")
    Path("bad.csv").write_text("id,a\np,1\nq,2\n")
    np.savez("nan.npz", ids=["p"], vectors=[[np.nan]])
    np.savez("pickled.npz", ids=np.array(["p"], object), vectors=[[1]])
    cli("import", "p.annot", "t.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert message in cli(*arguments.split(), fails=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_missing_qt_library_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(system.ALWAYS, "libnot-there.so.0", "libnot-there0")
    with pytest.raises(AnnotatorError, match=r"sudo apt-get install libnot-there0$"):
        system.check_system(needs_screen=False)


def test_the_window_imports_no_model_library_and_the_command_line_no_qt():
    for module, banned in (
        ("ui.app.application", "torch sklearn scipy cv2"),
        ("cli.main", "PySide6 torch"),
    ):
        code = f"import sys, annotator.{module}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        assert f"annotator.{module}" in loaded and not set(banned.split()) & set(loaded)


def test_the_demo_is_partly_answered(tmp_path):
    build_demo(tmp_path / "demo.annot", pictures=20)
    with OpenProject(tmp_path / "demo.annot") as project:
        counts = project.info()
        assert all(project.image_path(image).is_file() for image in range(20))
        colours = chosen(project, "colour")
    assert None in colours and len(set(colours)) > 2
    assert min(counts.values()) > 0
    assert counts["yes"] + counts["no"] < counts["items"] * counts["attributes"] / 2


def test_apascal_imports_whole(cli, shared_data):
    cli(
        "import",
        "a.annot",
        shared_data / "apascal/table.csv",
        "--images",
        shared_data / "apascal/images",
    )
    counts = json.loads(cli("info", "a.annot", "--json"))
    assert (counts["items"], counts["attributes"]) == (12_062, 64)
    assert counts["yes"] + counts["no"] == 12_062 * 64
