"""DeBERTa-v3 in PyTorch, frozen, with what training fits: low-rank adapters, marks, a classifier, a pointer.

It computes what `engine/assembly.py` builds. Distances keep the published weights, so that merging an
adapter changes only the four large matrices of each layer.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from int8 import FrozenLinear
from torch import Tensor, nn
from torch.nn import functional

from answerkey.judges.local.engine.assembly import Checkpoint
from answerkey.judges.local.engine.network import distance_buckets
from answerkey.judges.local.verdicts.findings import FINDINGS
from answerkey.judges.local.verdicts.inputs import MARKS

RANK = 16
_POINTER_LAYER = 9
"""The layer whose outputs the pointer reads. That leaves two, in which the verdict can draw on them."""
_ATTENTION_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
"""bfloat16 saves a fifth of the time where the CPU has it, and costs much more where it does not."""


def _frozen(values: np.ndarray) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(np.ascontiguousarray(values)), requires_grad=False)


class _Adapted(nn.Module):
    """`x @ (weight + down @ up) + bias`, each output times a fixed scale."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, activations: np.ndarray, scale=1.0) -> None:
        super().__init__()
        self._linear = FrozenLinear(weight * scale, bias * scale, activations)
        self.scale = torch.as_tensor(scale)
        self.down = nn.Parameter(torch.randn(len(weight), RANK) / math.sqrt(len(weight)))
        self.up = nn.Parameter(torch.zeros(RANK, len(bias)))

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x, self.down, self.up * self.scale)


def _norm(checkpoint: Checkpoint, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(checkpoint.config["hidden_size"], checkpoint.config["layer_norm_eps"])
    norm.weight, norm.bias = (_frozen(checkpoint.tensor(f"{name}.{part}")) for part in ("weight", "bias"))
    return norm


class _Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, number: int, distances: Tensor, activations: Mapping) -> None:
        super().__init__()
        name = f"encoder.layer.{number}"
        self.heads, width = checkpoint.config["num_attention_heads"], checkpoint.config["hidden_size"]
        parts = [checkpoint.dense(f"{name}.attention.self.{part}_proj") for part in ("query", "key", "value")]
        weight, bias = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
        scale = np.repeat(np.float32([1 / math.sqrt(3 * width // self.heads), 1, 1]), width)
        self.attend = _Adapted(weight, bias, activations[f"{number}.attend"], scale)
        for site, part in (("mix", "attention.output"), ("expand", "intermediate"), ("contract", "output")):
            dense = checkpoint.dense(f"{name}.{part}.dense")
            setattr(self, site, _Adapted(*dense, activations[f"{number}.{site}"]))
        self.first_norm = _norm(checkpoint, f"{name}.attention.output.LayerNorm")
        self.second_norm = _norm(checkpoint, f"{name}.output.LayerNorm")
        projected = torch.from_numpy((distances.numpy() @ weight + bias) * scale)
        self.distances = self._by_head(projected)[:2]

    def _by_head(self, projected: Tensor) -> Tensor:
        """Split projections into queries, keys and values, each with a matrix for each head."""
        split = projected.to(_ATTENTION_TYPE).view(len(projected), 3, self.heads, -1)
        return split.permute(1, 2, 0, 3).contiguous()

    def forward(self, x: Tensor, span: slice, buckets: Tensor, wanted: slice) -> Tensor:
        """Give the outputs of the wanted tokens."""
        queries, keys, values = self._by_head(self.attend(x))
        queries, buckets = queries[:, wanted], buckets[wanted].expand(self.heads, -1, -1)
        by_query = (queries @ self.distances[1, :, span].mT).gather(2, buckets)
        by_key = (self.distances[0, :, span] @ keys.mT).gather(1, buckets)
        mixed = torch.baddbmm(by_query + by_key, queries, keys.mT).softmax(2) @ values
        x = self.first_norm(x[wanted] + self.mix(mixed.transpose(0, 1).flatten(1).float()))
        return self.second_norm(x + self.contract(functional.gelu(self.expand(x))))


class Judge(nn.Module):
    """Gives a logit for each finding and, to help training, one for each token as the place of the fault."""

    def __init__(self, checkpoint: Checkpoint, activations: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        config = checkpoint.config
        self.words = _frozen(checkpoint.word_vectors(0, config["vocab_size"]))
        self.marks = nn.Parameter(torch.zeros(MARKS, config["hidden_size"]))
        self.norm = _norm(checkpoint, "embeddings.LayerNorm")
        distances = _frozen(checkpoint.tensor("encoder.rel_embeddings.weight"))
        distances = _norm(checkpoint, "encoder.LayerNorm")(distances)
        numbers = range(config["num_hidden_layers"])
        self.layers = nn.ModuleList(_Layer(checkpoint, number, distances, activations) for number in numbers)
        self.pooler, self.pooler_bias = map(_frozen, checkpoint.dense("pooler.dense"))
        self.buckets = torch.from_numpy(distance_buckets(config))
        # Each finding starts as the entailment class that is nearest to it.
        nearest = {"agrees": "entailment", "conflicts": "contradiction"}
        classes = [config["label2id"][nearest.get(finding, "neutral")] for finding in FINDINGS]
        weight, bias = checkpoint.dense("classifier")
        self.classifier = nn.Parameter(torch.from_numpy(weight[:, classes].copy()))
        self.classifier_bias = nn.Parameter(torch.from_numpy(bias[classes].copy()))
        self.pointer = nn.Parameter(torch.zeros(config["hidden_size"]))

    def forward(self, ids: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """Read one text."""
        buckets = self.buckets[: len(ids), : len(ids)]
        span = slice(int(buckets[0, -1]), int(buckets[-1, 0]) + 1)
        buckets = buckets - span.start
        x = self.norm(self.words[ids] + functional.embedding(marks, self.marks, padding_idx=0).sum(1))
        for layer in self.layers:
            x = layer(x, span, buckets, slice(1 if layer is self.layers[-1] else None))
            if layer is self.layers[_POINTER_LAYER]:
                places = x @ self.pointer
        pooled = functional.gelu(x[0] @ self.pooler + self.pooler_bias)
        return pooled @ self.classifier + self.classifier_bias, places

    @torch.no_grad()
    def start_from(self, adapter: Mapping[str, np.ndarray]) -> None:
        """Take up what `adapter` gave, to train it further."""
        for name, parameter in self._outside_layers().items():
            parameter.copy_(torch.from_numpy(adapter[name]))
        for name, adapted in self._adapted():
            adapted.down.copy_(torch.from_numpy(adapter[f"{name}.down"]))
            adapted.up.copy_(torch.from_numpy(adapter[f"{name}.up"]) / adapted.scale)

    def adapter(self) -> dict[str, np.ndarray]:
        """Give all that was fitted, under the names that `engine/merging.py` and the judge look for."""
        arrays = self._outside_layers()
        for name, adapted in self._adapted():
            arrays |= {f"{name}.down": adapted.down, f"{name}.up": adapted.up * adapted.scale}
        return {name: array.detach().half().numpy() for name, array in arrays.items()}

    def _outside_layers(self) -> dict[str, Tensor]:
        """Give what is fitted besides the low-rank matrices."""
        return {name: getattr(self, name) for name in ("marks", "classifier", "classifier_bias", "pointer")}

    def _adapted(self) -> Iterator[tuple[str, _Adapted]]:
        for number, layer in enumerate(self.layers):
            for site in ("attend", "mix", "expand", "contract"):
                yield f"{number}.{site}", getattr(layer, site)
