import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, OPEN, YES, How
from annotator.project import ImportOptions
from tests.helpers import answers, draw_pictures, load

BOXES = "image,x,y,width,height,a\n"
ONE = np.array([0])


def ids(project):
    return list(project.labels.items.id[project.labels.items.live()])


def add_folder(project, folder):
    project.commit(project.read_source(folder, ImportOptions(folder_categories=False))[0])


def test_ids_come_from_the_image_and_the_shape_number(project):
    load(project, BOXES + "p.jpg,0,0,5,5,1\nq.jpg,,,,,0\np.jpg,0,0,5,5,0\n")
    assert ids(project) == ["p.jpg#0", "q.jpg", "p.jpg#1"]


def test_an_id_used_on_another_image_gets_the_file_name_as_prefix(project):
    load(project, "id,image,a\n1,p.jpg,1\n", "first.csv")
    for _ in range(2):
        load(project, "id,image,a\n1,q.jpg,0\n", "second.csv")
    assert answers(project) == {("1", "a"): YES, ("second.csv/1", "a"): NO}


def test_boxes_without_ids_are_matched_by_place_not_by_order(project):
    load(project, BOXES + "p.jpg,0,0,5,5,\np.jpg,9,9,5,5,\n", "first.csv")
    load(project, BOXES + "p.jpg,20,20,5,5,0\np.jpg,0,0,5,5,1\n", "second.csv")
    assert answers(project) == {("p.jpg#0", "a"): YES, ("second.csv/p.jpg#0", "a"): NO}


@pytest.mark.parametrize("absent", [False, True])
def test_importing_twice_changes_nothing(project, absent):
    table = "image,x,y,width,height,category,tags,a\n"
    table += "p.jpg,0,0,5,5,cat,sky,1\np.jpg,0,0,5,5,,,\nq.jpg,,,,,,,0\n"
    load(project, table, absent_is_no=absent)
    load(project, table, absent_is_no=absent)
    assert project.revision == 1


def test_an_import_never_replaces_what_a_person_said(project):
    load(project, "id,category,a\np,cat,\n")
    project.edit(operations.answer, ATTRIBUTES, ONE, ONE, YES)
    project.edit(operations.set_categories, ONE, ["dog"], How.TICKED)
    warnings = load(project, "id,category,a\np,cat,0\n", "other.csv")
    assert answers(project) == {("p", "a"): YES}
    assert project.labels.category_names(ONE)[0] == "dog"
    assert "with a person, whose answer stays, in 2 cells: p (a), p (category)" in warnings[0]


def test_absent_no_reaches_only_the_sources_own_rows(project):
    load(project, "image,tags,a\np.jpg,sky,\nr.jpg,sea,1\n", "open.csv")
    load(
        project, "image,tags,a\nq.jpg,sea,\nr.jpg,sky,\ns.jpg,,?\n", "closed.csv", absent_is_no=True
    )
    assert answers(project) == {("q.jpg", "a"): NO, ("r.jpg", "a"): YES}
    tags = answers(project, TAGS)
    assert ("p.jpg", "sea") not in tags
    assert (tags["q.jpg", "sky"], tags["r.jpg", "sea"], tags["s.jpg", "sea"]) == (NO, YES, NO)


@pytest.mark.parametrize("folder_first", [True, False])
def test_an_image_with_shapes_has_no_whole_image_item(project, tmp_path, folder_first):
    folder = draw_pictures(tmp_path / "pictures", each=1)
    if folder_first:
        add_folder(project, folder)
    load(project, BOXES + "discs\\00.png,0,0,5,5,1\n", images=folder)
    add_folder(project, folder)
    load(project, "image,tag,value\ndiscs\\00.png,sky,1\n", "tags.csv", images=folder)
    assert sorted(ids(project)) == ["discs\\00.png#0", "squares/00.png"]
    assert project.info()["images"] == 2


def test_two_folders_with_the_same_file_names_stay_apart(project, tmp_path):
    for name in ("a", "b"):
        for picture in draw_pictures(tmp_path / name, each=1).glob("*/*"):
            picture.write_bytes(picture.read_bytes() + name.encode())
        add_folder(project, tmp_path / name)
    assert len(set(ids(project))) == len(set(project.labels.images.name)) == 4


def test_naming_the_folder_later_finds_missing_images(project, tmp_path):
    assert "1 image missing" in load(project, "image,a\ndiscs/00.png,1\n")[0]
    assert not load(project, "image,a\ndiscs/00.png,1\n", images=draw_pictures(tmp_path / "x", 1))
    assert project.image_path(0).is_file()
    assert project.info()["items"] == 1


def test_finishing_tags_speaks_only_of_those_that_exist(project):
    load(project, "image,tags\np.jpg,sky\nq.jpg,sea\n")
    project.edit(operations.finish_tags, ONE)
    project.edit(operations.add_terms, TAGS, ["later"])
    assert project.labels.sheets["tags"].values[0].tolist() == [YES, NO, OPEN]


def test_confirming_takes_open_cells_only(project):
    load(project, "id,a\np,0\nq,\nr,\ns,\n")
    estimates = np.array([[0.9], [0.9], [0.2], [np.nan]])
    project.edit(operations.confirm, ATTRIBUTES, project.cells(ATTRIBUTES, Estimates(0, estimates)))
    sheet = project.labels.sheets["attributes"]
    assert sheet.values[:, 0].tolist() == [NO, YES, NO, OPEN]
    assert sheet.hows[:, 0].tolist() == [How.IMPORTED, How.CONFIRMED, How.CONFIRMED, 0]


def test_a_name_cannot_be_taken_twice(project):
    project.edit(operations.add_terms, ATTRIBUTES, ["Red", "blue", "red "])
    assert len(project.labels.attributes) == 2
    with pytest.raises(AnnotatorError, match="exists already"):
        project.edit(operations.rename_term, ATTRIBUTES, 1, "RED")
