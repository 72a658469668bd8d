"""Simulated answers and exam scores, and CSV files to hold them."""

import csv

import numpy as np


def simulated(students=500, seed=0):
    """Nine skills in three concepts. Some items have two skills, and some are tried again."""
    random, answers = np.random.default_rng(seed), []
    ease = np.random.default_rng(99).normal(size=36)
    for student in range(students):
        ability = random.normal(0, 1.5, 3)
        for item in random.permutation(36)[: random.integers(15, 36)]:
            skills = [f"s{item % 9}", *([f"s{(item + 3) % 9}"] if item > 30 else [])]
            for _ in range(2):
                right = random.logistic() < ability[item % 3] + ease[item]
                answers.append((f"p{student}", f"i{item}", skills, bool(right)))
                if right or item % 4:
                    break
    return answers


TRAIN, TEST = simulated(), simulated(60, seed=1)


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def cohort(count, seed=0):
    random = np.random.default_rng(seed)
    columns = {name: random.random(count) for name in ("fractions", "ratio", "noise")}
    scores = 20 + 40 * columns["fractions"] + 20 * columns["ratio"] + random.normal(0, 4, count)
    return {name: values.tolist() for name, values in columns.items()}, scores
