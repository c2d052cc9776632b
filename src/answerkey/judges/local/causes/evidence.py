"""Gathers the evidence on a wrong answer: the model's readings, and the words and values that texts share.

The model is at its least reliable when it reads against a passage, so no one reading decides. The reference
and the answer are each read against the same sentences, and the fitted weights set one against the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from answerkey.judges.local.case import Case
from answerkey.judges.local.causes.passage import Passage, Sentence, Wording, values_held
from answerkey.judges.local.engine.classifier import Classifier
from answerkey.judges.local.verdicts.reader import Reader, Reading
from answerkey.judges.local.verdicts.selection import by_nearness

_FOCUS_TOKENS = 130
"""How much of the passage is read. A long reference gets more, up to twice as much."""
_CLEAR_ODDS = 4
"""Log odds beyond this say no more."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that the cause is decided from."""

    features: dict[str, float]
    for_reference: str
    """The sentence of the passage that best supports the reference."""
    for_answer: str


def gather(case: Case, passage: Passage, reader: Reader) -> Evidence:
    """Read a case. The passage must have a sentence."""
    asked = Wording(case.question)
    reference = _best_held(case, passage, asked)
    wanted, said = Wording(reference, asked), Wording(case.answer, asked)
    by_reference, by_answer = passage.ranked(asked, wanted), passage.ranked(asked, said)
    room = min(2 * _FOCUS_TOKENS, max(_FOCUS_TOKENS, 2 * len(reader.model.tokens(reference))))
    focus = _focus(by_reference, by_answer, room, reader.model)

    def read(answer: str, *, against: str | None = None) -> Reading:
        context = None if against else "\n".join(sentence.text for sentence in focus)
        references = (against,) if against else ()
        return reader.read(replace(case, answer=answer, references=references, context=context))

    reference_by_passage, answer_by_passage = read(reference), read(case.answer)
    nearest = by_answer[0]
    # The model is at its best with a reference, so single sentences take the answer's or reference's place.
    as_answer = {s: read(s.text, against=reference) for s in dict.fromkeys([*by_reference[:2], nearest])}
    as_reference = {s: read(case.answer, against=s.text) for s in dict.fromkeys([nearest, by_reference[0]])}
    # A refusal is "right" by a sentence that happens to say no, which does not make the sentence its source.
    echoes = {
        s: -1 if each.chance_of("rightly_declines") > 0.5 else _support(each)
        for s, each in as_reference.items()
    }
    holder = max(as_answer, key=lambda sentence: _support(as_answer[sentence]))
    source = max(echoes, key=echoes.__getitem__)
    features = {
        "reference is supported": _support(reference_by_passage),
        "reference conflicts": reference_by_passage.chance_of("conflicts"),
        "reference goes beyond": reference_by_passage.chance_of("adds"),
        "answer is supported": _support(answer_by_passage),
        "answer conflicts": answer_by_passage.chance_of("conflicts"),
        "answer goes beyond": answer_by_passage.chance_of("adds"),
        "answer declines": answer_by_passage.chance_of("declines", "rightly_declines", "no_answer"),
        "a sentence gives the reference": _support(as_answer[holder]),
        "a sentence conflicts with the reference": max(r.chance_of("conflicts") for r in as_answer.values()),
        "the answer's sentence gives the reference": _support(as_answer[nearest]),
        "the answer's sentence conflicts with it": as_answer[nearest].chance_of("conflicts"),
        "a sentence gives the answer": echoes[source],
        "one sentence for both": float(nearest is by_reference[0]),
        "reference's words": passage.words_held(wanted, focus),
        "reference's words in a sentence": max(passage.words_held(wanted, [s]) for s in focus),
        "reference's values": values_held(wanted, focus),
        "reference's values in its sentence": values_held(wanted, by_reference[:1]),
        "answer's words": passage.words_held(said, focus),
        "answer's words in its sentence": passage.words_held(said, [nearest]),
        "answer's values": values_held(said, focus),
        "answer's values in its sentence": values_held(said, [nearest]),
        "question's words": passage.words_held(asked, focus),
        "question's words in the answer's sentence": passage.words_held(asked, [nearest]),
        "bias": 1.0,
    }
    return Evidence(features, holder.quote, source.quote)


def _support(reading: Reading) -> float:
    """Rate an answer from -1, surely wrong, to 1, surely right."""
    return max(-1, min(1, reading.odds / _CLEAR_ODDS))


def _best_held(case: Case, passage: Passage, asked: Wording) -> str:
    """Choose the reference that the passage has most of, since any one of them would have been right."""

    def held(reference: str) -> float:
        wording = Wording(reference, asked)
        return passage.words_held(wording, passage.sentences) + values_held(wording, passage.sentences)

    references = by_nearness(case)
    return max(references, key=held) if len(references) > 1 else references[0]


def _focus(
    by_reference: Sequence[Sentence], by_answer: Sequence[Sentence], room: int, model: Classifier
) -> list[Sentence]:
    """Take each side's best sentences in turn while they fit, so that both are read against the same text."""
    chosen: list[Sentence] = []
    for sentence in dict.fromkeys(chain(*zip(by_reference[:20], by_answer[:20], strict=True))):
        length = len(model.tokens(sentence.text))
        if length <= room or len(chosen) < 2:
            chosen.append(sentence)
            room -= length
    return sorted(chosen, key=lambda sentence: sentence.place)
