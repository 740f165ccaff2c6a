import gc
import os
import sys
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits
from tqdm import tqdm

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from annotator.cli.main import main
from annotator.project import OpenProject
from tests.objects.scenes import tiny_networks

# With so many libraries loaded, the usual rate of collections takes a twentieth of the time.
gc.set_threshold(50_000)
settings.register_profile("seeded", derandomize=True)
settings.load_profile("seeded")
# The first progress bar would start a thread for good, and some tests count threads.
tqdm.monitor_interval = 0


def pytest_collection_finish():
    """The libraries stay to the end, so no collection needs to look at them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    for kind in ("DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp("home")))
    # Not by XDG_CACHE_HOME, which would also move the downloaded models.
    cache = tmp_path_factory.mktemp("home")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: cache)


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """The tests' matrices are small, and several threads only get in each other's way."""
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture
def project(tmp_path):
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        yield project


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real datasets are not in ../shared/data")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in the test's folder; returns what it printed, and checks how it ended."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["annotator", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        code = ended.value.code
        printed = "".join(capsys.readouterr())
        assert bool(code) == fails, (code, printed)
        return printed + (code if isinstance(code, str) else "")

    return run


@pytest.fixture(scope="session")
def networks(tmp_path_factory):
    """Settings that name a tiny detector, patch encoder and segmenter."""
    return tiny_networks(tmp_path_factory.mktemp("networks"))
