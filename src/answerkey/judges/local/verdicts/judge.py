"""The local judge's verdict on an answer: one reading by the model, weighed by a calibrated head."""

from dataclasses import replace

from answerkey.core.errors import Failure
from answerkey.core.grades import FALLBACK_MODEL_CAVEAT, Grade
from answerkey.core.text import digest
from answerkey.judges.local.case import Case
from answerkey.judges.local.engine import catalog
from answerkey.judges.local.engine.adapter import adapter_digest
from answerkey.judges.local.evidence.injection import ADDRESSED_CAVEAT, without_address_to_judge
from answerkey.judges.local.evidence.sentences import plain
from answerkey.judges.local.models import Models
from answerkey.judges.local.verdicts.findings import FINDINGS
from answerkey.judges.local.verdicts.head import decide
from answerkey.judges.local.verdicts.reader import reader_for
from answerkey.judges.local.verdicts.reasons import explain
from answerkey.judges.local.verdicts.selection import by_nearness

VERSION = 6
"""Raise this when a change to the code could change a verdict. The adapters have their own digest."""

_LONG_ANSWER_WORDS = 150
LONG_CAVEAT = (
    f"The local judge is less reliable on answers of more than {_LONG_ANSWER_WORDS} words. "
    "Check some by hand, or use --escalate or --judge with a language model."
)
PARTLY_READ_CAVEAT = (
    "The answer is too long for the local judge, which read its first and last sentences and those nearest "
    "to the question. Use --judge with a language model to have it all read."
)


class VerdictJudge:
    """Blocking and thread-safe."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @staticmethod
    def signature() -> str:
        """Name the code's version and the adapters, without loading a model."""
        adapters = map(adapter_digest, (catalog.ENTAILMENT, catalog.MULTILINGUAL_ENTAILMENT))
        return f"v{VERSION}.{digest(*adapters, length=8)}"

    def load(self) -> None:
        self._models.classifier()

    def reference(self, case: Case) -> Grade:
        if not any(reference.strip() for reference in case.references):
            raise Failure("This row has no reference to judge the answer against.")
        return self._grade(replace(case, context=None))

    def passage(self, case: Case) -> Grade:
        if not plain(case.context or ""):
            raise Failure("This row's passage holds no text to judge the answer against.")
        return self._grade(replace(case, references=()))

    def _grade(self, given: Case) -> Grade:
        case = replace(given, answer=without_address_to_judge(given.answer))
        nearest = by_nearness(case)[:1]
        reader = reader_for(replace(case, references=tuple(nearest)), self._models)
        read = reader.read(case)
        finding, confidence = decide(read.chance_correct, read.logits)
        if finding == "agrees" and read.given.is_less_exact:
            # The model learns from trivia sets that accept a year for a date, but our rules do not.
            confidence = (confidence + 0.5) / 2
        reason, quote = explain(finding, case, read.given.selection)
        caveats = {
            ADDRESSED_CAVEAT: case.answer != given.answer,
            FALLBACK_MODEL_CAVEAT: reader.is_fallback,
            LONG_CAVEAT: len(case.answer.split()) > _LONG_ANSWER_WORDS,
            PARTLY_READ_CAVEAT: not read.given.selection.is_answer_whole,
        }
        verdict = FINDINGS[finding]
        details = {"finding": finding, "quote": quote, "chance_correct": round(read.chance_correct, 4)}
        details |= {"reference": nearest[0]} if nearest else {}
        applying = tuple(caveat for caveat, applies in caveats.items() if applies)
        return Grade(verdict, float(verdict == "correct"), reason, round(confidence, 3), details, applying)
