"""Draws every section as a conversation could, to find what only shows once there are numbers."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

from tutorloop.course.findings import Finding, Mistake
from tutorloop.course.model import Course, Section
from tutorloop.course.parameters import Values, draw_value
from tutorloop.course.posing import draw
from tutorloop.course.question_type import question_types
from tutorloop.course.template import fill
from tutorloop.maths import MathsError

# With at least this share of draws usable, a conversation all but never runs out of tries.
_TRIALS, _USABLE = 60, 6

# Wraps a list of lessons as it is worked through, for a progress bar.
Progress = Callable[[list[str]], Iterable[str]]


class Drawn(NamedTuple):
    section: Section
    values: Values


def rehearse(course: Course, draws: int, progress: Progress = iter) -> Iterator[Drawn | Finding]:
    """Yields each section with up to `draws` sets of values, or what stops it from being drawn."""
    source = Random(0)
    try:
        for text in course.welcome:
            fill(text.source, {})
    except (Mistake, MathsError) as error:
        yield Finding("course.md", text.line, *_explain(error, {}))
    for name in progress(list(course.lessons)):
        for section in course.lessons[name].sections:
            if section.kind != "help":
                for count in range(draws if section.parameters else 1):
                    played = list(_play(course, section, source, first=count == 0))
                    yield from played
                    if any(isinstance(item, Finding) for item in played):
                        break


def first_draw(course: Course, section: Section, progress: Progress = iter) -> Values | None:
    """Returns values that a conversation could give a section, or None if none reaches it."""
    drawn = (item for item in rehearse(course, 1, progress) if isinstance(item, Drawn))
    return next((item.values for item in drawn if item.section is section), None)


def _play(
    course: Course, start: Section, source: Random, *, first: bool
) -> Iterator[Drawn | Finding]:
    """Yields a section and all the help that it can lead to, each with its values."""
    queue, seen = [Drawn(start, {})], set()
    for section, inherited in queue:
        if first or not section.parameters:
            if finding := _fault(course, section, inherited, source):
                yield finding
                continue
        try:
            values = draw(section, inherited, source, first=first)
        except (Mistake, MathsError) as error:
            file = course.lessons[section.lesson].file
            yield Finding(file, section.line, *_explain(error, inherited))
            continue
        for part in (section, *section.steps):
            yield Drawn(part, values)
            for address in (address for text in part.texts() for address in text.detours):
                target = course.sections.get(address)
                if target and target.kind == "help" and address not in seen:
                    seen.add(address)
                    queue.append(Drawn(target, values))


def _fault(course: Course, section: Section, inherited: Values, source: Random) -> Finding | None:
    """Returns a finding for the line that fails, if too few draws get past it."""
    file, usable, last = course.lessons[section.lesson].file, 0, None
    for trial in range(_TRIALS if section.parameters else 1):
        values, line = dict(inherited), section.line
        fixed = {parameter.name: parameter for parameter in section.first if trial == 0}
        try:
            for parameter in (fixed.get(p.name, p) for p in section.parameters):
                line = parameter.line
                values[parameter.name] = draw_value(parameter, values, source)
            for part in (section, *section.steps):
                for text in part.texts():
                    line = text.line
                    fill(text.source, values)
                question = part.question
                for asked in (question, *question.blanks) if question else ():
                    for branch in asked.branches:
                        line = branch.line
                        for key in branch.keys:
                            question_types()[asked.type].read_key(key, branch, values)
        except Mistake as mistake:
            return Finding(file, line, mistake.message, mistake.fix)
        except MathsError as error:
            last = Finding(file, line, *_explain(error, values))
            if fixed:
                return last
            continue
        usable += 1
        if usable >= _USABLE or (last is None and trial):
            return None
    return last


def describe_draw(values: Values) -> str:
    """Describes a draw, as the end of a sentence."""
    return " when " + ", ".join(f"{k} = {v}" for k, v in values.items()) if values else ""


def _explain(error: Mistake | MathsError, values: Values) -> tuple[str, str]:
    if isinstance(error, Mistake):
        return error.message, error.fix
    fix = "Change the formula, or the ranges on the let: line."
    return f"This can't be worked out{describe_draw(values)}: {error}.", fix
