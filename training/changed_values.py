"""Changes a value that a right answer shares with the truth, which makes a row whose verdict is known."""

import random
import re

from answerkey.judges.local.case import Case
from answerkey.judges.local.evidence.values import ValueMatch, compare, find_values, is_faint

_NUMBER = re.compile(r"(?<![\d.,])[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?![.,]?\d)")
_IDENTIFIER = re.compile(r"(?<![\w@./-])[a-z]{3,}(?:[@./_][a-z][\w-]+)+")
_OTHER_PARTS = (
    "help",
    "info",
    "admin",
    "app",
    "get",
    "list",
    "user",
    "data",
    "main",
    "team",
    "config",
    "new",
)
_SWAPS = (
    *(("$", "€"), ("€", "£"), ("£", "$"), ("day", "week"), ("week", "month"), ("month", "year")),
    *(("year", "month"), ("hour", "day"), ("minute", "second"), ("business", "calendar"), ("GB", "MB")),
    *(("working", "calendar"), ("million", "billion"), ("billion", "million"), ("kg", "lb"), ("pm", "am")),
)


def with_changed_value(
    case: Case, truth: str, is_computed: bool, rng: random.Random
) -> tuple[str, bool] | None:
    """Give the changed answer and whether it is still right, or None if it has no value to change."""
    wanted, asked = find_values(truth), find_values(case.question)
    shared = [
        value
        for value in find_values(case.answer)
        if not is_faint(value)
        and _NUMBER.search(value.text)
        and any(compare(other, value) == ValueMatch.SAME for other in wanted)
        and not any(compare(other, value) == ValueMatch.SAME for other in asked)
    ]
    if not shared or (is_computed and len({value.text for value in shared}) > 1):
        return None
    old = rng.choice(shared).text
    swaps = [swap for swap in _SWAPS if swap[0] in old and swap[0] in truth]
    if swaps and rng.random() < 0.25:
        new, is_right = old.replace(*rng.choice(swaps)), False
    else:
        digits = rng.choice(_NUMBER.findall(old))
        number = float(digits.replace(",", ""))
        changed = _another(digits, is_computed, rng)
        gap = abs(float(changed.replace(",", "")) - number) / (number or 1)
        if not gap or (is_computed and 0.008 < gap < 0.06):
            return None
        new, is_right = old.replace(digits, changed, 1), is_computed and gap <= 0.008
    answer = re.sub(rf"(?<![\d.,]){re.escape(old)}(?![.,]?\d)", lambda _: new, case.answer)
    return (answer, is_right) if answer != case.answer else None


def with_changed_identifier(case: Case, rng: random.Random) -> str | None:
    """Change one part of an address, path or name in code that is most of the reference, if there is one."""
    found = _IDENTIFIER.search(case.references[0])
    if not found or len(found[0]) < len(case.references[0]) / 2 or found[0] not in case.answer:
        return None
    parts = re.split(r"(\W|_)", found[0])
    parts[rng.randrange(0, len(parts), 2)] = rng.choice([part for part in _OTHER_PARTS if part not in parts])
    return case.answer.replace(found[0], "".join(parts))


def _another(digits: str, is_computed: bool, rng: random.Random) -> str:
    """Write a number like this one: a step or two off, rounded, with two digits swapped, or far off.

    A computed one may instead get more decimals, which round to it.
    """
    number, decimals = float(digits.replace(",", "")), len(digits.partition(".")[2])
    grouping = "," if "," in digits else ""
    if is_computed and rng.random() < 0.4:
        number = abs(number + rng.uniform(-0.45, 0.45) * 10**-decimals)
        return f"{number:{grouping}.{decimals + rng.randint(1, 3)}f}"
    way = rng.random()
    if way < 0.4:
        number = abs(number + rng.choice((-2, -1, -1, 1, 1, 2, 5)) * 10**-decimals)
    elif way < 0.55 and decimals:
        decimals -= 1
    elif way < 0.6 and digits[-2:].isdigit() and len(digits) > 2:
        return digits[:-2] + digits[-1] + digits[-2]
    else:
        number *= rng.choice((0.5, 0.75, 0.9, 1.1, 1.2, 1.5, 2, 10))
    return f"{number:{grouping}.{decimals}f}"
