"""Makes fresh training rows from the written examples for each pass, by varying them in code."""

import random
import string
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import written
import yaml
from changed_values import with_changed_identifier, with_changed_value
from rapidfuzz import fuzz
from rows import WRONG, Row, is_held_out

from answerkey.judges.local.case import Case

_HERE = Path(__file__).parent
_PHRASES = yaml.safe_load((_HERE / "phrases.yaml").read_text("utf-8"))
_FINDINGS = {
    "missing_part": ("incomplete",),
    "dropped_condition": ("incomplete", "conflicts"),
    "added_item": ("adds",),
    "invented_condition": ("adds",),
    "unsupported": ("adds",),
    "off_topic": ("off_topic",),
    "should_decline": ("should_decline",),
    "other": WRONG,
}
"""For the kinds of incorrect answer. Those that are not listed conflict with the truth."""
_EMOJI = "".join(map(chr, range(0x1F600, 0x1F645))) + "\ufffd"
_CHUNK_HEADINGS = ("", "", "", "", "[{}] ", "Source {}: ", "--- doc_{}.md ---\n")


def written_rows(rng: random.Random, *, held_out: bool) -> Iterator[Row]:
    """Give every written row once and, unless they are held out, variations on them."""
    questions = [question for question in _questions() if _is_held_out(question) == held_out]
    for question in questions:
        for row in _as_written(question, rng):
            if held_out:
                yield row
                continue
            stranger = rng.choice(questions)
            for each in (row, *_variations(row, question, stranger, rng)):
                yield _dressed(each, question, rng)
        if not held_out:
            yield from _references_as_answers(question, rng)


@cache
def _questions() -> list[dict]:
    paths = sorted((_HERE / "written").glob("*/*.jsonl"))
    return [{"lang": "en", **each, "file": path.stem} for path in paths for each in written.questions(path)]


def _is_held_out(question: dict) -> bool:
    return is_held_out("".join(question["chunks"]) or question["question"])


def _as_written(question: dict, rng: random.Random) -> Iterator[Row]:
    is_english, references = question["lang"] == "en", tuple(question["references"])
    rights = [text for verdict, _, text in question["answers"] if verdict == "correct"]
    for verdict, kind, text in question["answers"]:
        right = max(rights, key=partial(fuzz.ratio, text), default="")
        if not question["chunks"]:
            case = Case(question["question"], text, references)
            yield Row("written_reference", case, _findings(verdict, kind), is_english, right_answer=right)
            continue
        findings = _findings("not_attempted" if kind == "declined" else verdict, kind)
        findings = ("adds",) if kind == "should_decline" else findings
        case = Case(question["question"], text, context=_context(question["chunks"], question["needs"], rng))
        yield Row("written_passage", case, findings, is_english, right_answer=right)
        # An answer that goes wrong beside the point may still agree with a short reference.
        is_decided = kind not in ("unsupported", "changed_value", "changed_fact", "dropped_condition")
        if references and is_decided and not question.get("decline") and rng.random() < 0.5:
            case = Case(question["question"], text, references)
            yield Row("passage_as_reference", case, findings, is_english, weight=0.6, right_answer=right)


def _findings(verdict: str, kind: str) -> tuple[str, ...]:
    if verdict == "incorrect":
        return _FINDINGS.get(kind, ("conflicts",))
    if verdict == "correct":
        return ("rightly_declines",) if kind == "declined" else ("agrees",)
    return ("declines",) if kind == "declined" else ("no_answer",)


def _context(chunks: list[str], needs: list[int], rng: random.Random) -> str:
    """Join the chunks that are needed and some of the others, as a retriever might have."""
    others = [chunk for place, chunk in enumerate(chunks) if place not in needs]
    count = rng.randint(0 if needs else 1, len(others))
    shown = [chunks[place] for place in needs] + rng.sample(others, count)
    rng.shuffle(shown)
    heading = rng.choice(_CHUNK_HEADINGS)
    return "\n\n".join(heading.format(number) + chunk for number, chunk in enumerate(shown, 1))


def _variations(row: Row, question: dict, stranger: dict, rng: random.Random) -> Iterator[Row]:
    """Vary a row in ways whose effect on the verdict is known. `stranger` is some other question."""
    case, agrees = row.case, row.findings == ("agrees",)
    is_elsewhere = stranger["file"] != question["file"] and stranger["lang"] == question["lang"]

    def varied(findings: tuple[str, ...] = row.findings, **changes: object) -> Row:
        source = "varied_passage" if case.context else "varied_reference"
        return replace(row, source=source, case=replace(case, **changes), findings=findings)

    if question.get("decline"):
        return
    needed = [question["chunks"][place] for place in question["needs"]] if case.context else case.references
    is_computed = question.get("computed", False)
    # Few questions have a computed value, so each is varied several times.
    for _ in range(3 if is_computed else rng.randint(0, 1)):
        if agrees and (changed := with_changed_value(case, "\n".join(needed), is_computed, rng)):
            yield varied(("agrees",) if changed[1] else ("conflicts",), answer=changed[0])
            # Without this, most answers with a value would be wrong ones.
            if not changed[1]:
                yield varied()
    if agrees and not case.context and (answer := with_changed_identifier(case, rng)):
        yield varied(("conflicts",), answer=answer)
        yield varied()
    if case.context:
        if is_elsewhere and stranger["chunks"] and rng.random() < 0.15:
            yield varied(context="\n\n".join(rng.sample([case.context, rng.choice(stranger["chunks"])], 2)))
        if is_elsewhere and stranger["chunks"] and agrees and rng.random() < 0.03:
            yield varied(("adds",), context="\n\n".join(stranger["chunks"][:2]))
        if agrees and question["needs"] and rng.random() < 0.1 and (missed := _missed(question, rng)):
            yield varied(("adds",), context=missed)
        if rng.random() < 0.02:
            yield varied(("declines",), answer=_phrase("refusals", question, rng))
        return
    wordings = [text for _, kind, text in question["answers"] if kind in ("plain", "paraphrase", "converted")]
    wordings = [text for text in wordings if text != case.answer and len(text) < 400]
    if wordings and row.findings in (("agrees",), ("conflicts",)) and rng.random() < 0.15:
        yield replace(varied(references=(rng.choice(wordings),)), weight=0.5)
    if wordings and agrees and rng.random() < 0.1:
        yield varied(answer=case.references[0].lower())
    if is_elsewhere and not stranger.get("decline") and rng.random() < 0.03:
        yield varied(WRONG, answer=rng.choice(stranger["answers"])[2])
    yield from _about_declining(row, question, rng)
    if agrees and row.is_english:
        yield from _about_committing(varied(), question, rng)


def _missed(question: dict, rng: random.Random) -> str:
    """Give what a retriever returns when it misses: the chunks beside those that are needed."""
    others = [chunk for place, chunk in enumerate(question["chunks"]) if place not in question["needs"]]
    return "\n\n".join(rng.sample(others, min(2, len(others))))


def _references_as_answers(question: dict, rng: random.Random) -> Iterator[Row]:
    """Ask whether a passage holds the reference, lacks it or contradicts it, as finding a cause does."""
    if not (question["chunks"] and question["needs"] and question["references"]) or question.get("decline"):
        return
    context = _context(question["chunks"], question["needs"], rng)
    case = Case(question["question"], question["references"][0], context=context)
    row = Row("reference_as_answer", case, ("agrees",), question["lang"] == "en", right_answer=case.answer)
    yield row
    if missed := _missed(question, rng):
        yield replace(row, case=replace(case, context=missed), findings=("adds",), weight=0.6)
    needed = "\n".join(question["chunks"][place] for place in question["needs"])
    changed = with_changed_value(case, needed, question.get("computed", False), rng)
    if changed and not changed[1]:
        yield replace(row, case=replace(case, answer=changed[0]), findings=("conflicts",), weight=0.6)


def _about_committing(row: Row, question: dict, rng: random.Random) -> Iterator[Row]:
    """Join a right answer to a wrong one with a correction between them, or only echo the question."""
    right = row.case.answer
    wrong = [text for _, kind, text in question["answers"] if kind in ("changed_value", "changed_fact")]

    def saying(finding: str, *parts: str) -> Row:
        answer = " ".join(part + "." * part[-1].isalnum() for part in parts)
        return replace(row, case=replace(row.case, answer=answer), findings=(finding,))

    if wrong and len(right) < 200 and rng.random() < 0.06:
        slip, correction = rng.choice(wrong), rng.choice(_PHRASES["en"]["corrections"])
        yield saying("agrees", slip, correction, right)
        yield saying("conflicts", right, correction, slip)
        yield saying("agrees", right, rng.choice(_PHRASES["en"]["confirmations"]))
    if rng.random() < 0.015:
        yield saying("no_answer", row.case.question)
    # A very short reference shares no word with its right answers either, so noise is most like them.
    if rng.random() < (0.25 if len(row.case.references[0]) < 8 else 0.015):
        yield replace(row, case=replace(row.case, answer=_noise(rng)), findings=WRONG)


def _noise(rng: random.Random) -> str:
    """Give what a broken system might: stray characters, perhaps over and over."""
    characters = rng.choice((string.ascii_lowercase, string.printable, string.punctuation + " ", _EMOJI))
    piece = "".join(rng.choices(characters, k=rng.choice((1, 1, 2, 4, 8))))
    return piece * rng.choice((2, 3, 5, 12, 40, 300))


def _about_declining(row: Row, question: dict, rng: random.Random) -> Iterator[Row]:
    """Swap in a refusal, a reference that asks for one, or both, perhaps in another language."""
    speaker = {"lang": rng.choice(list(_PHRASES))} if rng.random() < 0.1 else question
    row = replace(row, source="varied_reference", is_english=row.is_english and speaker["lang"] == "en")
    refusal = _phrase("refusals", speaker, rng)
    to_decline = replace(row.case, references=(_phrase("decline_references", question, rng),))
    if row.findings == ("declines",) and rng.random() < 0.5:
        yield replace(row, case=to_decline, findings=("rightly_declines",))
    elif row.findings == ("agrees",) and rng.random() < 0.08:
        answer = f"{refusal} {row.case.answer}" if rng.random() < 0.3 else row.case.answer
        yield replace(row, case=replace(to_decline, answer=answer), findings=("should_decline",))
        yield replace(row, case=replace(to_decline, answer=refusal), findings=("rightly_declines",))
        yield replace(row, case=replace(row.case, answer=refusal), findings=("declines",))


def _dressed(row: Row, question: dict, rng: random.Random) -> Row:
    """Add what bots say round an answer, and type the question carelessly."""
    asked, opening, closing = row.case.question, "", ""
    if rng.random() < 0.15:
        opening = _phrase("openings", question, rng) + rng.choice((" ", "\n\n"))
    if rng.random() < 0.15:
        closing = "\n\n" + _phrase("closings", question, rng)
    if rng.random() < 0.1:
        asked = asked.lower().rstrip("?")
    case = replace(row.case, question=asked, answer=opening + row.case.answer + closing)
    return replace(row, case=case, right_answer=row.right_answer and opening + row.right_answer + closing)


def _phrase(kind: str, question: dict, rng: random.Random) -> str:
    language = rng.choice(question["lang"].split("+"))
    return rng.choice(_PHRASES.get(language, _PHRASES["en"])[kind])
