"""Lays a case out for the model: its tokens, and marks that say what code has found out about each.

The marks have learned vectors, which are added to the tokens' own. They tell the model what it is poor at
working out: which words both sides share, that 4 g is 4,000 mg while $199 is not $200, that 30 days is more
than the 3 weeks in the question, and that $36 is three times $12.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from answerkey.judges.local.case import Case
from answerkey.judges.local.engine.network import LONGEST_INPUT
from answerkey.judges.local.evidence.arithmetic import Order, Working, order, workings
from answerkey.judges.local.evidence.values import (
    ComparisonRules,
    Value,
    ValueMatch,
    compare,
    find_values,
    is_faint,
    rules_for,
)
from answerkey.judges.local.evidence.words import content_stems, has_other_spelling
from answerkey.judges.local.verdicts.selection import Selection, select
from answerkey.judges.local.verdicts.tolerance import with_tolerance

Tokens = Callable[[str], Sequence[int]]

_START, _SEPARATOR = 1, 2
QUESTION, ANSWER, REFERENCE, PASSAGE = range(4)
_ABSENT, _SPELT_ALIKE, _SHARED, _IN_SHARED_PHRASE = range(4)
_WORD_MARKS = 8
"""How the other side has a token, times whether the question has it."""
_FIRST_MATCH = 1 + _WORD_MARKS
_FIRST_ORDER = _FIRST_MATCH + len(ValueMatch)
_FIRST_WORKING = _FIRST_ORDER + len(Order)
_MARKS_A_PART = _FIRST_WORKING + len(Working)
MARKS = 1 + 4 * _MARKS_A_PART
"""How many marks there are. Mark 0 is none."""
_LONG_ANSWER_TOKENS = 300
_WORD = re.compile(r"\S+")
_DIGITS = re.compile(r"\d+")
_stems_of_word = lru_cache(20_000)(content_stems)


@dataclass(frozen=True, slots=True)
class ModelInput:
    """One pass of the model."""

    selection: Selection
    ids: list[int]
    marks: list[tuple[int, ...]]
    """For each token: its part, how its word is shared, how its value agrees, and any arithmetic on that."""
    features: tuple[float, ...]
    """From 0 to 1: values lacking, whether one differs, words shared (seen from each side), and length."""
    is_less_exact: bool
    """Whether the answer gives only part of one of the reference's values, such as a date's year."""


def part_mark(part: int) -> int:
    """Give the mark that every token of a part has. The part's other marks follow it."""
    return 1 + part * _MARKS_A_PART


def model_inputs(case: Case, tokens: Tokens, *, any_separator: bool) -> Iterator[ModelInput]:
    """Lay out each selection of a case, with the premise first, as the model was first trained to have it."""
    for selection in select(case, lambda text: len(tokens(text))):
        asked = rules_for(selection.question, any_separator=any_separator)
        truths = selection.references or (selection.passage,)
        said = selection.answer
        if case.tolerance is not None:
            said = with_tolerance(selection.question, said, "\n".join(truths), case.tolerance)
        question, answer, truth = (_Segment(t, tokens) for t in (selection.question, said, "\n".join(truths)))
        given = answer.agreements(truth.values, lambda own, other: compare(other, own, asked))  # noqa: B023
        parts = [
            question.marked(QUESTION, truth, answer, {}),
            answer.marked(ANSWER, truth, question, given, _workings(question, truth, given)),
        ]
        wanted = [_wanted(_Segment(text, tokens), answer, asked) for text in truths]
        if selection.references:
            parts += [side.marked(REFERENCE, answer, question, found) for side, found in wanted]
        else:
            parts[:0] = [side.marked(PASSAGE, answer, question, found) for side, found in wanted]
        laid = [
            (_START, 0, 0, 0, 0),
            *(token for part in parts for token in (*part, (_SEPARATOR, 0, 0, 0, 0))),
        ]
        # The marks' own tokens can take an input past the room that was measured for it.
        laid[LONGEST_INPUT - 1 : -1] = []
        nearest, found = wanted[0]
        features = _features(answer, nearest, found if selection.references else given)
        is_less_exact = bool(selection.references) and any(m == ValueMatch.VAGUER for m, _ in found.values())
        ids, marks = [token[0] for token in laid], [token[1:] for token in laid]
        yield ModelInput(selection, ids, marks, features, is_less_exact)


_Found = dict[Value, tuple[ValueMatch, Value | None]]
"""For each value of one side, how well the other side's best match agrees with it, and that match."""


def _wanted(truth: "_Segment", answer: "_Segment", asked: ComparisonRules) -> tuple["_Segment", _Found]:
    return truth, truth.agreements(answer.values, lambda own, other: compare(own, other, asked))


def _workings(question: "_Segment", truth: "_Segment", given: _Found) -> dict[Value, Working]:
    taken = [value for value, (agreement, _) in given.items() if agreement >= ValueMatch.ROUNDED]
    asked = {value.text for value in question.values}
    new = [value for value in given if value not in taken and value.text not in asked]
    return workings(new, [*question.values, *taken], truth.values)


def _features(answer: "_Segment", truth: "_Segment", needed: _Found) -> tuple[float, ...]:
    agreements = [agreement for agreement, _ in needed.values()]
    shared = len(answer.stems & truth.stems)
    return (
        sum(agreement < ValueMatch.NEAR for agreement in agreements) / max(1, len(agreements)),
        float(ValueMatch.DIFFERENT in agreements),
        shared / max(1, len(truth.stems)),
        shared / max(1, len(answer.stems)),
        min(1.0, answer.length / _LONG_ANSWER_TOKENS),
    )


class _Segment:
    """One text of a case, with its tokens, words and values."""

    def __init__(self, text: str, tokens: Tokens) -> None:
        self._text, self._tokens = text, tokens
        ids = tokens(text)
        self.length, self.ids, self.pairs = len(ids), set(ids), set(pairwise(ids))
        self.stems = content_stems(text)
        self.values = find_values(text)

    def agreements(self, others: Sequence[Value], agree: Callable[[Value, Value], ValueMatch]) -> _Found:
        """Match each value with the other side's. A word like "one" counts as a value only if it matches."""
        found: _Found = {}
        for value in self.values:
            matches = ((agree(value, other), other) for other in others)
            best = max(matches, key=lambda match: match[0], default=(ValueMatch.UNRELATED, None))
            if best[0] == ValueMatch.SAME or not is_faint(value):
                found[value] = best
        return found

    def marked(
        self,
        part: int,
        other: "_Segment",
        third: "_Segment",
        found: _Found,
        worked: dict[Value, Working] | None = None,
    ) -> list[tuple[int, ...]]:
        """Give each token with its marks. `other` is the side that this one is held against."""
        first = part_mark(part)

        def value_marks(value: Value) -> tuple[int, int]:
            match = first + _FIRST_MATCH + found[value][0]
            if worked and value in worked:
                return match, first + _FIRST_WORKING + worked[value]
            standing = order(value, third.values)
            return match, 0 if standing is None else first + _FIRST_ORDER + standing

        tokens = [
            (token, stems, marks)
            for text, value in self._stretches(found, glossed=part == ANSWER)
            for marks in [value_marks(value) if value else (0, 0)]
            for word in _WORD.findall(text)
            for stems in [_stems_of_word(word)]
            for token in self._tokens(word)
        ]
        spellings = sorted(other.stems)
        misspelt = {stem for stem in self.stems - other.stems if has_other_spelling(stem, spellings)}
        ids = [-1, *(token for token, _, _ in tokens), -1]
        marked: list[tuple[int, ...]] = []
        for place, (token, stems, marks) in enumerate(tokens):
            if (ids[place], token) in other.pairs or (token, ids[place + 2]) in other.pairs:
                sharing = _IN_SHARED_PHRASE
            else:
                sharing = _SHARED if other.has(token, stems) else _ABSENT
            if stems and stems <= misspelt:
                sharing = _SPELT_ALIKE
            marked.append((token, first, first + 1 + 2 * sharing + third.has(token, stems), *marks))
        return marked

    def has(self, token: int, stems: set[str]) -> bool:
        return token in self.ids or (bool(stems) and stems <= self.stems)

    def _stretches(self, found: _Found, *, glossed: bool) -> Iterator[tuple[str, Value | None]]:
        """Cut the text round its values. `glossed` follows one in another notation with the other side's."""
        done = 0
        for value, (agreement, match) in found.items():
            start, end = max(done, value.start), value.end + (self._text[value.end : value.end + 1] in ".,")
            yield self._text[done:start], None
            yield self._text[start:end], value
            is_equal = glossed and agreement >= ValueMatch.ROUNDED and not is_faint(value)
            if is_equal and match and _DIGITS.findall(match.text) != _DIGITS.findall(value.text):
                yield f"({match.text})", value
            done = end
        yield self._text[done:], None
