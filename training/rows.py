"""A labelled row, as training sees it."""

import zlib
from dataclasses import dataclass

from answerkey.judges.local.case import Case
from answerkey.judges.local.verdicts.findings import FINDINGS

RIGHT = tuple(finding for finding, verdict in FINDINGS.items() if verdict == "correct")
WRONG = tuple(finding for finding in FINDINGS if finding not in RIGHT)
INCORRECT = tuple(finding for finding in WRONG if FINDINGS[finding] == "incorrect")


@dataclass(frozen=True)
class Row:
    source: str
    case: Case
    findings: tuple[str, ...]
    """The findings that fit its label. A label of true or false fits several."""
    is_english: bool = True
    weight: float = 1.0
    right_answer: str = ""
    """The right answer that is most like this one, if there is one."""

    @property
    def label(self) -> bool:
        return self.findings[0] in RIGHT

    @property
    def length(self) -> int:
        return sum(
            map(len, (self.case.question, self.case.answer, *self.case.references, self.case.context or ""))
        )


def is_held_out(key: str) -> bool:
    """Set one question or passage in 12 aside, with all of its rows, to calibrate on."""
    return zlib.crc32(key.encode()) % 12 == 0
