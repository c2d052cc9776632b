"""The local judge's diagnosis: a logistic regression on the evidence, which benchmarks/causes.py fits."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from answerkey.core.causes import CAUSES, UNSURE_BELOW, Cause
from answerkey.core.grades import FALLBACK_MODEL_CAVEAT, Grade
from answerkey.core.text import digest
from answerkey.judges.local.case import Case
from answerkey.judges.local.causes.evidence import Evidence, gather
from answerkey.judges.local.causes.passage import Passage
from answerkey.judges.local.evidence.injection import without_address_to_judge
from answerkey.judges.local.evidence.language import is_english
from answerkey.judges.local.models import Models
from answerkey.judges.local.verdicts.judge import VerdictJudge
from answerkey.judges.local.verdicts.reader import reader_for

VERSION = 1
"""Raise this when a change to the code could change a cause. The weights have their own digest."""

WEIGHTS_PATH = Path(__file__).parent / "weights.json"
Weights = Mapping[str, Sequence[float]]
"""For each feature, its weight towards each of `CAUSES`."""

_NO_ANSWER = "I don't know."
"""What the model is shown in place of an empty answer."""


class CauseJudge:
    """Blocking and thread-safe."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @staticmethod
    def signature() -> str:
        return f"causes v{VERSION}.{digest(dict(_weights()), length=8)} {VerdictJudge.signature()}"

    def load(self) -> None:
        self._models.classifier()

    def diagnose(self, case: Case) -> Grade:
        """Give a grade with no verdict, whose details are the `cause`, its `quote`, and `unsure`."""
        passage = Passage(case.context or "")
        if not passage.sentences:
            return Grade(None, 0.0, "", 1.0, {"cause": "retrieval", "quote": None, "unsure": False})
        reader = reader_for(case, self._models)
        evidence = gather(readable(case), passage, reader)
        cause, confidence = decide(evidence, _weights())
        # The sentences are found by shared words, which texts in two languages lack.
        two_languages = is_english(" ".join([case.question, *case.references])) != is_english(
            case.context or ""
        )
        if two_languages or reader.is_fallback:
            confidence = min(confidence, 0.5)
        details = {"cause": cause, "quote": quote_for(cause, evidence), "unsure": confidence < UNSURE_BELOW}
        caveats = (FALLBACK_MODEL_CAVEAT,) * reader.is_fallback
        return Grade(None, 0.0, "", round(confidence, 3), details, caveats)


def readable(case: Case) -> Case:
    """Return the case with an answer that the model can read."""
    answer = without_address_to_judge(case.answer)
    return replace(case, answer=answer if any(map(str.isalnum, answer)) else _NO_ANSWER)


def decide(evidence: Evidence, weights: Weights) -> tuple[Cause, float]:
    """Give the likeliest cause, and the chance that it is right."""
    odds = {
        cause: math.exp(sum(weights[name][place] * value for name, value in evidence.features.items()))
        for place, cause in enumerate(CAUSES)
    }
    # An answer that says nothing cannot be saying what the passage says.
    odds["reference"] *= 1 - evidence.features["answer declines"]
    cause = max(odds, key=odds.__getitem__)
    return cause, odds[cause] / sum(odds.values())


def quote_for(cause: Cause, evidence: Evidence) -> str | None:
    """Give the sentence that shows a cause. No sentence shows that something is missing."""
    return {"generation": evidence.for_reference, "reference": evidence.for_answer}.get(cause)


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_PATH.read_text("utf-8"))
    return weights
