"""Where neural networks run. Importing this module imports torch."""

import logging
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import torch

P = ParamSpec("P")
R = TypeVar("R")
Device = tuple[torch.device, torch.dtype]
_turn = threading.RLock()


@cache
def accelerator() -> str:
    """The kind of graphics processor that torch can use; empty if there is none."""
    kind = "cuda" if torch.cuda.is_available() else "mps" * torch.backends.mps.is_available()
    if kind and (problem := _try_kernel(kind)):
        logging.warning(
            "PyTorch %s cannot use the graphics card, so the CPU does the work: %s",
            torch.__version__,
            problem,
        )
        return ""
    return kind


def _try_kernel(kind: str) -> str:
    """Why a small product fails on a device, or an empty text if it works.

    torch calls a card available even if it was built with no code for that card.
    """
    try:
        ones = torch.ones(8, 8, device=kind)
        (ones @ ones).cpu()
    except Exception as error:  # torch's errors on starting a card have no common type.
        return (str(error).strip() or type(error).__name__).splitlines()[0]
    return ""


def best_device() -> Device:
    """The fastest device and number type at hand. Also limits torch to one thread."""
    # Analysis gives each core a batch of its own.
    torch.set_num_threads(1)
    # bfloat16 is slower than float32 where it has to be emulated.
    if accelerator() == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = not accelerator() and torch.cpu._is_avx512_bf16_supported()
    return torch.device(accelerator() or "cpu"), torch.bfloat16 if is_native else torch.float32


def takes_turns(work: Callable[P, R]) -> Callable[P, R]:
    """On a graphics processor, let one thread at a time into any function that has this.

    Apple's MPS ends the process if two call it at once, and a card's memory suits one large batch.
    """

    @wraps(work)
    def in_turn(*args: P.args, **kwargs: P.kwargs) -> R:
        with _turn if accelerator() else nullcontext():
            return work(*args, **kwargs)

    return in_turn
