"""Splits text into words, and normalises them for comparison: case folding, stemming and fuzzy matching."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA


def word_set(listed: str) -> frozenset[str]:
    """Return the set of the whitespace-separated words in a string."""
    return frozenset(listed.split())


def any_of(*patterns: str) -> re.Pattern[str]:
    """Compile a case-insensitive regex that matches any of these patterns."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


FUNCTION_WORDS = word_set("""
    a an the this that these those some any each every both either such own same other another
    i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    who whom whose what which when where why how there here
    am is are was were be been being do does did done have has had having
    can could may might must shall should will would s t d ll re ve m
    of in on at to for from by with about as into onto upon via per within through than then
    and or but if so because while also too very just really actually please
""")
NEGATIONS = word_set("no not never none nothing nobody neither nor cannot without nowhere")

# Scripts that are written without spaces are read a character at a time. C++ and C# are not C.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_UNSPACED}]"
    r"|(?:[^\W\d_]\.){2,}(?:[^\W\d_]\b)?"
    r"|\d+(?:[.,]\d+)*"
    rf"|[^\W\d_{_UNSPACED}](?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])*(?:['’]t\b|\+\+|#(?!\w))?"
)
_ENDINGS = word_set("ational ations ation ities ity ments ment ings ing edly ies ied ers er ed es ly al s")
_ENDINGS_LONGEST_FIRST = sorted(_ENDINGS, key=lambda ending: (-len(ending), ending))
_BRITISH = (("isation", "ization"), ("our", "or"), ("tre", "ter"), ("ae", "e"), ("oe", "e"), ("ph", "f"))
_OPPOSITE_PREFIXES = (
    *(("hyper", "hypo"), ("in", "ex"), ("im", "ex"), ("in", "de"), ("en", "de"), ("inter", "intra")),
    *(("micro", "macro"), ("ab", "ad"), ("af", "ef"), ("endo", "exo"), ("pre", "post"), ("up", "down")),
    *(("over", "under"), ("max", "min"), ("tachy", "brady"), ("homo", "hetero"), ("as", "des")),
    *(("", start) for start in ("un", "non", "in", "im", "ir", "il", "dis", "a", "anti", "de", "ant")),
)


@dataclass(frozen=True, slots=True)
class Word:
    """A word, its normalised forms and its position in the text."""

    text: str
    folded: str
    stem: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        """Whether it is a content word, not a function word. "US" and "IT" are, but "us" and "it" are not."""
        is_grammar = self.text == "I" or (self.text == "A" and not self.start)
        return self.folded not in FUNCTION_WORDS or (self.text.isupper() and not is_grammar)


def fold(text: str) -> str:
    """Lower-case the text and remove accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not "\u0300" <= part <= "\u036f").replace("’", "'")


@lru_cache(maxsize=50_000)
def stem(folded: str) -> str:
    """Return the stem of an English word that has been through `fold`."""
    if len(folded) <= 3 or not folded.isalpha():
        return folded
    if len(folded) > 5:
        for british, american in _BRITISH:
            folded = folded.replace(british, american)
    for ending in _ENDINGS_LONGEST_FIRST:
        shortest = 3 if ending in ("s", "es", "ed", "ies", "ing") else 4
        if folded.endswith(ending) and len(folded) - len(ending) >= shortest and not folded.endswith("ss"):
            folded = folded[: -len(ending)]
            break
    if len(folded) > 3 and (folded[-1] in "ey" or folded[-1] == folded[-2]):
        return folded[:-1]
    return folded


def find_words(text: str) -> list[Word]:
    """Split text into words. Any "n't" word reads as "not", and "U.S." as "us"."""
    found = []
    for match in _WORD.finditer(text):
        folded = fold(match[0])
        if folded.endswith("n't") or folded == "cannot":
            folded = "not"
        else:
            folded = folded.replace("," if folded[0].isdigit() else ".", "")
        found.append(Word(match[0], folded, stem(folded), match.start(), match.end()))
    return found


def content_stems(text: str) -> set[str]:
    """Return the stems of the content words."""
    return {word.stem for word in find_words(text) if word.is_content}


def are_opposites(one: str, other: str) -> bool:
    """Return whether two words differ only in prefixes of opposite meaning, like hyper- and hypo-."""
    if one[-3:] != other[-3:] or one == other:
        return False
    return any(
        a.startswith(first) and b.startswith(second) and a[len(first) :] == b[len(second) :]
        for a, b in ((one, other), (other, one))
        for first, second in _OPPOSITE_PREFIXES
        if len(a) - len(first) >= 4
    )


def spelt_alike(one: str, other: str) -> bool:
    """Return whether two stems could be spellings of one word. Some different words also pass."""
    shorter = min(len(one), len(other))
    if shorter < 5 or not (one.isalpha() and other.isalpha()):
        return False
    max_edits = 1 if shorter < 9 else 2
    return OSA.distance(one, other, score_cutoff=max_edits) <= max_edits and not are_opposites(one, other)


def has_other_spelling(wanted: str, stems: Sequence[str]) -> bool:
    """Return whether the nearest of `stems` could be another spelling of a stem."""
    nearest = (
        process.extractOne(wanted, stems, scorer=OSA.distance, score_cutoff=2) if len(wanted) > 4 else None
    )
    return nearest is not None and spelt_alike(wanted, nearest[0])


def likeness(wanted: str, stems: Collection[str]) -> float:
    """Score a stem's best match in `stems`: 1 if exact, 0.8 for another spelling, 0.5 for a shared prefix."""
    if wanted in stems:
        return 1.0
    best = 0.0
    if len(wanted) >= 4 and wanted.isalpha():
        for other in stems:
            if other[0] != wanted[0] and other[-1] != wanted[-1]:
                continue
            if spelt_alike(wanted, other):
                return 0.8
            shared = min(len(wanted), len(other), 6)
            if shared >= 4 and wanted[:shared] == other[:shared]:
                best = 0.5
    return best


def initials(words: Iterable[Word]) -> str:
    """Return the first letters of the content words, as an acronym would use them."""
    return "".join(word.folded[0] for word in words if word.is_content)
