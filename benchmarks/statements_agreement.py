"""How well the local `statements` score follows people's preferences between two long answers.

    python benchmarks/statements_agreement.py DATA_FOLDER

It prints the Pearson correlation, on ragchecker_pairs, between the difference in score and the mean
preference. The judge has one tuned number, so that is also chosen on four folds and used on the fifth.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from answerkey.judges.local.case import Case
from answerkey.judges.local.models import Models
from answerkey.judges.local.statements import StatementsJudge
from answerkey.judges.local.statements.support import RESEMBLANCE

CHOICES = (0.4, 0.45, 0.5, 0.55, 0.6, 1.0)
"""Values of the resemblance that a long statement needs. At 1, only entailment counts for it."""


def score(judge: StatementsJudge, row: dict, answer: str) -> float:
    found = judge.match(Case(row["question"], answer, tuple(row["references"])), rate_similarity=True)
    return max(
        0.75 * (2 * len(m.tp) / (2 * len(m.tp) + len(m.fp) + len(m.fn)) if m.tp else 0) + 0.25 * m.similarity
        for m in found.matches
    )


def score_differences(judges: list[StatementsJudge], row: dict) -> list[float]:
    return [score(judge, row, row["answer_2"]) - score(judge, row, row["answer_1"]) for judge in judges]


def pearson(one: np.ndarray, other: np.ndarray) -> float:
    return np.corrcoef(one, other)[0, 1]


def show(name: str, differences: np.ndarray, preferences: np.ndarray) -> None:
    value = pearson(differences, preferences)
    low, high = np.tanh(np.arctanh(value) + np.array([-1.96, 1.96]) / np.sqrt(len(preferences) - 3))
    print(f"{name:44}{value:.3f}  (95%: {low:.2f} to {high:.2f})")


def main(data_folder: Path) -> None:
    rows = [json.loads(line) for line in (data_folder / "ragchecker_pairs.jsonl").read_bytes().splitlines()]
    models = Models()
    judges = [StatementsJudge(models, resemblance=choice) for choice in CHOICES]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        differences = np.array(list(pool.map(partial(score_differences, judges), rows)))
    preferences = np.array([np.mean(row["preference"]) for row in rows])
    folds = np.array([row["fold"] for row in rows])
    held_out = np.zeros(len(rows))
    for fold in set(folds):
        best = np.argmax(
            [pearson(column, preferences[folds != fold]) for column in differences[folds != fold].T]
        )
        held_out[folds == fold] = differences[folds == fold, best]
    print(f"{len(rows)} pairs")
    show("local, threshold chosen out of fold", held_out, preferences)
    for choice, column in zip(CHOICES, differences.T, strict=True):
        show(f"local, threshold {choice}{' (shipped)' * (choice == RESEMBLANCE)}", column, preferences)
    show("RAGChecker, as recorded", np.array([row["peer_ragchecker"] for row in rows]), preferences)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
