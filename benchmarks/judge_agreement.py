"""How often the local judge agrees with the labels, on rows that it was not trained on.

    python benchmarks/judge_agreement.py GRADES.jsonl [--data FOLDER] [--beside OTHER.jsonl] [--sets NAME...]

The written test sets are in benchmarks/written. FOLDER holds the public sets that training/README.md
describes, of which a fixed sample of folds 3 and 4 is read. Grades are kept in GRADES.jsonl, so a second
run goes on where the first stopped.
To measure another release, put its `src` on PYTHONPATH, and name its grades with --beside afterwards.
"""

import argparse
import json
import os
import sys
import tempfile
import zlib
from pathlib import Path
from statistics import mean

import answerkey

sys.path.append(str(Path(__file__).parents[1] / "training"))
import written

PUBLIC = [
    "ray_docs",
    "semeval2013",
    "truthfulqa",
    "neurology",
    "nq301",
    "squad_passage",
    "squad_unanswerable",
    "halueval_passage",
    "halluqa",
    "czech_simpleqa",
    "xquad",
    "saf",
    "evouna_nq",
    "evouna_tq",
]
SURE = 0.9
ROWS = 200
ROWS_OF_SET = {
    "ray_docs": 700,
    "semeval2013": 1000,
    "truthfulqa": 1000,
    "nq301": 400,
    "evouna_nq": 1000,
    "squad_passage": 600,
    "squad_unanswerable": 400,
}


def written_sets():
    """Give each folder's rows. A question about a knowledge base is shown all of its chunks."""
    for folder in sorted((Path(__file__).parent / "written").iterdir()):
        if folder.name == "causes":  # Its rows are wrong answers with their causes, for causes.py.
            continue
        rows = [
            {
                **question,
                "id": f"{folder.name}/{path.stem}/{number}/{place}",
                "context": "\n\n".join(question["chunks"]),
                "answer": text,
                "label": verdict == "correct",
            }
            for path in sorted(folder.glob("*.jsonl"))
            for number, question in enumerate(written.questions(path))
            for place, (verdict, _, text) in enumerate(question["answers"])
        ]
        yield f"written_{folder.name}", rows


def public_sets(folder):
    for name in PUBLIC:
        with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [row for row in map(json.loads, lines) if row["fold"] >= 3]
        rows.sort(key=lambda row: zlib.crc32(row["id"].encode()))
        rows = rows[: ROWS_OF_SET.get(name, ROWS)]
        if name in ("xquad", "saf"):
            yield f"{name}_english", [row for row in rows if row["lang"] == "en"]
            yield f"{name}_other", [row for row in rows if row["lang"] != "en"]
        else:
            yield name, rows


def read_grades(path):
    lines = path.read_text("utf-8").splitlines() if path and path.exists() else []
    return {grade["id"]: grade for grade in map(json.loads, lines)}


def graded(rows):
    """Grade rows through the public interface, which every release has, in a store that is then deleted."""
    standard = "context" if rows[0].get("context") else "references"
    data = [{name: row[name] for name in ("id", "question", standard, "answer")} for row in rows]
    columns = {"question": "question", standard.removesuffix("s"): standard, "answer": "answer"}
    with tempfile.TemporaryDirectory() as home:
        os.environ["ANSWERKEY_HOME"] = home
        return answerkey.evaluate(data, columns=columns, quiet=True).rows


def grade_all(rows, path):
    done = read_grades(path)
    if waiting := [row for row in rows if row["id"] not in done]:
        records = [
            {
                "id": r.id,
                "verdict": r.verdict,
                "confidence": r.confidence,
                "chance": r.details.get("chance_correct"),
            }
            for r in graded(waiting)
        ]
        with path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)


def figures(rows, grades):
    """Give balanced accuracy, F1, the share of verdicts that are sure, and how often those are right."""
    if any(row["id"] not in grades for row in rows):
        return []
    said = [grades[row["id"]]["verdict"] == "correct" for row in rows]
    labels = [row["label"] for row in rows]
    right = [one == label for one, label in zip(said, labels, strict=True)]
    balanced = mean(
        mean(r for r, label in zip(right, labels, strict=True) if label == c) for c in set(labels)
    )
    f1 = 2 * sum(one and label for one, label in zip(said, labels, strict=True)) / max(1, sum(said + labels))
    sure = [r for r, row in zip(right, rows, strict=True) if grades[row["id"]]["confidence"] >= SURE]
    return [balanced, f1, len(sure) / len(rows), mean(sure or [0])]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("grades", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--sets", nargs="+")
    options = parser.parse_args()
    sets = dict([*written_sets(), *(public_sets(options.data) if options.data else ())])
    print(
        f"{'set':26}{'rows':>6}{'balanced':>9}{'F1':>9}{'sure':>9}{'right':>9}   then the same for --beside"
    )
    for name in options.sets or sets:
        grade_all(sets[name], options.grades)
        cells = [
            c for path in (options.grades, options.beside) for c in figures(sets[name], read_grades(path))
        ]
        print(f"{name:26}{len(sets[name]):6}" + "".join(f"{100 * cell:9.1f}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
