"""Finds what is wrong in a course before a student does."""

import re
from collections.abc import Iterator
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from tutorloop.authoring.reachability import unreachable
from tutorloop.course import Course, Finding
from tutorloop.course.findings import Mistake, suggest
from tutorloop.course.model import Text
from tutorloop.course.parameters import Values
from tutorloop.course.posing import Posed, pose
from tutorloop.course.rehearsal import Drawn, Progress, describe_draw, rehearse
from tutorloop.course.template import fill
from tutorloop.display.render import MATHS, latex_fault
from tutorloop.marking import Verdict
from tutorloop.maths import MathsError

DRAWS = 100
_COMMON = (
    "frac sqrt times cdot div pm le ge ne approx infty pi theta alpha beta sum left right text "
    "dots ldots sin cos tan log ln overline circ in cup quad"
)
_COMMANDS = [f"\\{name}" for name in _COMMON.split()]


class Report(NamedTuple):
    lessons: int
    quizzes: int
    questions: int
    errors: list[Finding]
    warnings: list[Finding]


def check_course(course: Course, progress: Progress = iter, only: str = "") -> Report:
    """Finds a course's errors and warnings, or with `only`, those of that file."""
    findings = [*course.findings, *_cycles(course), *unreachable(course, only)]
    findings += _left_out_of_quizzes(course)
    findings += _latex("course.md", course.welcome, {})
    if only:
        progress = partial(filter, lambda name: course.lessons[name].file == only)
    seen = set()
    for item in rehearse(course, DRAWS, progress):
        if isinstance(item, Finding):
            findings.append(item)
        elif (mark := (item.section, *item.values.values())) not in seen:
            seen.add(mark)
            findings += _check_drawn(course, item)
    # Many draws find the same fault; the first stands for them all.
    wanted = (finding for finding in reversed(findings) if only in ("", finding.file))
    unique = {(f.file, f.line, f.fix, f.message[:24]): f for f in wanted}
    findings = sorted(unique.values(), key=lambda finding: (finding.file, finding.line))
    return Report(
        lessons=len(course.teaching),
        quizzes=len(course.quizzes),
        questions=sum(bool(s.question) and s.kind != "help" for s in course.sections.values()),
        errors=[finding for finding in findings if finding.level == "error"],
        warnings=[finding for finding in findings if finding.level == "warning"],
    )


def _cycles(course: Course) -> Iterator[Finding]:
    needs = {name: set(lesson.needs) for name, lesson in course.lessons.items()}
    while True:
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            loop = error.args[1][::-1]
            lesson = course.lessons[loop[0]]
            message = f"Prerequisite cycle: {' needs '.join(loop)}."
            fix = f"Take “{loop[1]}” out of needs."
            yield Finding(lesson.file, lesson.needs_line, message, fix)
            needs[loop[0]].remove(loop[1])


def _left_out_of_quizzes(course: Course) -> Iterator[Finding]:
    for lesson in course.lessons.values():
        for section in lesson.all_sections():
            if section.when and lesson.would_give_away(section):
                message = "This never plays, since it would tell a student how the quiz is going."
                fix = "Remove the when: line, or give the quiz “feedback: yes”."
                yield Finding(lesson.file, section.when.line, message, fix, "warning")


def _check_drawn(course: Course, drawn: Drawn) -> Iterator[Finding]:
    section, values = drawn
    file = course.lessons[section.lesson].file
    yield from _latex(file, tuple(section.texts()), values)
    if section.question is None:
        return
    posed = pose(section, values)
    if posed.clash:
        message = f"This is the same answer as line {posed.clash[0]}{describe_draw(values)}."
        fix = "Change one of them, or widen the ranges so that they can differ."
        yield Finding(file, posed.clash[1], message, fix)
    else:
        for part in (posed, *posed.blanks):
            yield from _own_keys(file, part)
        if not posed.options and posed.mark(posed.right_reply)[0].verdict != Verdict.CORRECT:
            message = "The question does not accept its own answer."
            yield Finding(file, section.line, message, "Make its answers differ from each other.")
    if section.question.tell is None and section.kind != "help":
        message = "There is no worked answer, so a student who is stuck gets only the key."
        yield Finding(file, section.line, message, "Add a “- tell: …” line.", "warning")


def _latex(file: str, texts: tuple[Text, ...], values: Values) -> Iterator[Finding]:
    for text in texts:
        if "$" not in text.source:
            continue
        try:
            source = re.sub(r"(`+).*?\1", "", fill(text.source, values), flags=re.S)
        except (Mistake, MathsError):
            continue  # the rehearsal reports it
        for found in MATHS.finditer(source):
            if fault := latex_fault(found[1] or found[2]):
                line = text.line + source.count("\n", 0, found.start())
                command = re.search(r"command (\\\w+)", fault)
                usual = "Correct it, or write \\$ for a dollar sign."
                fix = suggest(command[1], _COMMANDS, usual) if command else usual
                yield Finding(file, line, f"Bad LaTeX in {found[0][:80]}: {fault}.", fix)


def _own_keys(file: str, posed: Posed) -> Iterator[Finding]:
    """Types each key back as a student would, and see that it takes its own branch."""
    when = describe_draw(posed.values)
    for at, (branch, _) in enumerate(posed.options):
        mark, taken = posed.mark(reply := posed.typed_key(at))
        if mark.verdict == Verdict.CORRECT if branch.kind == "right" else taken is branch:
            continue
        reason = f"is taken by line {taken.line}" if taken else f"is marked {mark.verdict}"
        reason += f" ({mark.note or mark.detail})" if mark.note or mark.detail else ""
        message = f"The key fails its own question{when}: “{reply}” {reason}."
        fix = "Write the key in the form that it asks for, or change what it asks for."
        yield Finding(file, branch.line, message, fix)
    yield from posed.findings(file)
