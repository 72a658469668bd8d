"""Assigns conditions, and simulates how likely a design is to find an effect."""

from random import Random

import numpy as np

from tutorloop.studies import stats

CORRELATION, CLASS_SHARE, MISSING = 0.6, 0.1, 0.1  # what the simulation of power assumes


def assign(seed: int, number: int, conditions: int) -> int:
    """Returns the `number`th student's condition. Shuffled blocks keep groups within two."""
    block = list(range(conditions)) * 2
    Random(f"{seed}:{number // len(block)}").shuffle(block)
    return block[number % len(block)]


def assign_class(seed: int, number: int, classes: int, conditions: int) -> int:
    """Returns a class's condition. Classes are all known at the start, so are dealt out evenly."""
    return Random(seed).sample(range(classes), classes)[number] % conditions


def power(
    students: int, effect: float, *, conditions: int = 2, classes: int = 0, runs: int = 400
) -> float:
    """Returns the share of simulated studies that find an `effect`, in standard deviations.

    With `classes`, those are what is assigned.
    """
    random, found = np.random.default_rng(0), 0
    units = np.arange(students) % (classes or students)
    condition, shared = units % conditions, CLASS_SHARE * bool(classes)
    for _ in range(runs):
        before, luck = random.normal(size=(2, students))
        after = CORRELATION * before + np.sqrt(1 - CORRELATION**2 - shared) * luck
        after += effect * (condition == 1)
        after += np.sqrt(shared) * random.normal(size=units.max() + 1)[units]
        after[random.random(students) < MISSING] = np.nan
        result = stats.ancova(after, condition, before, units if classes else None)
        found += bool(result and result.p < 0.05)
    return found / runs
