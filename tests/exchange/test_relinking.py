import shutil

from PIL import Image

from annotator.project import ImportOptions
from tests.helpers import draw_pictures, load


def contents(project):
    return [project.image_path(image).read_bytes() for image in project.labels.images.live()]


def added(project, folder):
    project.commit(project.read_source(draw_pictures(folder, 2), ImportOptions())[0])
    assert project.check_images()[:2] == ([], [])
    return contents(project)


def test_a_moved_folder_with_renamed_files_is_found_by_content(project, tmp_path):
    before = added(project, tmp_path / "old")
    (tmp_path / "new").mkdir()
    for number, path in enumerate(sorted((tmp_path / "old").rglob("*.png"), reverse=True)):
        path.rename(tmp_path / "new" / f"0{number}.png")
    found = project.find_images(tmp_path / "new")
    assert len(found.by_content) == 4
    project.relink(found, False)
    assert contents(project) == before and project.check_images()[:2] == ([], [])
    project.undo()
    assert len(project.check_images()[0]) == 4


def test_files_that_swapped_names_are_noticed_and_swapped_back(project, tmp_path):
    before = added(project, tmp_path / "p")
    first = project.image_path(0)
    second = project.image_path(1)
    first.write_bytes(before[1])
    second.write_bytes(before[0])
    assert project.check_images()[:2] == ([], [0, 1])
    project.relink(project.find_images(tmp_path), False)
    assert contents(project) == before


def test_a_namesake_with_other_content_is_taken_only_when_asked(project, tmp_path):
    added(project, tmp_path / "old")
    shutil.move(tmp_path / "old", tmp_path / "new")
    Image.new("RGB", (9, 9)).save(tmp_path / "new" / "discs" / "00.png")
    project.relink(project.find_images(tmp_path / "new"), False)
    assert project.check_images()[:2] == ([0], [])
    project.relink(project.find_images(tmp_path / "new"), True)
    assert project.check_images()[:2] == ([], [])


def test_an_image_never_seen_is_found_by_its_path_unless_that_is_ambiguous(project, tmp_path):
    load(project, "image\ndiscs/00.png\nsquares/00.png\n01.png\n")
    found = project.find_images(draw_pictures(tmp_path / "here", 2))
    assert [path.parent.name for path in found.by_name.values()] == ["discs", "squares"]
    assert found.lost == [2]
