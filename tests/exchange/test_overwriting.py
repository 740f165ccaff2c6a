"""Only a file that was written here, and that nobody has changed, is replaced unasked."""

from pathlib import Path

import pandas
import pytest

COMMANDS = {
    "q.csv": ["ask", "--count", 5],
    "out.csv": ["export"],
    "out.json": ["export"],
    "schema.yaml": ["export"],
    "page.html": ["report"],
    "p.model": ["train"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_anothers_file_and_a_changed_one_need_overwrite(taught, name):
    verb, *flags = COMMANDS[name]
    command = verb, "p.annot", name, *flags
    path = Path(name)
    path.write_text("my notes")
    assert "--overwrite" in taught(*command, fails=True) and path.read_text() == "my notes"
    taught(*command, "--overwrite")
    taught(*command)
    path.write_bytes(changed := path.read_bytes() + b"\n")
    assert "has been changed" in taught(*command, fails=True) and path.read_bytes() == changed


def test_filled_in_questions_give_way_only_once_they_are_imported(taught):
    command = "ask", "p.annot", "q.csv", "--count", 5
    taught(*command)
    table = pandas.read_csv("q.csv")
    table.assign(value=table["options"].str.split(";").str[0]).to_csv("q.csv", index=False)
    taught(*command, fails=True)
    assert "with 5 answers" in taught("import", "p.annot", "q.csv")
    taught(*command)
    assert pandas.read_csv("q.csv")["value"].isna().all()


def test_one_changed_sidecar_stops_the_whole_export(taught):
    command = "export", "p.annot", "pictures", "--format", "captions"
    taught(*command)
    taught(*command)
    Path("pictures/50.txt").write_text("my own words")
    Path("pictures/00.txt").unlink()
    assert "50.txt has been changed" in taught(*command, fails=True)
    assert not Path("pictures/00.txt").exists()
