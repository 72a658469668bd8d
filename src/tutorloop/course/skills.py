"""Lists a course's skills, which lesson teaches each, and which come first."""

from functools import lru_cache
from typing import NamedTuple

from tutorloop.course.model import Course


class Skills(NamedTuple):
    names: list[str]  # in the order in which the course meets them
    lesson_of: dict[str, str]  # the first to teach it. One that only a quiz tests has none
    needs: dict[str, list[str]]

    @property
    def links(self) -> list[tuple[str, str]]:
        return [(need, skill) for skill, needs in self.needs.items() for need in needs]


@lru_cache(maxsize=32)
def skills_of(course: Course) -> Skills:
    lessons = sorted((course.lessons[name] for name in course.order), key=lambda each: each.quiz)
    asking = {lesson.id: [q for s in lesson.sections for q in s.questions] for lesson in lessons}
    asked = {name: [*dict.fromkeys(s for q in qs for s in q.topics)] for name, qs in asking.items()}
    lesson_of: dict[str, str] = {}
    for lesson in lessons:
        for question in () if lesson.quiz else lesson.scored():
            lesson_of = dict.fromkeys(question.topics, lesson.id) | lesson_of
    taught = {name: [s for s in asked[name] if lesson_of.get(s) == name] for name in asked}
    needs = {
        skill: [earlier for need in course.lessons[name].needs for earlier in taught.get(need, ())]
        for skill, name in lesson_of.items()
    }
    return Skills([*dict.fromkeys(s for names in asked.values() for s in names)], lesson_of, needs)
