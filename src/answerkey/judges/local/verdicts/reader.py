"""Picks the model for a case's languages, and has it read the case."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from answerkey.judges.local.case import Case
from answerkey.judges.local.engine.classifier import Classifier
from answerkey.judges.local.evidence.language import all_english
from answerkey.judges.local.models import Models
from answerkey.judges.local.verdicts.findings import FINDINGS
from answerkey.judges.local.verdicts.head import head_inputs, head_name
from answerkey.judges.local.verdicts.inputs import ModelInput, model_inputs
from answerkey.judges.local.verdicts.selection import by_nearness


@dataclass(frozen=True, slots=True)
class Reading:
    """What the model makes of an answer."""

    given: ModelInput
    logits: NDArray[np.float32]
    odds: float
    """The calibrated log odds that the answer is correct."""

    @property
    def chance_correct(self) -> float:
        return float(np.exp(-np.logaddexp(0, -self.odds)))

    def chance_of(self, *findings: str) -> float:
        """Give the model's own chance of any of these findings, before calibration."""
        chances = np.exp(self.logits - np.logaddexp.reduce(self.logits))
        return float(chances[[finding in findings for finding in FINDINGS]].sum())


@dataclass(frozen=True, slots=True)
class Reader:
    """The model, and how it is to be used for a case's languages."""

    model: Classifier
    is_multilingual: bool
    is_fallback: bool
    """Whether the English model is standing in for the multilingual one."""

    def read(self, case: Case) -> Reading:
        """Of a passage that is read page by page, give the page that best supports the answer."""
        weights = self.model.fitted[head_name(self.is_fallback)]
        readings = (
            Reading(each, logits, float(weights @ head_inputs(logits, each.features)))
            for each in model_inputs(case, self.model.tokens, any_separator=self.is_multilingual)
            for logits in [self.model.logits(each.ids, each.marks)]
        )
        return max(readings, key=lambda reading: reading.odds)


def reader_for(case: Case, models: Models) -> Reader:
    is_english = all_english(case.question, case.answer, *by_nearness(case)[:1], case.context or "")
    is_multilingual = not is_english and models.has_multilingual(models.classifier)
    return Reader(models.classifier(is_multilingual), is_multilingual, not is_english and not is_multilingual)
