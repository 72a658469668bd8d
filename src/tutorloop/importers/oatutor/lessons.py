"""Sorts OATutor's problems into lessons, and writes the course."""

from collections import Counter, defaultdict
from pathlib import Path

from tutorloop.course.blocks import natural_order, slug
from tutorloop.errors import InputError
from tutorloop.files import Progress
from tutorloop.importers.oatutor.content import ContentPool
from tutorloop.importers.oatutor.problems import ProblemWriter, credit
from tutorloop.importers.result import Imported, Remark, Unconvertible


def import_oatutor(source: Path, progress: Progress = iter) -> Imported:
    """Converts a folder or archive. `progress` wraps the list of lessons as they are written."""
    content, result = ContentPool(source), Imported()
    result.notes += [Remark(name, "This file was not found.") for name in content.missing]
    lessons = _sort(content, result)
    names: list[str] = []
    for title in progress(list(lessons)):
        name = slug(title.partition(":")[0])[:80].strip(".") or "lesson"
        name = name if name not in (*names, "course", "readme") else f"{name}-{len(names) + 1}"
        if text := _lesson(title, lessons[title]):
            result.files[f"{name}.md"] = text.encode()
            names.append(name)
    if not names:
        first = result.skipped[0]
        raise InputError(f"Nothing in {source} could be imported. {first.source}: {first.reason}")
    if figures := sum(name.startswith("figures/") for name in result.files):
        reason = f"The source has no descriptions of its {figures:,} figures for screen readers."
        result.notes.append(Remark("figures", reason))
    courses = [plan.course_name for plan in content.plans if plan.course_name]
    title = " ".join(courses[0].split()) if len(courses) == 1 else "OATutor lessons"
    listed = "".join(f"  - {name}\n" for name in names)
    result.files["course.md"] = f"---\ntitle: {title}\nlessons:\n{listed}---\n".encode()
    result.files["README.md"] = result.readme().encode()
    return result


def _sort(content: ContentPool, result: Imported) -> dict[str, list[ProblemWriter]]:
    """Groups the problems by lesson title, in the order of the course plans."""
    lessons: dict[str, list[ProblemWriter]] = defaultdict(list)
    by_id: dict[str, str] = {}
    by_skill: dict[str, str] = {}
    for course in content.plans:
        book = course.course_name.rpartition(":")[2]
        for plan in course.lessons:
            title = " ".join(f"{book} {plan.name.removeprefix('Lesson ')}: {plan.topics}".split())
            by_id[plan.id], lessons[title.strip(" :")] = title.strip(" :"), []
            by_skill = dict.fromkeys(plan.learning_objectives, by_id[plan.id]) | by_skill
    for name in sorted(content.problems, key=natural_order):
        problem = ProblemWriter(name, content.problems[name], content.skills, result)
        try:
            problem.open()
        except Unconvertible as error:
            problem.skip(str(error))
            continue
        skills = (skill for step in problem.step_names for skill in content.skills.get(step, ()))
        # OATutor itself picks a lesson's problems by skill.
        by_its_skill = next((by_skill[skill] for skill in skills if skill in by_skill), None)
        planned = by_id.get(problem.item.lesson_id or "?") or by_its_skill
        title = planned or " ".join(problem.item.lesson.split()) or "Other problems"
        lessons[title].append(problem)
    return {title: problems for title, problems in lessons.items() if problems}


def _lesson(title: str, problems: list[ProblemWriter]) -> str:
    usual = Counter(credit(problem.item) for problem in problems).most_common(1)[0][0]
    sections = [text for problem in problems if (text := problem.write(usual))]
    helpers = sorted({name for problem in problems for name in problem.help_credits} - {""})
    credits = [f"Problems: {usual}."] * bool(usual) + [f"Hints: {name}." for name in helpers]
    settings = f"title: {title}\n" + f"credit: {' '.join(credits)}\n" * bool(credits)
    return "\n\n".join([f"---\n{settings}---", *sections]) + "\n" if sections else ""
