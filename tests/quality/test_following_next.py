"""Aims, and the way to them by `ask` and `import`, on synthetic vectors with simulated answers."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from annotator import Project
from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Vectors
from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_operations import rename_field
from annotator.labels.edits.guideline_operations import set_aim
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES
from annotator.labels.views.aims import aim_of
from annotator.project import OpenProject
from tests.helpers import choose, chosen, load, read_csv

COUNT = 800
EVERY = np.arange(COUNT)


@pytest.fixture
def truth(project):
    """By field, each item's value. The vectors show `seen`, and say nothing of `unseen`."""
    random = np.random.default_rng(0)
    seen = random.integers(3, size=COUNT)
    vectors = random.normal(size=(COUNT, 16)) + 0.7 * random.normal(size=(3, 16))[seen]
    draft = Draft(project.labels, "simulated")
    rows = draft.add("items", COUNT, id=list(map(str, EVERY)))
    draft.edit.vectors.append(Vectors("items", rows, vectors.astype(np.float32)))
    project.commit(draft.edit)
    project.edit(apply_schema, typed_schema("seen: a, b, c; unseen: a, b, c"))
    return {"seen": seen, "unseen": random.choice(3, COUNT, p=[0.5, 0.3, 0.2])}


def answer(project, truth, name, rows):
    project.edit(field_answers.choose, project.labels.fields.find(name), rows, truth[name][rows])


def test_a_field_that_the_vectors_do_not_show_is_given_up_early(project, truth, cli):
    for name in truth:
        answer(project, truth, name, EVERY[:100])
    project.close()
    info = json.loads(cli("info", project.path, "--json"))
    seen, unseen = info["quality"]["fields"].values()
    assert info["next"] == "answer" and info["quality"]["table"]["rows_right"] < 65
    assert seen["state"] != "out of reach" == unseen["state"] and not unseen["learnt"]
    assert 450 < unseen["answers_needed"] <= 700 and 40 <= unseen["lower_aim"] <= 65
    printed = cli("quality", project.path)
    assert "has not learnt “unseen”" in printed and "“seen”" not in printed
    assert "No estimate has been checked" in cli("export", project.path, "early.csv")


def test_a_field_whose_first_answers_happen_to_be_alike_is_asked_further(project, truth):
    project.edit(apply_schema, typed_schema("size: usual, odd"))
    truth["size"] = (truth["seen"] == 2).astype(int)
    answer(project, truth, "size", np.flatnonzero(truth["size"] == 0)[:12])
    for name in ("seen", "unseen"):
        answer(project, truth, name, EVERY[:60])
    size = project.quality().fields[-1]
    # The model is sure, and wrong about a third of the items.
    assert size.doubts.score(size.doubts.expected) > 95 > size.score.value and not size.is_learnt
    # An aim that seems reached needs answers all the same.
    project.edit(set_aim, project.labels.fields.find("size"), 85)
    size = project.quality().fields[-1]
    assert size.score.value > size.aim and size.work.answers == 48
    project.close()
    with Project(project.path) as opened:
        assert "size" in set(opened.ask(100)["field"])


def test_asking_and_importing_ends_in_a_proven_export(project, truth, cli, tmp_path):
    load(project, "aim: 93\nfields:\n  unseen: {aim: 0}", "schema.yaml")
    project.close()
    steps = []
    with Project(project.path) as opened:
        opened._project.checking.random = np.random.default_rng(0)
        while (step := opened.quality()["next"]) != "export":
            steps.append(step)
            asked = opened.ask(40)
            asked["value"] = ["abc"[truth[own.field][int(own.id)]] for own in asked.itertuples()]
            asked.to_csv(path := tmp_path / f"{len(steps)}.csv", index=False)
            opened.add(path)
        seen = opened.quality()["fields"]["seen"]
    assert steps[0] == "answer" and "check" in steps and seen["answers"] < 500
    assert "Checks bear out every aim" in cli("export", project.path, "out.csv")
    exported = ["abc".index(row["seen"]) for row in read_csv("out.csv")]
    assert 92 <= seen["low"] <= 100 * np.mean(exported == truth["seen"]) <= seen["high"]
    cli("report", project.path, "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Checks bear out every aim" in page and "confidence sequences" in page


def test_aims_go_through_the_schema_and_a_merge(project, truth, tmp_path, cli):
    load(project, "aim: 90 %\ntags aim: 70\nfields:\n  seen: {options: [a], aim: '97,5'}", "s.yaml")
    part, _ = project.split(tmp_path, ["al", "bo"], 0)
    with OpenProject(part) as own:
        own.edit(set_aim, own.labels.fields.find("unseen"), 60)
    project.edit(rename_field, project.labels.fields.find("unseen"), "hidden")
    project.commit(project.plan_merge([part])[0])
    holders = None, TAGS, *project.labels.fields
    assert [aim_of(project.labels, own) for own in holders] == [90, 70, 97.5, 60]
    for text, cause in (
        ("0.9", "not 0.9"),
        ("101", "not 101"),
        ("high", "line 1"),
        ("9\nfields: {sen: {aim: 9}}", "“sen” is no field"),
    ):
        with pytest.raises(AnnotatorError, match=cause):
            load(project, f"aim: {text}", "bad.yaml")
    project.close()
    cli("export", project.path, "out.yaml")
    written = yaml.safe_load((tmp_path / "out.yaml").read_text("utf-8"))
    assert (written["aim"], written["tags aim"], written["fields"]["hidden"]["aim"]) == (90, 70, 60)


def test_agreement_stands_beside_a_field_that_two_people_answered(project, truth, tmp_path, cli):
    for person, part in enumerate(project.split(tmp_path, ["al", "bo"], 0.2)):
        with OpenProject(part) as own:
            rows = own.labels.items.live()
            field = own.labels.fields.find("unseen")
            own.edit(field_answers.choose, field, rows, person * (rows % 2))
        project.commit(project.plan_merge([part])[0])
    project.close()
    with Project(project.path) as opened:
        fields = opened.quality()["fields"]
    assert fields["seen"]["agreement"] is None and 35 < fields["unseen"]["agreement"] < 65
    assert "People agree on only" in cli("quality", project.path)


def test_yeses_without_noes_get_a_warning_on_completing_and_exporting(project, truth, cli):
    project.edit(apply_schema, typed_schema("striped"))
    project.edit(field_answers.choose, project.labels.fields.find("striped"), EVERY[:200], YES)
    project.close()
    for command in (["complete"], ["export", "out.csv"]):
        assert "“striped”. It needs some noes" in cli(command[0], project.path, *command[1:])
    assert "noes" not in cli("export", project.path, "said.csv", "--values", "answers")


def test_a_table_that_is_filled_from_the_top_skips_no_check(project, truth, cli):
    for name in truth:
        answer(project, truth, name, EVERY[:100])
    project.edit(set_aim, None, 50)
    project.close()

    def fill_in(name, is_filled):
        printed = cli("ask", project.path, name, "--count", 300)
        asked = [row for place, row in enumerate(read_csv(name)) if is_filled(place)]
        lines = [f"{a['id']},{a['field']},{'abc'[truth[a['field']][int(a['id'])]]}" for a in asked]
        with OpenProject(project.path) as opened:
            load(opened, "\n".join(["id,field,value", *lines]), f"filled-{name}")
            findings = [own.findings for own in opened.quality().fields]
        return printed, {check for own in findings for check in own.waiting[: own.skipped]}

    assert not fill_in("top.csv", lambda place: place < 40)[1]
    _, skipped = fill_in("gaps.csv", lambda place: place % 4 and place < 100)
    printed, later = fill_in("all.csv", lambda _: True)
    assert "left empty earlier" in printed and skipped and not skipped & later


def test_the_category_beside_a_question_is_no_answer(project, cli):
    load(project, "id,category,big\na,cat,\nb,dog,1\n")
    project.close()
    cli("ask", project.path, "asked.csv", "--count", 1)
    with OpenProject(project.path) as opened:
        choose(opened, "a", "category", "dog")
        records = len(opened.labels.category_sheet.log)
        filled = Path("asked.csv").read_text("utf-8").replace("big,,", "big,yes,")
        (warning,) = load(opened, filled, "filled.csv")
        assert "differs from the project for a" in warning
        assert len(opened.labels.category_sheet.log) == records
        assert chosen(opened, "category") == ["dog", "dog"] and chosen(opened, "big")[0] == "yes"
