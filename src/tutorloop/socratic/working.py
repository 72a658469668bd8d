"""Compares a student's working with a reference solution, by the numbers that each arrives at."""

import re
from collections.abc import Sequence

from tutorloop.socratic.numbers import calculations_in, has_false_sum, numbers_in, plain, sums_in

MAX_STEPS = 100
_EVERYDAY = {0.0, 1.0, 100.0}


def final_number(text: str) -> float | None:
    return next(reversed(numbers_in(text)), None)


def steps_in(working: str) -> list[str]:
    parts = re.split(r"[\n;]+|(?<=[.!?]) +|,? (?:and )?then |(?<=\d), (?=[^,=]{1,40}=)", working)
    return [part.strip() for part in parts if part.strip()]


def results_in(step: str) -> list[float]:
    """Returns the numbers that stand alone after an equals sign."""
    results = re.findall(r"= ?-?(\d+(?:\.\d+)?)(?![\d.]*\d| ?[-+*/^(]|[a-z]\b)", plain(step))
    return list(map(float, results))


def ends_at(answer: float, steps: Sequence[str], given: set[float]) -> bool:
    """Whether the last step to reach anything reaches the answer, passing over a closing remark."""
    for step in reversed(steps):
        for sentence in reversed(re.split(r"(?<=[.!?])\s+", step)):
            numbers = results_in(sentence)[-1:] or numbers_in(sentence)
            new = [number for number in numbers if number not in given]
            if answer in (new or numbers):
                return True
            bare = numbers and not re.search("[a-z]{3}", sentence, re.I)
            if new or bare or results_in(sentence):
                return False
    return False


def first_wrong_step(problem: str, reference: str, steps: Sequence[str]) -> int | None:
    """Returns the first wrong step, from 0, or None if sound working reaches the reference's end.

    Working that is sound but stops short or answers something else is wrong after its last result.
    """
    steps, answer = list(steps)[:MAX_STEPS], final_number(reference)
    if not steps or answer is None:
        return None
    given = {*numbers_in(problem), *sums_in(problem), *_EVERYDAY}
    given |= {round(number / 100, 6) for number in given if "%" in problem or "percent" in problem}
    slip = next((at for at, step in enumerate(steps) if has_false_sum(step)), None)
    if ends_at(answer, steps, given):
        return slip
    stray = _first_stray(steps, given, reference)
    return stray if slip is None else min(slip, stray)


def _first_stray(steps: Sequence[str], given: set[float], reference: str) -> int:
    """Returns the first step to reach a number that is on no route to the reference's numbers."""
    reached = {*numbers_in(reference), *sums_in(reference)}
    # Working out a number that the story happens to give is no sign of being on the way.
    known, fair, last = given | reached, reached - (given - set(results_in(reference))), -1
    for at, step in enumerate(steps):
        results = results_in(step)
        expected = fair if any(calculations_in(step)) else known
        later = {number for other in steps[at + 1 :] for number in results_in(other)}
        new = (number for number in results or numbers_in(step) if number not in expected)
        if any(not _leads_to(number, (reached - given) & later, steps[at + 1 :]) for number in new):
            return at
        known, fair = known | set(numbers_in(step)), fair | set(results)
        last = at if results else last
    stated = [at for at, step in enumerate(steps) if re.search("[a-z=]", step, re.I)]
    return min(last + 1, max(stated, default=0))


def _leads_to(number: float, goals: set[float], steps: Sequence[str]) -> bool:
    """Whether the student goes on to use it in reaching one of the reference's numbers."""
    sums = (calculation for step in steps for calculation in calculations_in(step))
    return any(number in found.operands and found.stated in goals for found in sums)
