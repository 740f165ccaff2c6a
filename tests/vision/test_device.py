"""No test here needs a graphics card: torch is only told that there is one."""

import numpy as np
import pytest
import torch
from PIL import Image

from annotator.vision.device import accelerator, best_device
from annotator.vision.encoders.loading import is_accelerated, load_encoder
from tests.helpers import tiny_model

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    """Call it with what starting a kernel raises; with None, kernels run on the processor."""
    plain_ones = torch.ones

    def install(error):
        def ones(*size, device=None, **options):
            if device == "cuda" and error:
                raise error
            return plain_ones(*size, **options)

        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        accelerator.cache_clear()

    yield install
    accelerator.cache_clear()


def test_a_card_that_runs_no_kernel_leaves_the_work_to_the_processor(card, tmp_path, caplog):
    tiny_model(tmp_path / "tiny")
    name = str(tmp_path / "tiny")
    card(RuntimeError(f"{NO_KERNEL}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1"))
    (vectors,) = load_encoder(name).encode([Image.new("RGB", (9, 9))], [None])
    assert np.isfinite(vectors).all() and not is_accelerated(name)
    assert best_device()[0].type == "cpu"
    (said,) = caplog.messages
    assert said.endswith(f"cannot use the graphics card, so the CPU does the work: {NO_KERNEL}")


def test_a_card_that_runs_a_kernel_is_used(card, caplog):
    card(None)
    assert accelerator() == "cuda" and not caplog.messages
