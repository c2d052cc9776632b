"""Chooses what the model reads of a case that is too long for it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from answerkey.judges.local.case import Case
from answerkey.judges.local.engine.stopping import stop_if_asked
from answerkey.judges.local.evidence.sentences import plain, split_sentences
from answerkey.judges.local.evidence.values import ValueMatch, compare, find_values
from answerkey.judges.local.evidence.words import content_stems

ROOM = 720
"""The tokens of question, answer, and references or passage that the model reads at once."""

_QUESTION_ROOM = 128
_REFERENCE_ROOM = 280
_PASSAGE_ROOM = 420
"""Tokens, plus as many as the answer has. More would cost time, and few training passages are longer."""
_ANSWER_ROOM_BESIDE_A_PASSAGE = 360
_MAX_REFERENCES = 6
_FEW_WORDS_SHARED = 0.25
_SEARCHED_FOR_VALUES = 2000

Count = Callable[[str], int]
"""Counts a text's tokens."""


@dataclass(frozen=True, slots=True)
class Selection:
    """Plain texts that together fit in `ROOM`."""

    question: str
    answer: str
    references: tuple[str, ...]
    passage: str
    is_answer_whole: bool


def select(case: Case, count: Count) -> Iterator[Selection]:
    """Give what to read of a case. That is one selection, unless its passage has to be read page by page."""
    asked, said = _Text(case.question, count), _Text(case.answer, count)
    truths = [_Text(text, count) for text in ([case.context] if case.context else by_nearness(case))]
    truth_stems = set().union(*(truth.stems for truth in truths))
    question = asked.about(truth_stems, _QUESTION_ROOM, with_ends=True)
    room = ROOM - count(question)
    if not case.context:
        references = _references(truths, said.stems, count)
        room -= sum(map(count, references))
        answer = said.about(truth_stems | asked.stems, room, with_ends=True)
        yield Selection(question, answer, references, "", said.length <= room)
        return
    [passage], wanted = truths, asked.stems | said.stems
    answer_room = max(_ANSWER_ROOM_BESIDE_A_PASSAGE, room - passage.length)
    answer = said.about(asked.stems, answer_room, with_ends=True)
    room -= count(answer)
    # Shared words cannot find the place that matters in a passage in another language.
    is_lost = len(wanted & passage.stems) < _FEW_WORDS_SHARED * len(wanted)
    for page in (
        passage.pages(room) if is_lost else [passage.about(wanted, min(room, _PASSAGE_ROOM + count(answer)))]
    ):
        yield Selection(question, answer, (), page, said.length <= answer_room)


def by_nearness(case: Case) -> list[str]:
    """Order the references by how much of each the answer has: first its values, then its words."""
    references = list(dict.fromkeys(reference for reference in case.references if reference.strip()))
    if len(references) < 2:
        return references
    said, given = content_stems(case.answer), find_values(case.answer[:_SEARCHED_FOR_VALUES])

    def nearness(reference: str) -> tuple[bool, float]:
        stems, wanted = content_stems(reference), find_values(reference[:_SEARCHED_FOR_VALUES])
        has_values = all(any(compare(one, other) >= ValueMatch.ROUNDED for other in given) for one in wanted)
        return has_values, len(stems & said) / (len(stems) + 0.5)

    return sorted(references, key=nearness, reverse=True)


def _references(truths: Sequence["_Text"], wanted: set[str], count: Count) -> tuple[str, ...]:
    chosen: list[str] = []
    room = _REFERENCE_ROOM
    for truth in truths[:_MAX_REFERENCES]:
        if not chosen or truth.length <= room:
            chosen.append(truth.about(wanted, room, with_ends=True))
            room -= count(chosen[-1])
    return tuple(chosen)


class _Text:
    """A text as plain sentences, each with its length in tokens."""

    def __init__(self, text: str, count: Count) -> None:
        self._count = count
        self._sentences = split_sentences(plain(text))
        self._lengths: list[int] = []
        self._stems: list[set[str]] = []
        for sentence in self._sentences:
            stop_if_asked()
            self._lengths.append(count(sentence) + 1)
            self._stems.append(content_stems(sentence))
        self.length = sum(self._lengths)
        self.stems: set[str] = set().union(*self._stems)

    def about(self, wanted: set[str], room: int, *, with_ends: bool = False) -> str:
        """Give the whole text if it fits, or else the sentences with most of the wanted words, in order.

        `with_ends` prefers the first and last sentences, where a reply commits or corrects itself.
        """
        places = range(len(self._sentences))
        if self.length <= room:
            return self._joined(places, room)
        holders = Counter(stem for stems in self._stems for stem in stems & wanted)
        rarity = {stem: math.log(1 + len(places) / count) for stem, count in holders.items()}
        own = [0.0, *(math.fsum(rarity[stem] for stem in stems & wanted) for stems in self._stems), 0.0]
        # An exception often stands next to its rule, and shares no word with the question.
        scores = [own[place + 1] + 0.3 * max(own[place], own[place + 2]) for place in places]
        ends = [places[-1], 0] if with_ends else []
        chosen: dict[str, int] = {}
        left = room
        for place in [*ends, *sorted(places, key=lambda place: -scores[place])]:
            if self._sentences[place] not in chosen and (self._lengths[place] <= left or not chosen):
                chosen[self._sentences[place]] = place
                left -= self._lengths[place]
        return self._joined(sorted(chosen.values()), room)

    def pages(self, room: int) -> Iterator[str]:
        """Give the whole text, as many sentences at a time as fit."""
        start = used = 0
        for place, length in enumerate(self._lengths):
            if used and used + length > room:
                yield self._joined(range(start, place), room)
                start, used = place, 0
            used += length
        yield self._joined(range(start, len(self._lengths)), room)

    def _joined(self, places: Sequence[int], room: int) -> str:
        """Join sentences. The tokenizer drops line ends, so a line of a list gets a full stop."""
        texts = [self._sentences[place] for place in places]
        text = " ".join([*(text + "." * text[-1].isalnum() for text in texts[:-1]), *texts[-1:]])
        while (length := self._count(text)) > room:
            text = text[: len(text) * room // length - 1]
        return text
