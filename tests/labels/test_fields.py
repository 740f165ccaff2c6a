"""Defining fields, answering them, and reshaping them in mid-work."""

import cProfile

import numpy as np
import pytest

from annotator.common.arrays import batches
from annotator.common.errors import AnnotatorError
from annotator.labels.edits import field_answers, field_operations, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.guideline_operations import set_guideline, toggle_example
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import NOT_APPLICABLE
from annotator.labels.fields.schema import FieldSpec, Schema, typed_schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, NO, OPEN, UNSURE, YES
from annotator.labels.views import sheet_slice
from annotator.labels.views.guidelines import example_items, field_html, guideline
from annotator.labels.views.option_offer import OptionOffer
from annotator.labels.views.sheet_slice import SheetSlice
from tests.helpers import answers, choose, chosen, field_cells, load

FIRST = np.array([0])


@pytest.fixture
def shop(project):
    load(project, "id,category\na,shirt\nb,shirt\nc,shoe\nd,\n")
    define(project, "colour: red, green, blue; sleeve: short, long; striped")
    return project


def define(project, text):
    project.edit(apply_schema, typed_schema(text))


def field(project, name):
    return project.labels.fields.find(name)


def test_typed_text_becomes_fields_and_extends_them(shop):
    define(shop, "shiny, Colour: RED, navy blue\nplain: yes/no")
    assert {f.name: f.options for f in shop.labels.fields} == {
        "category": ("shirt", "shoe"),
        "colour": ("red", "green", "blue", "navy blue"),
        "sleeve": ("short", "long"),
        "striped": ("no", "yes"),
        "shiny": ("no", "yes"),
        "plain": ("no", "yes"),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size: small", "2 to 500 options"),
        ("size: " + ", ".join(map(str, range(501))), "would have 501"),
        ("colour", "with options already"),
    ],
)
def test_an_impossible_field_is_refused(shop, text, cause):
    with pytest.raises(AnnotatorError, match=cause):
        define(shop, f"fine; {text}")
    assert not field(shop, "fine")


@pytest.mark.parametrize(
    ("name", "first", "second"), [("colour", "red", "blue"), ("category", "shoe", "shirt")]
)
def test_a_choice_replaces_the_earlier_one_in_one_undo_step(shop, name, first, second):
    choose(shop, "d", name, first)
    choose(shop, "d", name, second)
    shop.reload()
    assert chosen(shop, name)[3] == second and not field_cells(shop, name).broken.any()
    shop.undo()
    assert chosen(shop, name)[3] == first
    choose(shop, "d", name, CANNOT_TELL)
    cells = field_cells(shop, name)
    assert cells.hows[3, 0] == UNSURE and cells.free[3, 0] and not cells.askable[3, 0]
    choose(shop, "d", name, OPEN)
    assert field_cells(shop, name).askable[3, 0]


def test_a_yes_for_an_option_as_an_attribute_replaces_the_choice_too(shop):
    choose(shop, "a", "colour", "red")
    shop.edit(operations.answer, ATTRIBUTES, FIRST, field(shop, "colour").terms[2:], YES)
    assert chosen(shop, "colour")[0] == "blue"


def test_not_this_one_moves_the_guess_and_is_never_a_choice(shop):
    colour = field(shop, "colour")
    estimates = Estimates(0, np.tile(np.float32([0.6, 0.1, 0.3, 0.5, 0.5, 0.5]), (4, 1)))
    shop.edit(field_answers.rule_out, colour, FIRST, np.array([0]))
    cells = field_cells(shop, "colour", estimates=estimates)
    assert cells.completed[:2, 0].tolist() == [2, 0]
    assert cells.confidence[:2, 0] == pytest.approx([0.75, 0.6])
    shop.edit(field_answers.rule_out, colour, FIRST, np.array([2]))
    cells = field_cells(shop, "colour")
    assert cells.known[0, 0] == 1 and cells.ruled[0, 0] and chosen(shop, "colour")[0] is None


def test_renaming_and_reordering_keep_answers_guidelines_and_conditions(shop):
    choose(shop, "a", "colour", "green")
    shop.edit(set_guideline, Topic.of(field(shop, "colour")), "The main one")
    shop.edit(field_operations.set_conditions, field(shop, "colour"), {-2: [0]})
    shop.edit(field_operations.rename_field, field(shop, "colour"), "hue")
    shop.edit(field_operations.rename_option, field(shop, "hue"), 1, "olive")
    shop.edit(field_operations.move_option, field(shop, "hue"), 1, -1)
    shop.edit(field_operations.move_field, field(shop, "hue"), 1)
    shop.reload()
    assert [f.name for f in shop.labels.fields] == ["category", "sleeve", "hue", "striped"]
    assert field(shop, "hue").options == ("olive", "red", "blue")
    assert field_cells(shop, "hue").known[:, 0].tolist() == [0, OPEN, NOT_APPLICABLE, OPEN]
    assert guideline(shop.labels, Topic.of(field(shop, "hue"))) == "The main one"
    with pytest.raises(AnnotatorError, match="already"):
        shop.edit(field_operations.rename_option, field(shop, "hue"), 0, "RED")


def test_merged_options_keep_their_answers_authors_and_examples(shop):
    colour = field(shop, "colour")
    shop.author = "ann"
    choose(shop, "a", "colour", "blue")
    choose(shop, "a", "colour", "green")
    choose(shop, "b", "colour", "blue")
    shop.edit(field_answers.rule_out, colour, np.array([2]), np.array([2]))
    shop.edit(toggle_example, Topic.of(colour, 1), 0)
    shop.author = "bob"
    shop.edit(field_operations.merge_options, colour, 1, 2)
    shop.reload()
    assert chosen(shop, "colour") == ["blue", "blue", None, None]
    # "Not blue" was said of a narrower blue, so it does not make the item red.
    assert field_cells(shop, "colour").free[2, 0]
    sheet = shop.labels.sheets[ATTRIBUTES]
    assert sheet.records(2)[sheet.deciding(2)[0]].author == "ann"
    assert example_items(shop.labels, Topic(attribute=2)) == [0]
    shop.undo()
    assert chosen(shop, "colour")[:2] == ["green", "blue"]


@pytest.mark.parametrize(("name", "option"), [("colour", "blue"), ("category", "shirt")])
def test_an_option_is_split_off_and_merged_back(shop, name, option):
    for item in "ab":
        choose(shop, item, name, option)
    split = field(shop, name)
    allowed = {split.key: [split.find(option)]}
    shop.edit(field_operations.set_conditions, field(shop, "sleeve"), allowed)
    shop.edit(field_operations.split_option, split, split.find(option), "new", FIRST)
    assert field_cells(shop, "sleeve").askable[:2].all()
    assert chosen(shop, name)[:2] == ["new", option]
    wider = field(shop, name)
    shop.edit(field_operations.merge_options, wider, wider.find("new"), wider.find(option))
    assert chosen(shop, name)[:2] == [option, option]


def test_the_items_of_a_deleted_option_are_open_again(shop):
    choose(shop, "a", "colour", "red")
    choose(shop, "a", "colour", "blue")
    shop.edit(field_operations.delete_parts, [(field(shop, "colour"), 2)])
    assert field_cells(shop, "colour").free.all()
    with pytest.raises(AnnotatorError, match="at least two"):
        shop.edit(field_operations.delete_parts, [(field(shop, "colour"), 0)])
    shop.undo()
    assert chosen(shop, "colour")[0] == "blue"


def test_conditions_follow_answers_in_a_chain_and_never_hide_one(shop):
    sleeve = field(shop, "sleeve")
    shop.edit(field_operations.set_conditions, sleeve, {-2: [0]})
    shop.edit(field_operations.set_conditions, field(shop, "striped"), {sleeve.key: [1]})
    choose(shop, "a", "sleeve", "short")
    cells = field_cells(shop, "sleeve", "striped")
    assert cells.askable.tolist() == [[False, False], [True, True], [False, False], [True, True]]
    choose(shop, "c", "sleeve", "long")
    cells = field_cells(shop, "sleeve")
    assert cells.completed[2, 0] == 1 and cells.broken[2, 0]
    with pytest.raises(AnnotatorError, match="circle"):
        shop.edit(field_operations.set_conditions, sleeve, {field(shop, "striped").key: [YES]})


def test_a_field_is_not_completed_where_its_condition_is_guessed_to_fail(shop):
    shop.edit(field_operations.set_conditions, field(shop, "sleeve"), {-2: [0]})
    estimates = Estimates(0, np.full((4, 6), 0.5), np.tile(np.float32([0.2, 0.8]), (4, 1)))
    cells = field_cells(shop, "sleeve", estimates=estimates)
    assert cells.completed[3, 0] == NOT_APPLICABLE and cells.free[3, 0]
    assert cells.confidence[3, 0] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("options", "under_two"),
    [("a,b,c,d,e,f,g,h,i,j", 1), ("1,2,3", 1), ("36,2,40", OPEN), ("1,2,3,4,5,6,7,8,9,10", OPEN)],
)
def test_a_digit_keeps_its_option_unless_it_may_begin_a_name(project, options, under_two):
    define(project, f"letter: {options}")
    letter = field(project, "letter")
    offer = OptionOffer.of(letter, np.arange(len(letter.options), dtype=float))
    assert offer.under(2) == under_two


def test_typing_prefers_a_whole_name_then_a_start_then_a_word(project):
    define(project, "colour: Skyblue, Navy Blue, Bluebell, Blue, Red")
    offer = OptionOffer.of(field(project, "colour"))
    assert offer.matching("BLUE") == [3, 2, 1, 0]


def test_guidelines_stay_text(shop):
    shop.edit(set_guideline, Topic.of(field(shop, "colour"), 0), "<b>bright</b> & warm")
    page = field_html(shop.labels, field(shop, "colour"), lambda _: "")
    assert "&lt;b&gt;bright&lt;/b&gt; &amp; warm" in page


def test_merged_tags_have_a_yes_wherever_either_had_one(project):
    load(project, "image,tag,value\na,sea,1\na,ocean,0\nb,ocean,1\nc,sea,0\nd,ocean,0\n")
    before = answers(project, TAGS)
    project.edit(operations.tag, FIRST, ["ocean"], "a mask")
    project.edit(operations.rename_term, TAGS, project.labels.tags.find("ocean"), "Sea")
    project.reload()
    sea = project.labels.tags.live()
    assert project.labels.pins.tag.tolist() == sea.tolist()
    assert answers(project, TAGS) == {(name, "sea"): name in "ab" for name in "abcd"}
    project.edit(operations.answer, TAGS, np.arange(2), sea, NO)
    assert not any(answers(project, TAGS).values())
    for _ in range(3):
        project.undo()
    assert answers(project, TAGS) == before


def test_a_schema_makes_options_of_yes_no_fields_that_are_named_so(project):
    load(project, "id,colour=red,colour=blue\na,1,0\nb,1,1\nc,,\n")
    choose(project, "c", "colour=red", "yes")
    choose(project, "c", "colour=blue", "no")
    define(project, "colour: red, blue")
    assert chosen(project, "colour") == ["red", None, "red"]
    assert field_cells(project, "colour").broken[:, 0].tolist() == [False, True, False]


def calls_for_conditions(count, is_chain):
    """How many functions it takes to define, read and answer that many conditional fields."""
    labels = Labels()
    specs = [FieldSpec(f"f{n}", {"a": "", "b": ""} if n % 2 else None) for n in range(count + 1)]
    for number, spec in enumerate(specs[1:]):
        controller = specs[number if is_chain else 0]
        spec.only_for = {controller.name: ["a" if controller.options else "yes"]}

    def do(operation, *arguments):
        operation(draft := Draft(labels, ""), *arguments)
        labels.apply(draft.edit)

    do(lambda draft: draft.add("items", 2))
    with cProfile.Profile() as profile:
        do(apply_schema, Schema(specs))
        do(field_answers.choose, labels.fields[0], FIRST, NO)
        whole = SheetSlice.whole(labels, ATTRIBUTES, Estimates())
        known = whole.by_value("known", lambda cells: cells.completed.T.tolist())
        whole.by_column("free", lambda cells: cells.free.T)
    assert list(known.values()) == [[NO, OPEN]] + [[NOT_APPLICABLE, OPEN]] * count
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("is_chain", [False, True])
def test_ten_times_the_conditions_take_at_most_twelve_times_the_work(is_chain, monkeypatch):
    # As for a large project, whose fields are read one at a time.
    monkeypatch.setattr(sheet_slice, "batches", lambda count, *_: batches(count, 1, 1))
    assert calls_for_conditions(200, is_chain) <= 12 * calls_for_conditions(20, is_chain)
