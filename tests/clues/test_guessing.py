"""`guess`, against a mock server and with the small local model."""

from pathlib import Path

import pytest

from annotator import Project
from annotator.guessing import running, server
from annotator.guessing.request import SMALL_MODEL
from annotator.labels.clues.hints import hint_sources, said_by
from annotator.project import OpenProject
from tests.clues.mock_server import serving
from tests.helpers import draw_pictures

pytestmark = pytest.mark.filterwarnings("ignore:.*(left empty|stay empty)")
SCHEMA = "fields: {colour: {options: {red: Like a tomato, blue: }, guideline: Of the shape}}"


@pytest.fixture
def mock(cli, tmp_path, monkeypatch):
    draw_pictures(tmp_path / "pictures", 5)
    Path("schema.yaml").write_text(SCHEMA)
    cli("import", "p.annot", "pictures", "--no-folder-categories")
    cli("import", "p.annot", "schema.yaml")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(running, "REQUESTS_AT_ONCE", 1)
    with serving() as mock:
        mock.guess = lambda *more, **options: cli(
            "guess", "p.annot", "--server", mock.url, "--model", "eye", *more, **options
        )
        yield mock


def colours():
    with Project("p.annot") as project:
        assert project.frame("answers").isna().all(axis=None)
        return list(project.frame(fill=True)["colour"])


def test_it_says_what_goes_where_counts_and_never_pays_twice(mock, cli, tmp_path):
    assert f"4 pictures will go to eye at {mock.url}" in mock.guess("--count", 4)
    assert "6 pictures will go" in mock.guess()
    assert "0 pictures will go" in mock.guess()
    assert len(mock.requests) == 10
    assert colours() == ["red", "blue", "red", "blue", "red"] * 2
    first = mock.requests[0]
    assert first["authorization"] == "Bearer sk-very-secret"
    assert "Like a tomato" in first["messages"][0]["content"][0]["text"]
    schema = first["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"colour": {"type": "string", "enum": ["red", "blue"]}}
    # The replies outlast their hints, as they do a kill.
    cli("hints", "p.annot", "--remove", "eye")
    assert "for 10 pictures" in mock.guess() and len(mock.requests) == 10
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"very-secret" not in stored and b"127.0.0.1" not in stored


def test_an_item_is_cropped_to_its_box(mock, cli):
    Path("b.csv").write_text("image,x,y,width,height\npictures/discs/00.png,60,40,30,20\n")
    cli("import", "p.annot", "b.csv")
    mock.guess()
    assert (30, 20) in [request["size"] for request in mock.requests]


def test_faults_are_retried_or_skipped_and_counted(mock, monkeypatch):
    monkeypatch.setattr(server, "RETRIES", 1)
    monkeypatch.setattr(server, "PATIENCE_SECONDS", 0.3)
    mock.faults += [429, None, 429, 429, "slow", "slow", {"refusal": "No."}, 500, None]
    mock.faults += [{"content": '{"colour": "=cmd()"}'}, b"<html>", {"content": None}, b"[]"]
    mock.faults += [{"content": 'Sure!\n```json\n{"Colour": "RED", "x": 1}\n```'}]
    printed = mock.guess()
    assert "hints from eye for 5 pictures" in printed and "2 with a malformed reply" in printed
    assert all(f"1 {own}" in printed for own in ("over the server's rate", "timed out", "refused"))
    assert "5 pictures will go" in mock.guess()


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([401], "OPENAI_API_KEY"),
        ([404], "does not serve"),
        ([307], "does not serve"),
        ([400] * 9, "in a row"),
    ],
)
def test_a_fault_that_would_fail_all_stops_it_and_keeps_what_came(mock, faults, message):
    mock.faults += [None, *faults]
    assert message in mock.guess(fails=True)
    assert len(mock.requests) <= len(faults) + 1
    assert "9 pictures will go" in mock.guess()


@pytest.mark.parametrize("server", ["localhost:11434", "file:///etc", "http://me:key@127.0.0.1/v1"])
def test_what_is_no_plain_address_is_refused(mock, cli, server):
    assert "address" in cli("guess", "p.annot", "--server", server, "--model", "eye", fails=True)


def test_the_small_local_model_scores_the_options(mock):
    Path("schema.yaml").write_text("fields: {colour: [red, blue, blue and white], round: yes/no}")
    with Project("p.annot") as project:
        project.add("schema.yaml")
        assert project.guess(model=SMALL_MODEL, count=4) == []
        assert list(project.hints()["hints"]) == [4, 4]
    with OpenProject(Path("p.annot")) as opened:
        (source,) = hint_sources(opened.labels)
        said = [said_by(source, extra, "fields") for extra in opened.labels.items.extra]
    redness = {False: [], True: []}
    for place, own in enumerate(said):
        redness[place % 5 % 2 == 0] += [own["colour"].get("red", 0)] if own else []
    assert min(redness[True]) > max(redness[False]) and not mock.requests
