import pytest

from answerkey.judges.local.evidence.arithmetic import Order, Working, order, workings
from answerkey.judges.local.evidence.values import find_values


@pytest.mark.parametrize(
    ("rule", "question", "expected"),
    [
        ("30 days", "I bought it 3 weeks ago", Order.MORE),
        ("14 days", "I bought it 3 weeks ago", Order.LESS),
        ("21 days", "I bought it 3 weeks ago", Order.EQUAL),
        ("£50", "I spent £45 on 60 items", Order.MORE),
        ("18 years", "I am 17", Order.MORE),
        ("3.30pm", "I paid it in at 16:00", Order.LESS),
        ("31 March", "I cancelled on 2 April", Order.LESS),
        ("1 January 2025", "I joined on 5 June 2024", Order.MORE),
        ("20 °C", "It is 70 °F here", Order.LESS),
        ("23 kg", "It cost $20", None),
        ("30 days", "Can I return it?", None),
    ],
)
def test_a_rules_value_is_compared_with_the_questions(rule, question, expected):
    [value] = find_values(rule)
    assert order(value, find_values(question)) == expected


@pytest.mark.parametrize(
    ("answer", "shown", "stated", "expected"),
    [
        ("$36", "3 nights at $12", "", [Working.SHOWN]),
        ("$36", "3 nights", "A night is $12.", [Working.ONE_STEP]),
        ("$68", "$80, less 15%", "", [Working.SHOWN]),
        ("$41", "3 nights and a $5 fee", "A night is $12.", [Working.TWO_STEPS]),
        ("$41 in all, of which $36 is rent", "3 nights at $12 and a $5 fee", "", [Working.SHOWN] * 2),
        ("$37", "3 nights at $12", "", [None]),
        ("$15", "3 nights at $12", "", [None]),
        ("$0", "3 nights at $0", "Dogs are free.", [None]),
    ],
)
def test_a_figure_that_follows_from_others_is_found(answer, shown, stated, expected):
    new = find_values(answer)
    found = workings(new, find_values(shown), find_values(stated))
    assert [found.get(value) for value in new] == expected
