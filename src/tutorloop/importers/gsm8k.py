"""Imports word problems in GSM8K's form, with or without sub-questions, as guided problems."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tutorloop.display.render import escape
from tutorloop.errors import InputError
from tutorloop.files.jsonl import read_lines
from tutorloop.importers.result import Imported, Remark, Unconvertible
from tutorloop.socratic.numbers import calculations_in, numbers_in, value_of
from tutorloop.socratic.working import results_in

PER_LESSON, MAX_PROBLEMS = 10, 20_000
_METHODS = {"+": "adding", "-": "taking away", "*": "multiplying", "/": "dividing"}
_STARTS = ("What could you work out first?", "What could you work out next?")


class _ProblemLine(Struct):
    question: str
    answer: str


class SolutionStep(NamedTuple):
    prompt: str
    value: float
    signs: str  # of its calculation
    tell: str


def read_problems(path: Path) -> list[tuple[str, str]]:
    if not 0 < len(rows := read_lines(path, _ProblemLine)) <= MAX_PROBLEMS:
        raise InputError(f"{path} must have 1 to {MAX_PROBLEMS:,} problems, and has {len(rows):,}.")
    return [(row.question, row.answer) for row in rows]


def _steps(question: str, solution: str) -> list[SolutionStep]:
    working, mark, last = solution.rpartition("####")
    if not mark or (answer := value_of(last.strip().replace(",", "").lstrip("$"))) is None:
        raise Unconvertible("It does not end with #### and a number.")
    steps: list[SolutionStep] = []
    carried = ""  # lines that reach no number are told with the next that does
    for line in filter(str.strip, working.splitlines()):
        prompt, _, text = line.rpartition(" ** ")
        sums = re.findall(r"<<([^<>=]*)=([^<>]*)>>", text)
        text = re.sub(r"<<[^<>]*>>", "", text).strip()
        value = value_of(sums[-1][1]) if sums else None
        if value is None and any(calculations_in(text)):
            value = next(reversed(results_in(text)), None)
        if value is None:
            carried += text + " "
            continue
        signs = "".join(sorted(set(sums[-1][0][1:] if sums else "") & _METHODS.keys()))
        prompt = prompt.strip() or _prompt_for(text, value, bool(steps))
        steps.append(SolutionStep(prompt, value, signs, carried + text))
        carried = ""
    asked = re.split(r"(?<=[.!?]) +", question.strip())[-1]
    if steps and steps[-1].value == answer:
        prompt = steps[-1].prompt if " ** " in working else asked
        tell = f"{steps[-1].tell} {carried}".strip()
        return [*steps[:-1], steps[-1]._replace(prompt=prompt, tell=tell)]
    return [*steps, SolutionStep(asked, answer, "", f"{carried}The answer is {answer:.15g}.")]


def _prompt_for(text: str, value: float, later: bool) -> str:
    """Words a step that has no sub-question, as its own sentence with a gap for the calculation."""
    number = r"[$£€]?\(?\d[\d,.]*+%?\)?"
    gapped, found = re.subn(
        rf"{number}(?:[^=\d]{{0,25}}{number}){{0,20}}[^=\d]{{0,25}}= ?{number}", "…", text
    )
    if found == 1 and value not in numbers_in(gapped) and len(gapped.split()) > 3:
        return f"What goes in the gap? “{gapped}”"
    return _STARTS[later]


def _text(text: str) -> str:
    return escape(" ".join(text.split()))


def _problem(number: int, question: str, steps: list[SolutionStep], like: int | None) -> list[str]:
    # A story may begin like a setting or a branch, so it is set in a quotation.
    lines = [f"## Problem: problem-{number}", "", "guided: yes", "", f"> {_text(question)}", ""]
    for at, step in enumerate(steps, 1):
        lines += [f"### Step: problem-{number}-{at}", "", f"> {_text(step.prompt)}", ""]
        lines.append(f"- right `{step.value:.15g}`")
        lines.append("- hint: Which of the numbers that you have so far does this depend on?")
        if step.signs:
            lines.append(f"- hint: It takes {' and '.join(_METHODS[sign] for sign in step.signs)}.")
        if like:
            lines.append(f"- hint: Here is [a similar problem, worked out](#like-{number}).")
        lines += [f"- tell: {_text(step.tell)}", ""]
    return lines


def import_gsm8k(path: Path) -> Imported:
    result, problems = Imported(), {}
    for number, (question, solution) in enumerate(read_problems(path), 1):
        try:
            if max(len(question), len(solution)) > 4000 or not question.strip():
                raise Unconvertible("Its question is empty, or it has over 4,000 characters.")
            problems[number] = (question, _steps(question, solution))
        except Unconvertible as reason:
            result.skipped.append(Remark(f"problem {number}", str(reason)))
    alike: dict[tuple[str, ...], list[int]] = {}
    numbers = list(problems)
    for start in range(0, len(numbers), PER_LESSON):
        lesson = start // PER_LESSON + 1
        lines = ["---", f"title: Problems {lesson}", "skills: [word-problems]", "---", ""]
        for number in numbers[start : start + PER_LESSON]:
            question, steps = problems[number]
            # An earlier one with the same operations, so that it spoils nothing still to come.
            shapes = [tuple(step.signs for step in steps)[:size] for size in (99, 2, 1, 0)]
            earlier = (other for shape in shapes for other in alike.get(shape, [])[:-6:-1])
            own = {step.value for step in steps}
            unspoilt = (n for n in earlier if own.isdisjoint(s.value for s in problems[n][1]))
            like = next(unspoilt, None)
            lines += _problem(number, question, steps, like)
            if like:
                told = (problems[like][0], *(step.tell for step in problems[like][1]))
                lines += [f"## Help: like-{number}", "", *(f"> {_text(text)}\n" for text in told)]
            for shape in set(shapes):
                alike.setdefault(shape, []).append(number)
            result.questions += len(steps)
        result.files[f"problems-{lesson:04}.md"] = "\n".join(lines).encode()
    if not problems:
        raise InputError(f"{path} has no problem that can be imported. {result.skipped[0].reason}")
    result.files["README.md"] = result.readme().encode()
    return result
