"""The calibrated head: a logistic regression on the model's reading and a few general features."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from answerkey.core.grades import Verdict
from answerkey.judges.local.verdicts.findings import FINDINGS

_Floats = NDArray[np.float32]
_IS_CORRECT = np.array([verdict == "correct" for verdict in FINDINGS.values()])


def head_name(is_fallback: bool) -> str:
    """Name a head in an adapter's file. The English model has its own for standing in for the other one."""
    return "stand_in_head" if is_fallback else "head"


def head_inputs(logits: _Floats, features: Sequence[float]) -> _Floats:
    """Give the model's log odds that the answer is correct, those times the last feature, the rest, and 1.

    The last feature is the answer's length: on a long answer the same odds deserve less trust.
    """
    odds = np.logaddexp.reduce(logits[_IS_CORRECT]) - np.logaddexp.reduce(logits[~_IS_CORRECT])
    return np.array([odds, odds * features[-1], *features[:-1], 1], np.float32)


def decide(chance: float, logits: _Floats) -> tuple[str, float]:
    """Give the finding, and the chance that its verdict is right."""
    odds = dict(zip(FINDINGS, np.exp(logits - logits.max(), dtype=np.float64).tolist(), strict=True))
    verdicts: tuple[Verdict, ...] = ("correct",) if chance >= 0.5 else ("incorrect", "not_attempted")
    totals = {verdict: sum(odds[f] for f in FINDINGS if FINDINGS[f] == verdict) for verdict in verdicts}
    verdict = max(totals, key=totals.__getitem__)
    finding = max((finding for finding in FINDINGS if FINDINGS[finding] == verdict), key=odds.__getitem__)
    return finding, max(chance, 1 - chance) * totals[verdict] / sum(totals.values())
