"""The steps of gradient descent that tune a network."""

from collections.abc import Iterator

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import cross_entropy

from annotator.common.arrays import Ints
from annotator.labels.records import OPEN
from annotator.vision.tuning.network import FieldNetwork

BATCH_SIZE = 16
# Each item is shown this often, unless that would take more steps than these.
ROUNDS = 12
MOST_STEPS = 440
HEAD_RATE = 5e-4
TOP_RATE = 1e-4
# Each layer learns at this share of the rate of the one above it.
RATE_DECAY = 0.8
# The lowest layers would hardly move, and leaving them out saves time.
TUNED_LAYERS = 10
WARM_UP = 0.1
WEIGHT_DECAY = 0.05
# A slip must not be learnt by heart.
SMOOTHING = 0.03


def descend(
    network: FieldNetwork, images: list[Image.Image], values: Ints, threads: int
) -> Iterator[tuple[int, int]]:
    """Tune on the answers in `values`, images × fields. Yields the steps done, and their number."""
    steps = min(MOST_STEPS, max(1, ROUNDS * len(images) // BATCH_SIZE))
    random = torch.Generator().manual_seed(0)
    rounds = steps * BATCH_SIZE // len(images) + 1
    order = torch.cat([torch.randperm(len(images), generator=random) for _ in range(rounds)])
    crops = network.squares(images)
    targets = torch.from_numpy(values.astype(np.int64)).to(network.device)
    _start_at_base_rates(network, values)
    optimiser = _optimiser(network)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(1, (step + 1) / steps / WARM_UP, (1 - step / steps) / (1 - WARM_UP)),
    )
    try:
        for step, batch in enumerate(order.split(BATCH_SIZE)[:steps]):
            yield step, steps
            torch.set_num_threads(threads)
            fields = network(network.framing.varied(crops[batch], network.side, random))
            optimiser.zero_grad()
            _loss(fields, targets[batch]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
    finally:
        torch.set_num_threads(1)


def _start_at_base_rates(network: FieldNetwork, values: Ints) -> None:
    counts = [
        np.bincount(answers[answers != OPEN], minlength=count) + 1
        for answers, count in zip(values.T, network.option_counts, strict=True)
    ]
    network.head.weight.zero_()
    network.head.bias.copy_(torch.from_numpy(np.log(np.concatenate(counts))))


def _optimiser(network: FieldNetwork) -> torch.optim.Optimizer:
    rates = {network.head: HEAD_RATE}
    for depth, block in enumerate(reversed(network.blocks[-TUNED_LAYERS:])):
        rates[block] = TOP_RATE * RATE_DECAY**depth
    groups = [
        {"params": part.requires_grad_(True).parameters(), "lr": rate}
        for part, rate in rates.items()
    ]
    return torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)


def _loss(fields: tuple[torch.Tensor, ...], targets: torch.Tensor) -> torch.Tensor:
    """The mean over the answered cells. An open cell teaches nothing."""
    total = sum(
        cross_entropy(
            logits, answers, ignore_index=OPEN, reduction="sum", label_smoothing=SMOOTHING
        )
        for logits, answers in zip(fields, targets.T, strict=True)
    )
    return total / (targets != OPEN).sum().clamp(min=1)
