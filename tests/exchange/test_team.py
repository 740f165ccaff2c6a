import shutil
import tempfile
from contextlib import ExitStack
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.options import ImportOptions
from annotator.labels.edits import field_operations, operations, rule_operations, shape_operations
from annotator.labels.edits.guideline_operations import set_guideline, toggle_example
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.merge.agreement import agreement, krippendorff
from annotator.labels.records import DISPUTED, NO, OPEN, YES, How
from annotator.labels.views.guidelines import example_items
from annotator.labels.views.project_schema import schema_of
from annotator.project import OpenProject
from tests.helpers import answers, choose, chosen, field_cells, load, make_choice

TABLE = "image,category,a,b\np.png,cat,1,\nq.png,cat,,0\nr.png,,,\n"


def copy_of(project, author):
    other = OpenProject(Path(shutil.copy(project.path, project.path.with_name(f"{author}.annot"))))
    other.author = author
    return other


def tick(project, item, name, value):
    rows = np.flatnonzero(project.labels.items.id == item)
    project.edit(operations.answer, ATTRIBUTES, rows, [project.labels.attributes.find(name)], value)


def merge(project, *others):
    edit, notes = project.plan_merge([other.path for other in others])
    project.commit(edit)
    return " ".join(notes)


def state(project):
    labels = project.labels
    items = labels.items.live()
    terms = labels.attributes.live()
    sheet = labels.sheets["attributes"]
    ids = labels.items.id
    names = labels.attributes.name
    return (
        answers(project),
        answers(project, TAGS),
        {(ids[i], names[t]) for i in items for t in terms if sheet.hows[i, t] == DISPUTED},
        {
            ids[i]: (c, labels.items.box(i))
            for i, c in zip(items, labels.category_names(items), strict=True)
        },
        sorted(names[terms]),
    )


def test_a_disagreement_is_open_until_settled_and_then_stays_settled(project):
    load(project, TABLE)
    with copy_of(project, "ann") as ann, copy_of(project, "bob") as bob:
        tick(ann, "r.png", "a", YES)
        tick(bob, "r.png", "a", NO)
        tick(ann, "p.png", "a", OPEN)
        tick(bob, "q.png", "b", YES)
        bob.edit(operations.rename_term, ATTRIBUTES, 0, "furry")
        ann.edit(shape_operations.draw_item, 0, (1, 1, 5, 5))
        untouched = ann.path.read_bytes()
        assert "1 cell" in merge(project, ann, bob) and ann.path.read_bytes() == untouched
        assert answers(project) == {("q.png", "b"): YES} and project.info()["items"] == 4
        assert state(project)[2] == {("r.png", "furry")}
        assert project.labels.authors() == ["ann", "bob", "table.csv"]
        assert agreement(project.labels, ATTRIBUTES)[1][0] == ("ann", 1, 0)

        tick(project, "r.png", "furry", YES)
        tick(bob, "r.png", "furry", OPEN)
        tick(bob, "r.png", "furry", NO)
        merge(project, bob)
        merge(bob, project)
        for each in (project, bob):
            each.reload()
            assert each.labels.sheets["attributes"].hows[2, 0] == How.SETTLED
            assert answers(each)["r.png", "furry"] == YES


STEP = st.tuples(
    st.integers(0, 2),
    st.sampled_from(
        ["tick"] * 5 + ["rename", "add", "draw", "category", "delete", "tag", "import", "merge"]
    ),
    st.integers(0, 11),
    st.sampled_from([YES, NO, OPEN]),
)


def take_step(people, number, who, action, pick, value):
    project = people[who]
    items = project.labels.items.live()
    terms = project.labels.attributes.live()
    row = items[[pick % len(items)]]
    term = terms[pick % len(terms)]
    if action == "tick":
        project.edit(
            operations.answer,
            ATTRIBUTES,
            items[pick % len(items) :][: 1 + pick // 8],
            [term],
            value,
        )
    elif action == "rename":
        project.edit(operations.rename_term, ATTRIBUTES, term, f"name {number}")
    elif action == "add":
        project.edit(operations.add_terms, ATTRIBUTES, [f"new {number}"])
    elif action == "draw":
        # Not on r.png, whose item would give way, while the imports need its id.
        project.edit(shape_operations.draw_item, pick % 2, (pick, 0, 3, 3))
    elif action == "category":
        project.edit(
            operations.set_categories,
            row,
            ["cat", "dog", ""][value : value + 1 or None],
            How.TICKED,
        )
    elif action == "delete" and project.labels.items.box(row[0]):
        project.edit(operations.delete_items, row)
    elif action == "tag":
        project.edit(operations.tag, np.array([pick % 3]), ["sky"])
    elif action == "import":
        name = project.labels.attributes.name[term]
        load(project, f"id,{name}\nr.png,{abs(value)}\n", f"{number}.csv")
    elif action == "merge":
        merge(project, people[(who + 1 + pick % 2) % 3])


@settings(max_examples=15, deadline=None)
@given(st.lists(STEP, min_size=4, max_size=16))
def test_merging_again_or_in_another_order_gives_the_same(steps):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        base = stack.enter_context(OpenProject(Path(folder, "base.annot"), create=True))
        load(base, TABLE)
        people = [stack.enter_context(copy_of(base, name)) for name in ("ann", "bob", "cy")]
        for number, step in enumerate(steps):
            take_step(people, number, *step)
        results = []
        for index, (first, *rest) in enumerate(permutations(people)):
            target = stack.enter_context(copy_of(first, f"target {index}"))
            for other in rest:
                merge(target, other)
            results.append(state(target))
            assert target.plan_merge([person.path for person in people]).edit.empty
        assert all(result == results[0] for result in results)
        before = base.revision
        merge(base, *people)
        base.reload()
        assert state(base) == results[0]
        everyone = {
            r.key
            for p in people
            for t in p.labels.attributes.live()
            for r in p.labels.sheets["attributes"].records(t)
        }
        assert everyone == {
            r.key
            for t in base.labels.attributes.live()
            for r in base.labels.sheets["attributes"].records(t)
        }
        # Where no step changed anything, there is no merge to undo.
        if base.revision > before:
            base.undo()
        assert answers(base) == {("p.png", "a"): 1, ("q.png", "b"): 0}


def test_strangers_match_by_id_and_name(project, tmp_path):
    load(project, "id,image,Furry\n1,a.png,1\n2,b.png,1\n", author="ann")
    with OpenProject(tmp_path / "o.annot", create=True) as other:
        load(other, "id,image,category,furry,tail\n1,x/a.png,cat,0,1\n2,c.png,,0,\n", author="bob")
        merge(project, other)
        other.edit(operations.rename_term, ATTRIBUTES, 0, "hairy")
        merge(project, other)
    assert answers(project) == {("1", "tail"): 1, ("2", "hairy"): 1, ("o.annot/2", "hairy"): 0}
    assert state(project)[2] == {("1", "hairy")} and state(project)[3]["1"][0] == "cat"


def test_parts_cover_the_project_with_an_overlap_and_merge_back(project, tmp_path):
    load(project, "image,a\n" + "".join(f"pics/{i}.png,{'1' * (i < 5)}\n" for i in range(30)))
    parts = project.split(tmp_path / "team", ["ann", "bob", "cy"], 0.2)
    assert list(parts.values()) == [12, 12, 12]
    for path in parts:
        with OpenProject(path) as part:
            assert part.image_path(0).resolve().parent == tmp_path / "pics"
            part.edit(
                operations.answer, ATTRIBUTES, part.labels.items.live(), [0], part.author == "ann"
            )
    project.commit(project.plan_merge(list(parts)).edit)
    assert (
        project.info()["items"] == 30
        and len(state(project)[2]) == 4
        and len(answers(project)) == 26
    )
    with pytest.raises(AnnotatorError, match="exists already"):
        project.split(tmp_path / "team", ["dee", "ann"], 0)
    assert len(list((tmp_path / "team").glob("*.annot"))) == 3


def test_a_merge_that_fails_changes_neither_file(project):
    load(project, TABLE)
    with copy_of(project, "ann") as ann, copy_of(project, "bob") as bob:
        ann.edit(make_choice, "g", [0, 1])
        bob.edit(rule_operations.add_implication, 0, 1)
        before = [each.path.read_bytes() for each in (project, ann, bob)]
        with pytest.raises(AnnotatorError, match=r"bob\.annot: its rules contradict"):
            merge(project, ann, bob)
        assert [each.path.read_bytes() for each in (project, ann, bob)] == before
        assert not project.labels.rule_set.tied_sets


@pytest.mark.parametrize("name", ["colour", "category"])
def test_different_choices_are_one_disagreement_until_one_is_chosen(project, name):
    load(project, f"id,{name}\np,red\nq,green\nr,blue\ns,\nt,\n")
    with copy_of(project, "ann") as ann, copy_of(project, "bob") as bob:
        for person, option in ((ann, "red"), (bob, "blue")):
            choose(person, "s", name, option)
            choose(person, "t", name, "green")
        choose(ann, "p", name, "blue")
        assert "1 " in merge(project, ann, bob)
        assert chosen(project, name) == ["blue", "green", "blue", None, "green"]
        assert (field_cells(project, name).hows == DISPUTED).sum() == 1
        (by_field,), people = agreement(project.labels, ATTRIBUTES)
        assert (by_field.name, by_field.cells) == (name, 2)
        assert [person.score for person in people] == [0.5, 0.5]
        choose(project, "s", name, "green")
        merge(project, bob, ann)
        merge(ann, project)
        assert chosen(project, name)[3] == chosen(ann, name)[3] == "green"


def test_guidelines_conditions_and_new_options_travel_in_a_merge(project):
    load(project, "id,category,colour\np,cup,red\nq,pot,blue\nr,cup,\n")
    with copy_of(project, "ann") as ann:
        colour = ann.labels.fields.find("colour")
        ann.edit(field_operations.choose_new_option, colour, np.array([2]), "teal")
        ann.edit(field_operations.set_conditions, colour, {CATEGORY_FIELD: [0]})
        ann.edit(set_guideline, Topic.of(colour), "The main one")
        ann.edit(toggle_example, Topic.of(colour, 1), 1)
        merge(project, ann)
        assert schema_of(project.labels) == schema_of(ann.labels)
    assert chosen(project, "colour") == ["red", "blue", "teal"]
    assert example_items(project.labels, Topic.of(colour, 1)) == [1]


@pytest.mark.parametrize("options", [2, 5])
def test_krippendorffs_alpha_equals_its_definition(options):
    """One less the ratio of disagreement within cells to that among all answers."""
    counts = np.random.default_rng(0).integers(3, size=(40, options))
    cells = [np.repeat(np.arange(options), own).tolist() for own in counts if own.sum() > 1]
    pool = [value for cell in cells for value in cell]
    within = sum(sum(a != b for a, b in permutations(cell, 2)) / (len(cell) - 1) for cell in cells)
    among = sum(a != b for a, b in permutations(pool, 2)) / (len(pool) - 1)
    assert krippendorff(counts) == pytest.approx(1 - within / among)


def test_two_peoples_files_of_one_name_make_a_disagreement(project):
    load(project, "image,colour,a,category\np.png,,,\nq.png,red,1,cat\nr.png,blue,0,dog\n")
    with copy_of(project, "ann") as ann, copy_of(project, "bob") as bob:
        for part, values in ((ann, "red,1,cat"), (bob, "blue,0,dog")):
            path = project.path.parent / part.author / "answers.csv"
            path.parent.mkdir()
            path.write_text(f"id,colour,a,category\np.png,{values}\n")
            part.commit(part.read_source(path, ImportOptions()).edit)
        merge(project, ann, bob)
    assert (field_cells(project, "colour", "a", "category").hows[0] == DISPUTED).all()
    assert [own.cells for own in agreement(project.labels, ATTRIBUTES)[0]] == [1, 1, 1]


def test_merging_an_option_away_prevails_over_deleting_it(project):
    load(project, "image,colour\np.png,red\nq.png,green\nr.png,blue\n")
    with copy_of(project, "ann") as ann, copy_of(project, "bob") as bob:
        field = ann.labels.fields.find("colour")
        ann.edit(field_operations.merge_options, field, field.find("red"), field.find("green"))
        field = bob.labels.fields.find("colour")
        bob.edit(field_operations.delete_parts, [(field, field.find("red"))])
        merge(project, ann, bob)
    cells = field_cells(project, "colour")
    assert [cells.fields[0].options[value] for value in cells.answers[:, 0]] == [
        "green",
        "green",
        "blue",
    ]
