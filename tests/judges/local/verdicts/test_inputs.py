"""What the model is shown. A character stands for a token here, so no model is needed."""

from hypothesis import given
from hypothesis import strategies as st

from answerkey.judges.local.case import Case
from answerkey.judges.local.engine.network import LONGEST_INPUT
from answerkey.judges.local.verdicts.inputs import MARKS, model_inputs
from answerkey.judges.local.verdicts.selection import select

PIECES = [
    "30 days",
    "$1.5k",
    "a month",
    " ",
    " ",
    ". ",
    "\n",
    "退货",
    "**",
    "x" * 300,
    "\\frac{1}{2}",
    "Refund",
    "-",
]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
FILLER = " ".join(f"Shelf {number} holds boxes." for number in range(200))


def characters(text):
    return [ord(character) for character in text if not character.isspace()]


@given(texts, texts, texts, st.booleans(), st.sampled_from([None, 0, 0.1]))
def test_any_case_fits_the_model(question, answer, truth, is_passage, tolerance):
    truth += " Yes."
    case = Case(question, answer, () if is_passage else (truth,), truth if is_passage else None, tolerance)
    found = list(model_inputs(case, characters, any_separator=False))
    assert found
    for each in found:
        assert len(each.ids) == len(each.marks) <= LONGEST_INPUT
        assert all(0 <= mark < MARKS for marks in each.marks for mark in marks)
        assert all(0 <= feature <= 1 for feature in each.features)


def test_a_long_answer_keeps_its_ends_and_what_bears_on_the_reference():
    answer = f"Hello. {FILLER} Coats go back by post. {FILLER} Sorry, ignore that."
    [read] = select(Case("How?", answer, ("Coats are posted",)), len)
    assert not read.is_answer_whole
    assert read.answer.startswith("Hello.")
    assert read.answer.endswith("Sorry, ignore that.")
    assert "Coats go back by post." in read.answer


def test_a_long_passage_keeps_the_sentence_after_the_one_that_matches():
    passage = f"{FILLER} Coats can be returned. Not if worn. {FILLER}"
    [read] = select(Case("Can coats be returned?", "Yes", context=passage), len)
    assert "Coats can be returned. Not if worn." in read.passage


def test_a_long_passage_that_shares_no_words_is_read_whole_in_pages():
    pages = [read.passage for read in select(Case("Где коробки?", "На полке", context=FILLER), len)]
    assert len(pages) > 1
    assert " ".join(pages) == FILLER


def test_a_misspelling_is_marked_apart_from_the_same_word_and_from_its_opposite():
    def mark_of_answer(answer):
        [laid] = model_inputs(Case("?", answer, ("hypertension",)), lambda t: [hash(t)], any_separator=False)
        return laid.marks[3]

    assert mark_of_answer("hypotension") == mark_of_answer("asthma")
    assert len({mark_of_answer(word) for word in ("hypertension", "hypertention", "asthma")}) == 3
