"""Says where an answer goes wrong, so that training can teach the model to point at the place.

A verdict alone says little about a long text. The place says what to look at.
"""

from rapidfuzz.distance import Indel
from rows import Row

from answerkey.judges.local.evidence.sentences import plain
from answerkey.judges.local.verdicts.inputs import ANSWER, REFERENCE, ModelInput, Tokens, part_mark

NO_FAULT = 0
"""The place of the token that starts every input."""


def fault_places(row: Row, given: ModelInput, tokens: Tokens) -> list[int]:
    """Give the places of the tokens among which the fault lies."""
    if row.label:
        return [NO_FAULT]
    answer, references = (
        [place for place, marks in enumerate(given.marks) if marks[0] == part_mark(part)]
        for part in (ANSWER, REFERENCE)
    )
    if "incomplete" in row.findings or not row.right_answer:
        return answer + references or [NO_FAULT]
    right = [token for word in plain(row.right_answer).split() for token in tokens(word)]
    changes = Indel.opcodes([given.ids[place] for place in answer], right)
    # With a token on each side, a word that was left out has a place too.
    changed = {
        place
        for change in changes
        if change.tag != "equal"
        for place in answer[max(0, change.src_start - 1) : change.src_end + 1]
    }
    return sorted(changed) or answer or [NO_FAULT]
