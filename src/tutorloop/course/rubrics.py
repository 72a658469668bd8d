"""Turns a text question's branches into classes of answer that a marker can learn."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from random import Random

from tutorloop.course.model import Branch, Course
from tutorloop.course.posing import Posed, draw, pose
from tutorloop.course.rehearsal import first_draw
from tutorloop.course.template import fill
from tutorloop.display.render import render
from tutorloop.marking.freetext.rubric import AnswerClass, Rubric
from tutorloop.marking.freetext.words import Vocabulary

OTHER = "other"  # the last class: any wrong answer that has no branch


def class_names(branches: Sequence[Branch]) -> list[str]:
    """Returns the names that labels are stored under. A tag keeps its name if branches move."""
    seen, names = Counter({OTHER: 1}), []
    for name in (branch.tag or branch.kind for branch in branches):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}-{seen[name]}")
    return [*names, OTHER]


@lru_cache(maxsize=1024)
def rubric_of(posed: Posed, added: tuple[Branch, ...] = ()) -> Rubric:
    """Returns a question's rubric. `added` are a teacher's classes, which follow the author's."""
    branches = (*posed.question.branches, *added)
    classes = []
    for name, branch in zip(class_names(branches), branches, strict=False):
        kind, examples = int(branch.kind != "right"), [fill(k, posed.values) for k in branch.keys]
        classes.append(AnswerClass(name, kind, (*examples,), branch.must_say, branch.if_it_says))
    # Without its drawn numbers, so that one model serves every draw.
    prompt = render(re.sub(r"@\{[^{}]*\}", "", posed.question.prompt.source)).text
    return Rubric(prompt, (*classes, AnswerClass(OTHER, 1)))


@lru_cache(maxsize=1024)
def sample_of(course: Course, address: str) -> Posed | None:
    """Returns a text question with one draw, or None if the course has no such question."""
    section = course.sections.get(address)
    if not (section and section.question and section.question.in_words):
        return None
    # Help takes its numbers from whatever leads to it, so it may have none of its own.
    varies = section.question.varies or any("@{" in text.source for text in section.texts())
    if section.kind == "help" and varies:
        return None if (values := first_draw(course, section)) is None else pose(section, values)
    return pose(section, draw(course.owner_of(section), {}, Random(0), first=True))


@lru_cache(maxsize=8)
def vocabulary_of(course: Course) -> Vocabulary:
    return Vocabulary(course.files.values())
