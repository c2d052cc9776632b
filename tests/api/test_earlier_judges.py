"""An earlier local judge passed all these answers. Today's fails those that deny the reference."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import answerkey

pytestmark = pytest.mark.model

EARLIER = "reference:v1|judge:local r2.0a1b2c3d int8.1"
TOWNS = ["Leeds", "York", "Hull", "Bath", "Derby", "Ely", "Truro", "Ripon", "Wells", "Luton"]


def rows(wording):
    return [
        {"question": f"Where is depot {n}?", "reference": town, "answer": wording.format(town)}
        for n, town in enumerate(TOWNS)
    ]


def earlier_export(wording, signature=EARLIER):
    path = Path("baseline.jsonl")
    answerkey.evaluate(rows(wording), outputs=[path])
    passed = {"verdict": "correct", "score": 1.0, "signature": signature}
    lines = [json.dumps(json.loads(line) | passed) for line in path.read_bytes().splitlines()]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("today", ["It is not in {}.", "We have no depot in {}."])
def test_a_better_judge_does_not_trip_the_baseline_gate(today):
    baseline = earlier_export("It is not in {}.")
    before = baseline.read_bytes()
    [gate] = answerkey.evaluate(rows(today), baseline=baseline).gates
    assert (gate.passed, gate.value) == (True, 0)
    assert "earlier local judge" in gate.message
    assert "grading differs" not in gate.message
    assert baseline.read_bytes() == before


def test_a_real_drop_still_trips_it():
    [gate] = answerkey.evaluate(rows("It is not in {}."), baseline=earlier_export("It is in {}.")).gates
    assert (gate.passed, gate.value) == (False, -1)


def test_a_language_models_grades_are_left_as_they_are():
    baseline = earlier_export("It is not in {}.", "reference:v1|judge:openai:gpt-4o prompt:v1")
    [task] = answerkey.compare(baseline, answerkey.evaluate(rows("It is not in {}."))).tasks
    assert task.difference == -1
    assert "grading differs" in task.warnings[0]


@pytest.mark.parametrize("side", ["A", "B"])
def test_either_side_of_compare_is_regraded_and_the_stored_run_stays_as_it_was(side):
    old = answerkey.evaluate(rows("It is not in {}."))
    with closing(sqlite3.connect(next(Path(".answerkey").glob("*.db")))) as db, db:
        db.execute("UPDATE grades SET verdict = 'correct', score = 1")
        db.execute("UPDATE graders SET signature = ?", (EARLIER,))
    new = answerkey.evaluate(rows("We have no depot in {}."))
    [task] = answerkey.compare(*((old, new) if side == "A" else (new, old))).tasks
    assert (task.value_a, task.value_b) == (0, 0)
    assert task.warnings[0].startswith(f"{side} was graded by an earlier local judge")
    assert {row.verdict for row in answerkey.load_run(old.id).rows} == {"correct"}
