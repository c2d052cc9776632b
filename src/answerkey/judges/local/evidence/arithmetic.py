"""Does the arithmetic of applying a rule to a case: which value is larger, and whether a sum comes out."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import product

from answerkey.judges.local.evidence.dates import Date, TimeOfDay
from answerkey.judges.local.evidence.quantities import Quantity
from answerkey.judges.local.evidence.values import Value

_MAX_OPERANDS = 12
_MAX_STATED = 40


class Order(IntEnum):
    """How a value stands to one in the question. Earlier is less."""

    LESS = 0
    EQUAL = 1
    MORE = 2


class Working(IntEnum):
    """How a figure can be worked out. Each way happens by chance more often than the one before."""

    SHOWN = 0
    """In one step, from figures in the question and the answer."""
    ONE_STEP = 1
    """From one of those and a figure in the reference or passage."""
    TWO_STEPS = 2


def order(value: Value, asked: Sequence[Value]) -> Order | None:
    """Compare a value with the question's likeliest counterpart: one in the same units, then the nearest."""
    pairs = [pair for other in asked[:_MAX_OPERANDS] if (pair := _on_one_scale(value, other))]
    if not pairs:
        return None
    _, own, other = min(pairs, key=lambda p: (p[0], abs(p[1] - p[2]) / (abs(p[1]) + abs(p[2]) or 1)))
    return Order.EQUAL if math.isclose(own, other) else Order.LESS if own < other else Order.MORE


def _on_one_scale(one: Value, other: Value) -> tuple[bool, float, float] | None:
    """Give whether a unit had to be assumed, and both values as numbers, if they can be compared."""
    if isinstance(one, TimeOfDay) and isinstance(other, TimeOfDay):
        return False, one.minutes[0], other.minutes[0]
    if isinstance(one, Date) and isinstance(other, Date) and one.month and other.month:
        has_years = bool(one.year and other.year)
        first, second = (
            (has_years * (date.year or 0) * 12 + (date.month or 0)) * 31 + min(date.days, default=15)
            for date in (one, other)
        )
        return False, first, second
    if not (isinstance(one, Quantity) and isinstance(other, Quantity)) or one.is_year != other.is_year:
        return None
    if not (one.unit and other.unit):
        return None if other.faint else (one.unit != other.unit, one.value, other.value)
    if one.unit.dimension != other.unit.dimension:
        return None
    return (
        False,
        one.value * one.unit.size + one.unit.offset,
        other.value * other.unit.size + other.unit.offset,
    )


def workings(new: Sequence[Value], shown: Sequence[Value], stated: Sequence[Value]) -> dict[Value, Working]:
    """Find which of an answer's `new` figures follow from others.

    `shown` has the question's figures, and those that the answer took from the reference or passage.
    `stated` has all of that text's own. A figure that follows from the shown ones joins them.
    """
    known, others = _distinct(shown)[:_MAX_OPERANDS], _distinct(stated)[:_MAX_STATED]
    found: dict[Value, Working] = {}
    targets = [value for value in new if isinstance(value, Quantity) and value.value][:_MAX_OPERANDS]
    # An answer may give its total before the parts, so go round again once those are known.
    for target in [*targets, *targets]:
        rest = [figure for figure in known if figure is not target]
        if found.get(target) != Working.SHOWN and (working := _working(target, rest, others)) is not None:
            if working < Working.TWO_STEPS and target not in known:
                known.append(target)
            found[target] = working
    return found


def _working(target: Quantity, known: list[Quantity], stated: list[Quantity]) -> Working | None:
    wanted = round(abs(target.value), 2)
    results: set[float] = set()
    for working, others in ((Working.SHOWN, known), (Working.ONE_STEP, stated)):
        for one, other in product(known, others):
            if one is not other and (not target.unit or target.unit in (one.unit, other.unit)):
                results.update(round(abs(result), 2) for result in _results(one, other))
        if wanted in results:
            return working
    last_steps = (
        round(abs(wanted + sign * figure.value), 2)
        for figure in known
        if figure.unit == target.unit
        for sign in (1, -1)
    )
    return None if results.isdisjoint(last_steps) else Working.TWO_STEPS


def _results(one: Quantity, other: Quantity) -> Iterator[float]:
    for amount, share in ((one, other), (other, one)):
        if share.unit and share.unit.dimension == "share" and amount.unit != share.unit:
            part = amount.value * share.value * share.unit.size
            yield from (part, amount.value + part, amount.value - part)
            return
    if one.unit == other.unit:
        yield from (one.value + other.value, one.value - other.value)
    if one.unit != other.unit or not one.unit:
        yield from (one.value * other.value, one.value / other.value, other.value / one.value)


def _distinct(values: Sequence[Value]) -> list[Quantity]:
    quantities = (value for value in values if isinstance(value, Quantity) and value.value)
    return list({(quantity.value, quantity.unit): quantity for quantity in quantities}.values())
