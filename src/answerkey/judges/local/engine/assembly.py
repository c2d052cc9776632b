"""Builds the ONNX graph of a BERT or DeBERTa-v3 encoder from its published weights.

A graph takes one text at a time, so it has no batch axis, padding or mask. Its input is token embeddings, not
ids: the embedding table is most of a model's size, so it stays on disk.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from answerkey.judges.local.engine.graph import Graph, ints
from answerkey.judges.local.engine.linear import Floats, Linear, float_linear

_WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"
_HEADS_AT_ONCE = 2
"""DeBERTa's attention goes through its heads a few at a time, so that a long text's scores stay small."""


class Checkpoint:
    """A model's settings and weights, read one tensor at a time."""

    def __init__(self, config: Path, weights: Path) -> None:
        self.config: dict[str, Any] = json.loads(config.read_bytes())
        opener: Any = safe_open  # Only some safetensors releases have type annotations.
        self._file = opener(weights, "np")
        stored = self._file.keys()
        self._names = {name.removeprefix("deberta."): name for name in stored}

    def tensor(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def dense(self, name: str) -> tuple[Floats, Floats]:
        """Return a dense layer's weight, with shape (inputs, outputs), and its bias."""
        return self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias")

    def word_vectors(self, start: int, stop: int) -> Floats:
        return np.asarray(self._file.get_slice(self._names[_WORD_EMBEDDINGS])[start:stop], np.float32)


class Encoder:
    """Adds one model to a graph."""

    def __init__(self, checkpoint: Checkpoint, graph: Graph, linear: Linear) -> None:
        self._checkpoint = checkpoint
        self._graph = graph
        self._op = graph.op
        self._linear = linear
        self._config = checkpoint.config
        self._relative = self._config["model_type"] == "deberta-v2"
        """Whether the model uses relative positions, as DeBERTa does."""
        self._heads: int = self._config["num_attention_heads"]
        self._hidden_size: int = self._config["hidden_size"]

    @property
    def inputs(self) -> dict[str, tuple[type, int]]:
        """The graph's inputs, each with its type and rank."""
        if self._relative:
            return {"words": (np.float32, 2), "span": (np.int64, 1), "buckets": (np.int64, 2)}
        return {"words": (np.float32, 2), "positions": (np.int64, 1)}

    def outputs(self, role: str) -> dict[str, str]:
        """Add the whole model and the head for its role. Return the graph value for each output name."""
        x = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            # A classifier reads only the first token, so the last layer can skip the others.
            x = self._layer(number, x, first_only=role == "entailment" and number == layers - 1)
        if role == "embedding":
            return {"mean": self._op("ReduceMean", x, ints(0), keepdims=0)}
        pooled = self._gelu(self._head("pooler.dense", x))
        return {"logits": self._head("classifier", pooled), "pooled": pooled}

    def _embeddings(self) -> str:
        x = "words"
        if not self._relative:
            table = self._checkpoint.tensor("embeddings.position_embeddings.weight")
            table = table + self._checkpoint.tensor("embeddings.token_type_embeddings.weight")[0]
            x = self._op("Add", x, self._op("Gather", table, "positions"))
        return self._norm("embeddings.LayerNorm", x)

    def _layer(self, number: int, x: str, *, first_only: bool) -> str:
        name = f"encoder.layer.{number}"

        def dense(site: str, part: str, value: str) -> str:
            weight, bias = self._checkpoint.dense(f"{name}.{part}.dense")
            return self._linear(self._graph, f"{number}.{site}", value, weight, bias)

        def wanted(value: str, axis: int) -> str:
            return self._op("Slice", value, ints(0), ints(1), ints(axis)) if first_only else value

        x = self._op(
            "Add", dense("mix", "attention.output", self._attention(number, x, wanted)), wanted(x, 0)
        )
        x = self._norm(f"{name}.attention.output.LayerNorm", x)
        intermediate = self._gelu(dense("expand", "intermediate", x))
        return self._norm(
            f"{name}.output.LayerNorm", self._op("Add", dense("contract", "output", intermediate), x)
        )

    def _attention(self, number: int, x: str, wanted: Callable[[str, int], str]) -> str:
        """`wanted` cuts a value down, along an axis, to the tokens whose outputs are needed."""
        op, at_once = self._op, _HEADS_AT_ONCE if self._relative else self._heads
        suffix = "_proj" if self._relative else ""
        query, key, value = (
            self._checkpoint.dense(f"encoder.layer.{number}.attention.self.{part}{suffix}")
            for part in ("query", "key", "value")
        )
        scale = np.float32(1 / math.sqrt(self._hidden_size // self._heads * (3 if self._relative else 1)))
        query = (query[0] * scale, query[1] * scale)
        weight, bias = (np.concatenate(parts, -1) for parts in zip(query, key, value, strict=True))
        qkv = self._linear(self._graph, f"{number}.attend", x, weight, bias)
        groups = self._heads // at_once
        qkv = op("Transpose", op("Reshape", qkv, ints(0, 3 * groups, at_once, -1)), perm=[1, 2, 0, 3])
        tables = [np.split(self._distances(side), groups) for side in (key, query)] if self._relative else []
        attended = []
        for group in range(groups):
            queries, keys, values = (
                op("Gather", qkv, np.array(part * groups + group, np.int64)) for part in range(3)
            )
            queries = wanted(queries, 1)
            scores = op("MatMul", queries, op("Transpose", keys, perm=[0, 2, 1]))
            if self._relative:
                buckets = wanted("buckets", 0)
                scores = op("Add", scores, self._relative_scores(queries, tables[0][group], buckets))
                by_key = self._relative_scores(keys, tables[1][group], op("Transpose", buckets))
                scores = op("Add", scores, op("Transpose", by_key, perm=[0, 2, 1]))
            attended.append(op("MatMul", op("Softmax", scores), values))
        return op("Reshape", op("Transpose", op("Concat", *attended, axis=0), perm=[1, 0, 2]), ints(0, -1))

    def _distances(self, projection: tuple[Floats, Floats]) -> Floats:
        """Project DeBERTa's relative-position embeddings, giving a table for each head."""
        tensor = self._checkpoint.tensor
        table = tensor("encoder.rel_embeddings.weight")
        table = table - table.mean(1, keepdims=True)
        table /= np.sqrt(table.var(1, keepdims=True) + self._config["layer_norm_eps"])
        table = table * tensor("encoder.LayerNorm.weight") + tensor("encoder.LayerNorm.bias")
        table = (table @ projection[0] + projection[1]).reshape(len(table), self._heads, -1)
        return np.ascontiguousarray(table.transpose(1, 0, 2))

    def _relative_scores(self, tokens: str, table: Floats, buckets: str) -> str:
        """Return one of DeBERTa's relative-position attention terms, for only the distances that occur."""
        op = self._op
        scores = op("MatMul", tokens, op("Transpose", op("Gather", table, "span", axis=1), perm=[0, 2, 1]))
        # These nodes are identical in every layer, so ONNX Runtime merges them.
        shape = op("Concat", ints(len(table)), op("Shape", buckets), axis=0)
        return op("GatherElements", scores, op("Expand", buckets, shape), axis=2)

    def _norm(self, name: str, x: str) -> str:
        scale, shift = (self._checkpoint.tensor(f"{name}.{part}") for part in ("weight", "bias"))
        return self._op("LayerNormalization", x, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _gelu(self, x: str) -> str:
        return self._op("Gelu", x)

    def _head(self, name: str, x: str) -> str:
        return float_linear(self._graph, name, x, *self._checkpoint.dense(name))
