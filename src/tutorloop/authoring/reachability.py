"""Finds the sections that no student can reach."""

from collections.abc import Iterator

from tutorloop.course import Course, Finding, Lesson, Section
from tutorloop.course.conditions import Test
from tutorloop.course.language import english


def unreachable(course: Course, only: str = "") -> list[Finding]:
    """Finds what can't play. With `only`, other files are walked just to clear a doubt."""
    lessons = [lesson for lesson in course.lessons.values() if only in ("", lesson.file)]
    found = list(_unreachable(course, lessons))
    doubted = only and any(finding.message.startswith("Unreachable") for finding in found)
    return unreachable(course) if doubted else found


def _unreachable(course: Course, lessons: list[Lesson]) -> Iterator[Finding]:
    reached = {s.address: s for lesson in lessons for s in lesson.path}
    queue = list(reached.values())
    for section in queue:
        file = course.lessons[section.lesson].file
        for text in (text for part in (section, *section.steps) for text in part.texts()):
            for address in text.detours:
                if address in (section.address, section.lesson):
                    message = "Dead end: this link leads back to where it stands."
                    yield Finding(file, text.line, message, "Link to a Help section instead.")
                elif address in course.sections and address not in reached:
                    reached[address] = course.sections[address]
                    queue.append(reached[address])
    tags = {name.removeprefix("note.") for name in english().phrases if name.startswith("note.")}
    asked = [s.question for lesson in lessons for s in lesson.all_sections() if s.question]
    tags |= {branch.tag for question in asked for branch in question.branches}
    for lesson in lessons:
        for section in lesson.all_sections():
            if section.kind == "help" and section.address not in reached:
                message = f"Unreachable: nothing that plays links to “{section.id}”."
                fix = f"Link to it, like [a step back](#{section.id}), or remove it."
                yield Finding(lesson.file, section.line, message, fix, "warning")
            if section.when:
                reasons = [_never(option, section, lesson, tags) for option in section.when.options]
                if all(reasons):
                    message = f"Unreachable: this condition can never hold, as {reasons[0]}."
                    fix = "Change the condition, or move the section."
                    yield Finding(lesson.file, section.when.line, message, fix, "warning")


def _never(tests: tuple[Test, ...], section: Section, lesson: Lesson, tags: set[str]) -> str:
    """Returns why the tests can't all pass, or "" if they can."""
    earlier = [other for other in lesson.all_sections() if other.line < section.line]
    later = {s.address for s in lesson.all_sections() if not s.on_request}
    later -= {other.address for other in earlier}
    for test in tests:
        if test._replace(negated=not test.negated) in tests:
            return "it contradicts itself"
        if test.negated:
            continue
        if test.verb == "made" and test.subject not in tags:
            return f"no branch is tagged ({test.subject})"
        if test.subject in later:
            return f"“{test.subject.partition('#')[2]}” comes after it"
        if test.is_score and not any(other.question for other in earlier):
            return "no question comes before it to give a score"
    scores = [test for test in tests if test.is_score]
    edges = {0, 100, *(float(t.subject) + shift for t in scores for shift in (-0.01, 0, 0.01))}
    possible = (all(test.passes(edge) for test in scores) for edge in edges if 0 <= edge <= 100)
    return "" if any(possible) else "no score fits it"
