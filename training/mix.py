"""Which rows each model is trained and calibrated on."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from multiplying import written_rows
from public import public_rows
from rows import Row

SHARES = {
    # Source: (English rows, other rows) for the English model, then the same for the multilingual one.
    "written_reference": ((1, 0.02), (0.25, 1)),
    "varied_reference": ((0.5, 0.02), (0.1, 0.7)),
    "passage_as_reference": ((0.5, 0), (0.05, 1)),
    "written_passage": ((0.85, 0.003), (0.05, 1)),
    "varied_passage": ((0.2, 0), (0, 0.4)),
    "reference_as_answer": ((0.4, 0), (0, 0.25)),
    "evouna_nq": ((1, 0), (0.03, 0)),
    "evouna_tq": ((0.4, 0), (0.02, 0)),
    "nq301": ((1, 0), (0.2, 0)),
    "frames": ((0.1, 0), (0, 0)),
    "neurology": ((0.4, 0), (0, 0)),
    "ray_docs": ((0.4, 0), (0, 0)),
    "semeval2013": ((1, 0), (0.03, 0)),
    "truthfulqa": ((1, 0), (0.06, 0)),
    "saf": ((0.15, 0), (0, 0.2)),
    "halluqa": ((0, 0.01), (0, 0.8)),
    "czech_simpleqa": ((0, 0.03), (0, 0.15)),
    "halueval_passage": ((1, 0), (0.4, 0)),
    "squad_passage": ((1, 0), (0.2, 0)),
    "squad_unanswerable": ((1, 0), (0.1, 0)),
    "xquad": ((1, 0), (1, 0.9)),
    "other_spans": ((1, 0), (0, 0.3)),
    "across_languages": ((0, 0), (0, 0.05)),
    "replies_as_passages": ((0.7, 0), (0.3, 0)),
}
"""The share of each source that a pass takes. Long rows, and many answers to few questions, get less.

The English model sees a little of other languages, since it reads them when the other cannot be downloaded.
"""

_ANSWERS_TOGETHER = 4
_MAX_HELD_OUT_PUBLIC_ROWS = 90
_MAX_HELD_OUT_WRITTEN_ROWS = 450


def training_rows(data: Path, is_multilingual: bool, seed: str) -> list[Row]:
    """Sample and shuffle the rows of one pass, keeping a few answers to each question together.

    A step that sees a right and a wrong answer side by side learns from what differs between them.
    """
    rng, by_question = random.Random(seed), defaultdict(list)
    rows = _rows(data, rng, held_out=False)
    for row in rng.sample(rows, len(rows)):
        if rng.random() < _share(row, is_multilingual):
            by_question[row.case.question.lower().rstrip("?"), bool(row.case.context)].append(row)
    groups = [
        answers[start : start + _ANSWERS_TOGETHER]
        for answers in by_question.values()
        for start in range(0, len(answers), _ANSWERS_TOGETHER)
    ]
    return [row for group in rng.sample(groups, len(groups)) for row in group]


def calibration_rows(data: Path, is_multilingual: bool) -> Iterator[Row]:
    """Give rows on questions that training never sees."""
    rng, taken = random.Random(0), Counter()
    rows = [row for row in _rows(data, rng, held_out=True) if not (is_multilingual and row.is_english)]
    for row in rng.sample(rows, len(rows)):
        taken[row.source, row.is_english] += 1
        most = _MAX_HELD_OUT_WRITTEN_ROWS if row.source.startswith("written") else _MAX_HELD_OUT_PUBLIC_ROWS
        if taken[row.source, row.is_english] <= (most if is_multilingual or row.is_english else most / 5):
            yield row


def _rows(data: Path, rng: random.Random, *, held_out: bool) -> list[Row]:
    return [*written_rows(rng, held_out=held_out), *public_rows(data, rng, held_out=held_out)]


def _share(row: Row, is_multilingual: bool) -> float:
    return SHARES[row.source][is_multilingual][not row.is_english]
