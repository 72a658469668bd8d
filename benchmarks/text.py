"""Accuracy and cost of `tutorloop mark text`, on each set in a folder.

    python benchmarks/text.py DATA/answers [--method quick] [--only beetle] [--labels all 10 0]

A set's test files are marked in one run, so that it is fitted once.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import timed_command


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def write(path, rows, columns):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def few(rows, count):
    by_question, source = defaultdict(list), random.Random(0)
    for row in rows:
        by_question[row["question_id"]].append(row)
    return [
        r for group in by_question.values() for r in source.sample(group, min(count, len(group)))
    ]


def summary(rows, two_way):
    confirmed = np.array([r["predicted"] == "correct" and r["sure"] == "true" for r in rows])
    if not rows[0]["label"]:
        return f"confirmed {confirmed.mean():.1%}"
    right = np.array([row["label"] == "correct" for row in rows])
    said = np.array([row["predicted"] == "correct" for row in rows])
    hits = said == right if two_way else np.array([r["predicted"] == r["label"] for r in rows])
    confidence = np.array([float(row["confidence"]) for row in rows])
    bins = np.minimum(confidence * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, hits - confidence)).sum() / len(rows)
    return (
        f"accuracy {hits.mean():.1%}, calibration error {error:.3f}, sure correct"
        f" {right[confirmed].sum() / max(confirmed.sum(), 1):.1%} at {confirmed[right].mean():.1%}"
    )


def measure(folder, labels, method, scratch):
    files = sorted([*folder.glob("test*.csv"), *folder.glob("reversed.csv")])
    rows = [row | {"file": path.stem} for path in files for row in read(path)]
    answers = write(scratch / "answers.csv", rows, ["question_id", "answer", "label", "file"])
    command = [sys.executable, "-m", "tutorloop", "mark", "text", "--method", method]
    command += ["--questions", folder / "questions.csv", "-o", scratch / "out.csv"]
    if labels != "0":
        train = read(folder / "train.csv")
        train = train if labels == "all" else few(train, int(labels))
        command += ["--train", write(scratch / "train.csv", train, list(train[0]))]
    seconds = timed_command([*command, answers])
    print(f"{folder.name}, {labels} labels a question: {seconds:.1f} CPU-seconds in all")
    marked = read(scratch / "out.csv")
    for path in files:
        print(
            f"  {path.stem}:", summary([r for r in marked if r["file"] == path.stem], labels == "0")
        )
    if labels == "0":
        seconds -= timed_command([*command, write(answers, rows[:1], ["question_id", "answer"])])
        print(f"  {1000 * seconds / (len(rows) - 1):.2f} ms of CPU an answer")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default="default")
    parser.add_argument("--only", default="*")
    parser.add_argument("--labels", nargs="+", default=["all", "10", "0"])
    given = parser.parse_args()
    for train in sorted(given.data.glob(f"{given.only}/train.csv")):
        for labels in given.labels:
            with tempfile.TemporaryDirectory() as scratch:
                measure(train.parent, labels, given.method, Path(scratch))
