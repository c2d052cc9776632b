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

_RATE = 5e-4
_FAST_RATE = 3 * _RATE
"""For the marks and the pointer, which start from nothing."""
_ROWS_A_STEP = 32
_WARM_UP_STEPS = 20
_POINTER_WEIGHT = 0.5
_ALWAYS_LEARNED_FROM = 0.4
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
    faults: torch.Tensor
    """The places of the tokens among which its fault lies."""


LayOut = Callable[[Row], Example | None]


def finetune(model: Judge, rows: Sequence[Row], lay_out: LayOut, checkpoint: Path) -> None:
    """Train the model on each row once, in order, going on from the checkpoint if there is one."""
    fitted = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    optimisers = _optimisers(model)
    first, steps = 0, len(rows) // _ROWS_A_STEP
    if checkpoint.exists():
        first, parameters, states = torch.load(checkpoint)
        model.load_state_dict(parameters, strict=False)
        for optimiser, state in zip(optimisers, states, strict=True):
            optimiser.load_state_dict(state)

    def learn(place: int) -> tuple[float, Sequence[torch.Tensor]]:
        """Give a row's loss, and its gradients unless it is passed over."""
        rng, example = random.Random(place), lay_out(rows[place])
        if example is None:
            return 0.0, ()
        # The model must also read for itself, since shared words and values are found best in English.
        marks = example.marks * torch.tensor([1, 0, 0, 0] if rng.random() < 0.05 else 1)
        findings, places = model(example.ids, marks)
        loss = _loss(findings, example.fits) + _POINTER_WEIGHT * _loss(places, example.faults)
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
            torch.nn.utils.clip_grad_norm_(fitted.values(), 4.0)
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = group["peak"] * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
                optimiser.step()
                optimiser.zero_grad()
            if time.monotonic() - saved > _SECONDS_A_CHECKPOINT or step == steps - 1:
                states = [optimiser.state_dict() for optimiser in optimisers]
                torch.save((step + 1, fitted, states), checkpoint.with_suffix(".draft"))
                checkpoint.with_suffix(".draft").replace(checkpoint)
                print(f"step {step + 1} of {steps}: loss {np.mean(losses):.3f}", flush=True)
                saved, losses = time.monotonic(), []


def _optimisers(model: Judge) -> list[torch.optim.Optimizer]:
    """Muon moves all of a low-rank matrix's directions alike. AdamW fits the rest."""
    matrices = [parameter for parameter in model.layers.parameters() if parameter.requires_grad]
    rest = [
        {"params": [model.classifier, model.classifier_bias], "peak": _RATE},
        {"params": [model.marks, model.pointer], "peak": _FAST_RATE},
    ]
    return [
        torch.optim.Muon(
            [{"params": matrices, "peak": _RATE}], weight_decay=0.01, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01),
    ]


def _loss(logits: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """Give the cross-entropy where any of several choices is right."""
    return -logits.log_softmax(0)[right].logsumexp(0)


def predict(model: Judge, examples: Sequence[Example]) -> np.ndarray:
    """Give each example's logits."""
    with _cores() as pool:
        return np.stack(
            list(pool.map(torch.no_grad()(lambda each: model(each.ids, each.marks)[0].numpy()), examples))
        )


def _cores() -> ThreadPoolExecutor:
    torch.set_num_threads(1)
    return ThreadPoolExecutor(os.cpu_count(), initializer=torch.set_num_threads, initargs=[1])
