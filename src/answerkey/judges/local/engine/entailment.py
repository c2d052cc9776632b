"""The entailment (natural language inference) model, which scores whether one text follows from another."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from answerkey.judges.local.engine.network import WINDOW, Network, pieces

_START, _SEPARATOR = 1, 2
_MAX_PAIR_TOKENS = WINDOW - 3
"""The model's window, less three special tokens."""
_OVERLAP = 64
_CACHE_SIZE = 4096


@dataclass(frozen=True, slots=True)
class EntailmentScores:
    """The model's scores for a premise and a hypothesis. The three probabilities sum to 1."""

    entail: float
    neutral: float
    contradict: float
    logits: tuple[float, float, float]
    """In the same order."""


class Entailment:
    """A blocking, thread-safe entailment model."""

    def __init__(self, network: Network) -> None:
        self._network = network
        labels = network.config["label2id"]
        self._order = [labels[name] for name in ("entailment", "neutral", "contradiction")]
        self._cached_run = lru_cache(_CACHE_SIZE)(self._run)

    def tokens(self, text: str) -> tuple[int, ...]:
        return tuple(self._network.encode(text))

    def read(self, premise: str, hypothesis: str) -> EntailmentScores:
        """Score one pair. Recent results are cached.

        A pair that is too long is split into chunks, never truncated. Each hypothesis chunk is scored against
        its least neutral premise chunk, and the scores of the least entailed one are returned.
        """
        premise_ids, hypothesis_ids = self.tokens(premise), self.tokens(hypothesis)
        chunk_scores = []
        for part in pieces(
            len(hypothesis_ids), max(_MAX_PAIR_TOKENS - len(premise_ids), _MAX_PAIR_TOKENS // 2)
        ):
            claim = hypothesis_ids[part]
            spans = pieces(
                len(premise_ids),
                _MAX_PAIR_TOKENS - len(claim),
                _OVERLAP if len(premise_ids) > _OVERLAP * 2 else 0,
            )
            candidates = (self._cached_run(premise_ids[span], claim) for span in spans)
            chunk_scores.append(min(candidates, key=lambda scores: scores.neutral))
        return min(chunk_scores, key=lambda scores: scores.entail)

    def _run(self, premise: tuple[int, ...], hypothesis: tuple[int, ...]) -> EntailmentScores:
        [logits], _ = self._network.run([_START, *premise, _SEPARATOR, *hypothesis, _SEPARATOR])
        logits = logits[self._order].astype(np.float64)
        odds = np.exp(logits - logits.max())
        entail, neutral, contradict = (odds / odds.sum()).tolist()
        return EntailmentScores(entail, neutral, contradict, tuple(logits.tolist()))
