import shutil

import pytest

from tests.model.shapes import teach


@pytest.fixture(scope="session")
def taught_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("home")))
        teach(folder)
    return folder


@pytest.fixture
def taught(taught_once, tmp_path, cli):
    """The test's folder, with `taught.annot`, `shapes.model`, `pictures/` and `encoder/`."""
    return shutil.copytree(taught_once, tmp_path, dirs_exist_ok=True)
