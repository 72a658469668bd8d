"""Makes a form's change to a lesson. Each edit returns the new text, and the line it changed."""

import re
from collections.abc import Sequence

from tutorloop.course import Lesson, Section
from tutorloop.course.blocks import front_matter, numbered_lines
from tutorloop.course.lessons import LessonReader
from tutorloop.course.model import Question
from tutorloop.course.question_type import TICK_BOX, question_types
from tutorloop.errors import InputError
from tutorloop.importers import items
from tutorloop.importers.items import Item, Option

Edit = tuple[str, int]


def _lesson(text: str) -> Lesson:
    return LessonReader("lesson.md", []).read(text)


def _question(lesson: Lesson, name: str) -> tuple[Section, Question]:
    for section in lesson.all_sections():
        if section.id == name and section.question:
            return section, section.question
    raise InputError("Choose a question. If it isn't listed, add it or mend its mistakes first.")


def _new_name(item: Item, lesson: Lesson) -> str:
    return items.new_name(item.prompt, {section.id for section in lesson.all_sections()})


def _insert(text: str, before: int | None, new: str, *, apart: bool = False) -> Edit:
    """Inserts before a line, counted from 1, or at the end. Blank lines above it stay below it."""
    lines = text.split("\n")
    above = "\n".join(lines[: before - 1 if before else None]).rstrip("\n")
    below = text[len(above) :].lstrip("\n") if apart else text[len(above) :].removeprefix("\n")
    above += "\n" * (bool(above) + (apart and bool(above)))
    new = new.rstrip("\n") + "\n" + "\n" * (apart and bool(below))
    return above + new + below, above.count("\n") + 1


def _after(line: int, sections: Sequence[Section]) -> int | None:
    return min((section.line for section in sections if section.line > line), default=None)


def add_section(text: str, after: str, item: Item, kind: str) -> Edit:
    lesson = _lesson(text)
    item.name = item.name or _new_name(item, lesson)
    owners = [s for s in lesson.sections if after in (part.id for part in (s, *s.steps))]
    last = max(part.line for part in (owners[0], *owners[0].steps)) if owners else None
    before = _after(last, lesson.sections) if last else None
    return _insert(text, before, items.write(item, kind), apart=True)


def add_line(text: str, name: str, line: str) -> Edit:
    """Adds a line to a question's list, above its worked answer."""
    lesson = _lesson(text)
    section, question = _question(lesson, name)
    following = _after(section.line, [*lesson.all_sections()])
    return _insert(text, question.tell.line if question.tell else following, line)


def add_branch(text: str, name: str, wrong: Option) -> Edit:
    _, question = _question(_lesson(text), name)
    kind = question_types()[question.type]
    if not kind.word:
        key = kind.write_key(" ".join(wrong.text.split()))
        return add_line(text, name, items.wrong_branch(wrong, key))
    if kind.word != TICK_BOX:
        raise InputError("That question has its answer in parts. Give it a hint instead.")
    same = [c for c in question.choices if c.text.source.casefold() == wrong.text.casefold()]
    if same and same[0].right:
        raise InputError("That is a right choice.")
    lines, end = text.split("\n"), (same or question.choices[-1:])[0].text.line
    while end < len(lines) and lines[end][:1] in ("", " "):
        end += 1
    new = [] if same else [items.bullet(TICK_BOX, wrong.text)]
    return _insert(text, end + 1, "\n".join([*new, items.wrong_branch(wrong, indent="  ")]))


def add_sub_question(text: str, name: str, item: Item, wrong: str) -> Edit:
    """Adds an easier question, which is asked after the `wrong` answer, or else after any."""
    item.name = _new_name(item, _lesson(text))
    link = f"Let's take [a step back](#{item.name})."
    if wrong:
        text, _ = add_branch(text, name, Option(wrong, 0, link))
    else:
        text, _ = add_line(text, name, items.bullet("else", link))
    return add_section(text, "", item, "Help")


def with_order(index: str, lessons: Sequence[str]) -> str:
    """Returns the text of course.md, with these as its lessons."""
    lines, listed = index.split("\n"), f"lessons: [{', '.join(lessons)}]"
    settings, _ = front_matter(numbered_lines(index), ("title", "lessons", "credit"), "", [])
    if "lessons" in settings:
        start = end = settings["lessons"].line
        while end < len(lines) and lines[end].startswith((" ", "- ")):
            end += 1
        return "\n".join([*lines[: start - 1], listed, *lines[end:]])
    if opening := re.match(r"\s*(?:# .*\n\s*)?---+ *\n", index):
        return f"{opening[0]}{listed}\n{index[opening.end() :]}"
    return f"---\n{listed}\n---\n\n{index}"
