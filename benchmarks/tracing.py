"""Accuracy and fit time of each knowledge model, and the error of exam forecasts.

    python benchmarks/tracing.py DATA [--methods default bkt dkt dkt-paper] [--rows 10000000]

Times are CPU-seconds of fitting alone, in one process. `--rows` instead times the commands on a
simulated log of that many rows and of a tenth as many.
"""

import argparse
import csv
import resource
import sys
import tempfile
import time
from collections import defaultdict
from math import comb
from pathlib import Path

import numpy as np
import polars as pl
from common import timed_command

from tutorloop.files.tables import read_table
from tutorloop.tracing import evaluation, exam, exam_tables, models
from tutorloop.tracing.concepts import concept_map
from tutorloop.tracing.files import read_log
from tutorloop.tracing.mastery import Mastery


def adjusted_rand(pairs):
    def together(keys):
        return sum(comb(int(n), 2) for n in np.unique(keys, return_counts=True, axis=0)[1])

    both, a, b = together(pairs), *map(together, zip(*pairs, strict=True))
    chance = a * b / comb(len(pairs), 2)
    return (both - chance) / ((a + b) / 2 - chance)


def mastery_loss(log):
    """The log loss of the mastery that people are shown, as a forecast of each next answer."""
    masteries, losses = defaultdict(Mastery), []
    for student, tagging, correct in zip(
        log.student, log.tagging, log.correct.tolist(), strict=True
    ):
        mastery, skills = masteries[student], log.taggings[tagging]
        chance = np.mean([mastery.value(skill) for skill in skills])
        losses.append(-np.log(chance if correct else 1 - chance))
        mastery.observe(skills, correct)
    return np.mean(losses)


def tracing(folder, methods):
    if any("dkt" in method for method in methods):
        import tutorloop.tracing.dkt_training  # noqa: F401  (so that importing is not timed)
    totals = dict.fromkeys(methods, 0)
    for path in sorted(folder.glob("*_train.csv.gz")):
        name = path.name.partition("_")[0]
        train, test = read_log(path).log, read_log(folder / f"{name}_test.csv.gz").log
        print(f"{name} shown mastery: log loss {mastery_loss(test):.3f}", flush=True)
        for method in methods:
            start = time.process_time()
            model = models.fit(train, method)
            totals[method] += (seconds := time.process_time() - start)
            found = evaluation.score(test, model.predict(test))
            print(
                f"{name} {method}: AUC {found.auc:.4f}, calibration error"
                f" {found.calibration_error:.3f}, {seconds:.1f} s",
                flush=True,
            )
            if method == "default" and (truth := folder / f"{name}_truth.csv").exists():
                known = dict(csv.reader(truth.read_text().splitlines()))
                concepts = enumerate(concept_map(model, train).concepts)
                print(
                    "  adjusted Rand index",
                    adjusted_rand([(str(n), known[s]) for n, c in concepts for s in c]),
                )
    print({method: round(seconds, 1) for method, seconds in totals.items()})


def exams(folder):
    for path in sorted(folder.glob("*.csv.gz")):
        table = read_table(path, [("exam_score",)])
        columns, target = (
            exam_tables.predictors(table, ["exam_score"]),
            np.array(table.figures(("exam_score",))),
        )

        def part(rows, columns=columns):
            return {
                name: [cells[at] for at in np.flatnonzero(rows)] for name, cells in columns.items()
            }

        for paper, shuffles in ((False, 10), (True, 2)):
            errors, covered = [], []
            for seed in range(shuffles):
                folds, misses = np.random.default_rng(100 + seed).permutation(len(target)) % 5, []
                for held in (folds == fold for fold in range(5)):
                    found = exam.fit(part(~held), target[~held], paper=paper).forecast(part(held))
                    misses += (miss := np.abs(found.predicted - target[held])).tolist()
                    covered += (miss <= found.margin).tolist()
                errors.append(np.sqrt(np.mean(np.square(misses))))
            print(
                f"{path.name}, paper={paper}: RMSE {np.mean(errors):.3f},"
                f" {np.mean(covered):.1%} in the interval",
                flush=True,
            )


def scale(rows):
    random = np.random.default_rng(0)
    for size in (rows // 10, rows):
        student, item = np.arange(size) // 100, random.integers(0, 20_000, size)
        odds = random.normal(size=size // 100 + 1)[student] + random.normal(size=20_000)[item]
        correct = (random.logistic(size=size) < odds).astype(int)
        with tempfile.TemporaryDirectory() as scratch:
            log, model, out = (Path(scratch, name) for name in ("log.csv", "model", "out.csv"))
            columns = {"student": student, "item": item, "skills": item % 200, "correct": correct}
            pl.DataFrame(columns).write_csv(log)
            for command in (["fit", log, "-o", model], ["predict", model, log, "-o", out]):
                seconds = timed_command([sys.executable, "-m", "tutorloop", "trace", *command])
                peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
                print(
                    f"{size:,} simulated rows, {command[0]}: {seconds:.1f} s; {peak:.2f} GB so far"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="*", default=models.METHODS)
    parser.add_argument("--rows", type=int)
    given = parser.parse_args()
    if given.rows:
        scale(given.rows)
    else:
        tracing(given.data / "tracing", given.methods)
        exams(given.data / "exams")
