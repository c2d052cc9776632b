"""How often the local judge finds the right cause of a wrong answer, on cases that nothing was fitted on.

    python benchmarks/causes.py FOLDER [--fit] [--questions N]

FOLDER holds squad_passage.jsonl, which training/README.md describes. Cases are made from its folds 3 and 4,
and read from written/causes/test.jsonl.

--fit first fits the weights again, on folds 0 to 2 and written/causes/tuning.jsonl. Do that whenever the
English adapter or the evidence has changed.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from cause_cases import squad_cases, written_cases

from answerkey.core.causes import CAUSES
from answerkey.judges.local.case import Case
from answerkey.judges.local.causes.evidence import gather
from answerkey.judges.local.causes.judge import WEIGHTS_PATH, CauseJudge, readable
from answerkey.judges.local.causes.passage import Passage
from answerkey.judges.local.models import Models
from answerkey.judges.local.verdicts.reader import reader_for
from answerkey.stats.intervals import Totals, accuracy_interval

FITTED_QUESTIONS = 40
"""Each gives three cases. They are easier than the written ones, which more of them would outweigh."""
PENALTY = 1.0


def case_of(row):
    return Case(row["question"], row["answer"], tuple(row["references"]), "\n\n".join(row["context"]))


def fit(models, rows):
    """Fit a multinomial logistic regression with an L2 penalty, and write its weights."""
    cases = map(case_of, rows)
    features = [gather(readable(c), Passage(c.context), reader_for(c, models)).features for c in cases]
    inputs = np.array([list(each.values()) for each in features])
    wanted = np.array([[row["cause"] == cause for cause in CAUSES] for row in rows])
    # Newton's method with a fixed bound on the curvature, which cannot overshoot.
    step = np.linalg.inv(inputs.T @ inputs / 2 + PENALTY * np.eye(inputs.shape[1]))
    weights = np.zeros((inputs.shape[1], len(CAUSES)))
    for _ in range(1000):
        odds = np.exp(inputs @ weights)
        weights -= step @ (inputs.T @ (odds / odds.sum(1, keepdims=True) - wanted) + PENALTY * weights)
    named = zip(features[0], weights.round(3).tolist(), strict=True)
    WEIGHTS_PATH.write_text(
        "{\n" + ",\n".join(f"  {json.dumps(n)}: {w}" for n, w in named) + "\n}\n", "utf-8"
    )


def share(hits):
    size, count = len(hits), sum(hits)
    if not size:
        return "none"
    low, high = accuracy_interval(Totals(size, size, count, size, count, count))
    return f"{count / size:.1%} of {size} ({low:.1%} to {high:.1%})"


def is_right_sentence(row, quote):
    if "span" in row:
        return row["span"] in quote
    return row["quote"] in quote or quote in row["quote"]


def measure(judge, name, rows):
    found = [(row, judge.diagnose(case_of(row)).details) for row in rows]
    right = [(row, said) for row, said in found if said["cause"] == row["cause"]]
    print(f"{name}\n  right cause     {share([said['cause'] == row['cause'] for row, said in found])}")
    for label, unsure in (("where sure", False), ("where unsure", True)):
        hits = [said["cause"] == row["cause"] for row, said in found if said["unsure"] == unsure]
        print(f"  {label:16}{share(hits)}")
    print(f"  right sentence  {share([is_right_sentence(r, s['quote']) for r, s in right if s['quote']])}")
    counts = Counter((row["cause"], said["cause"]) for row, said in found)
    for cause in CAUSES:
        print(f"  {cause:16}found as " + ", ".join(f"{other} {counts[cause, other]}" for other in CAUSES))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--questions", type=int, default=70, help="from SQuAD; 0 measures nothing")
    options = parser.parse_args()
    models = Models()
    judge = CauseJudge(models)
    if options.fit:
        fit(models, written_cases("tuning") + squad_cases(options.folder, (0, 1, 2), FITTED_QUESTIONS))
    if options.questions:
        measure(judge, "written", written_cases("test"))
        measure(judge, "squad", squad_cases(options.folder, (3, 4), options.questions))


if __name__ == "__main__":
    main()
