"""Where neural networks run. Importing this module imports torch."""

import torch

Device = tuple[torch.device, torch.dtype]


def best_device() -> Device:
    """The fastest device and number type at hand. Also limits torch to one thread."""
    # Analysis gives each core a batch of its own.
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        return torch.device("cuda"), torch.float32
    if torch.backends.mps.is_available():
        return torch.device("mps"), torch.float32
    # bfloat16 is slower than float32 where the processor has to emulate it.
    native = torch.cpu._is_avx512_bf16_supported()
    return torch.device("cpu"), torch.bfloat16 if native else torch.float32
