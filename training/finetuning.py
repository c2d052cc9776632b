"""The training loop, with checkpoints. Each core reads one example at a time, so nothing is padded."""

import os
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rows import Row
from torch_model import Judge

_RATE = 6e-4
_ROWS_A_STEP = 24
_WARM_UP = 0.04
_ALWAYS_LEARNED_FROM = 0.3
"""An example with less error than this is learned from only now and then, and then counts for more.

That keeps the gradient unbiased, and spares most of the backward passes.
"""
_SECONDS_A_CHECKPOINT = 120


@dataclass(frozen=True)
class Example:
    """A row, laid out for the model."""

    row: Row
    ids: torch.Tensor
    marks: torch.Tensor
    features: tuple[float, ...]
    fits: torch.Tensor
    """Whether each finding fits its label."""


LayOut = Callable[[Row], Example | None]


def finetune(model: Judge, rows: Sequence[Row], lay_out: LayOut, checkpoint: Path) -> None:
    """Train the model on each row once, in order, going on from the checkpoint if there is one."""
    fitted = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    optimiser = torch.optim.AdamW(fitted.values(), _RATE, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    first, steps = 0, len(rows) // _ROWS_A_STEP
    if checkpoint.exists():
        first, parameters, state = torch.load(checkpoint)
        model.load_state_dict(parameters, strict=False)
        optimiser.load_state_dict(state)

    def learn(place: int) -> tuple[float, Sequence[torch.Tensor]]:
        """Give a row's loss, and its gradients unless it is passed over."""
        rng, example = random.Random(place), lay_out(rows[place])
        if example is None:
            return 0.0, ()
        # The model must also read for itself, since shared words and values are found best in English.
        marks = example.marks * torch.tensor([1, 0, 0, 0] if rng.random() < 0.05 else 1)
        loss = -model(example.ids, marks).log_softmax(0)[example.fits].logsumexp(0)
        chance = min(1.0, max(0.03, (1 - np.exp(-loss.item())) / _ALWAYS_LEARNED_FROM))
        if rng.random() > chance:
            return loss.item(), ()
        share = example.row.weight / chance / _ROWS_A_STEP
        return loss.item(), torch.autograd.grad(share * loss, list(fitted.values()))

    saved, losses = time.monotonic(), []
    with _cores() as pool:
        for step in range(first, steps):
            places = range(step * _ROWS_A_STEP, (step + 1) * _ROWS_A_STEP)
            # The longest go first, so that the cores finish together.
            for loss, gradients in pool.map(learn, sorted(places, key=lambda place: -rows[place].length)):
                losses.append(loss)
                for parameter, gradient in zip(fitted.values(), gradients, strict=False):
                    parameter.grad = (
                        gradient.contiguous() if parameter.grad is None else parameter.grad.add_(gradient)
                    )
            optimiser.param_groups[0]["lr"] = _RATE * min(
                (step + 1) / (_WARM_UP * steps), 1, 1.5 * (1 - step / steps)
            )
            torch.nn.utils.clip_grad_norm_(fitted.values(), 4.0)
            optimiser.step()
            optimiser.zero_grad()
            if time.monotonic() - saved > _SECONDS_A_CHECKPOINT or step == steps - 1:
                torch.save((step + 1, fitted, optimiser.state_dict()), checkpoint.with_suffix(".draft"))
                checkpoint.with_suffix(".draft").replace(checkpoint)
                print(f"step {step + 1} of {steps}: loss {np.mean(losses):.3f}", flush=True)
                saved, losses = time.monotonic(), []


def predict(model: Judge, examples: Sequence[Example]) -> np.ndarray:
    """Give each example's logits."""
    with _cores() as pool:
        return np.stack(
            list(pool.map(torch.no_grad()(lambda each: model(each.ids, each.marks).numpy()), examples))
        )


def _cores() -> ThreadPoolExecutor:
    torch.set_num_threads(1)
    return ThreadPoolExecutor(os.cpu_count(), initializer=torch.set_num_threads, initargs=[1])
