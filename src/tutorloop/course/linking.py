"""Joins lesson files into a course, and finds the references that lead nowhere."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import unquote

from tutorloop.course.blocks import SettingValue, front_matter, natural_order, numbered_lines, slug
from tutorloop.course.findings import Finding, suggest
from tutorloop.course.language import FILE as LANGUAGE
from tutorloop.course.language import english, read_language
from tutorloop.course.lessons import LessonReader
from tutorloop.course.model import Course, Lesson, Section

INDEX = "course.md"
MEDIA = re.compile(r"(!\[(?:\\.|[^\]\\]){0,500}\]\()(<[^<>\n]+>|[^()\s]+)(?: +\"[^\"\n]*\")?\)")


def media_path(found: re.Match[str]) -> str:
    """Returns the path in a match of `MEDIA`."""
    return unquote(found[2].strip("<>")).removeprefix("./")


def version_of(files: Mapping[str, str], media: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([files, media], sort_keys=True).encode()).hexdigest()[:16]


def build_course(
    files: Mapping[str, str],
    media: Mapping[str, str],
    name: str = "",
    sound: Collection[Lesson] = (),
) -> Course:
    """Builds a course from text alone. What is wrong is listed in `findings` rather than raised.

    The `sound` lessons have been read from these files before, and are not looked at again.
    """
    findings: list[Finding] = []
    known = ("title", "lessons", "credit")
    settings, rest = front_matter(numbered_lines(files.get(INDEX, "")), known, INDEX, findings)
    language = read_language(files[LANGUAGE], findings) if LANGUAGE in files else english()
    read = {lesson.file: lesson for lesson in sound}
    welcome = LessonReader(INDEX, findings, comma=language.comma).prose(rest)
    lessons: dict[str, Lesson] = {}
    for file in sorted(files.keys() - {INDEX, LANGUAGE}, key=natural_order):
        reader = LessonReader(file, findings, comma=language.comma)
        lesson = read.get(file) or reader.read(files[file])
        if (twin := lessons.setdefault(lesson.id, lesson)) is not lesson:
            message = f"Its name is too like that of {twin.file}."
            findings.append(Finding(file, 1, message, "Rename one of them."))
    sections: dict[str, Section] = {}
    for lesson in lessons.values():
        for section in lesson.all_sections():
            if (other := sections.setdefault(section.address, section)) is not section:
                message = f"The name “{section.id}” is already used on line {other.line}."
                findings.append(Finding(lesson.file, section.line, message, "Rename one of them."))
    order = _order(settings.get("lessons", SettingValue("", 1)), lessons, findings)
    for lesson in lessons.values():
        findings += () if lesson.file in read else _broken_references(lesson, lessons, sections)
    for text in welcome:
        if text.detours:
            fix = "Move the link into a lesson."
            findings.append(Finding(INDEX, text.line, "The welcome can't hold a detour.", fix))
    credits = [settings["credit"].value] if "credit" in settings else []
    credits += [lesson.credit for lesson in lessons.values() if lesson.credit]
    credits += [section.credit for section in sections.values() if section.credit]
    conditions = [section.when for section in sections.values() if section.when]
    return Course(
        title=settings["title"].value if "title" in settings else name or "Course",
        version=version_of(files, media),
        welcome=welcome,
        credits=tuple(dict.fromkeys(credits)),
        lessons=lessons,
        order=order,
        sections=sections,
        watched=frozenset(t.subject for c in conditions for option in c.options for t in option),
        files=files,
        media=media,
        findings=tuple(findings),
        language=language,
    )


def _order(
    listed: SettingValue, lessons: dict[str, Lesson], findings: list[Finding]
) -> tuple[str, ...]:
    names = [slug(name.removesuffix(".md")) for name in listed.items()]
    for name in names:
        if name not in lessons:
            fix = suggest(name, lessons, f"Add {name}.md, or take it off the list.")
            findings.append(Finding(INDEX, listed.line, f"There is no lesson “{name}”.", fix))
    for name, lesson in lessons.items():
        if not lesson.path and (name in names or not lesson.sections):
            message = "Dead end: this lesson has nothing to play."
            findings.append(Finding(lesson.file, 1, message, "Add an Explain or a Question."))
    every = dict.fromkeys([*names, *lessons])
    order = tuple(name for name in every if name in lessons and lessons[name].path)
    if not order and not findings:
        findings.append(Finding(INDEX, 1, "The course has no lessons.", "Add a lesson's .md file."))
    return order


def _broken_references(
    lesson: Lesson, lessons: dict[str, Lesson], sections: dict[str, Section]
) -> Iterator[Finding]:
    def missing(address: str, line: int, what: str) -> Iterator[Finding]:
        name, mark, section = address.partition("#")
        if name not in lessons:
            fix = suggest(name, lessons, f"Add {name}.md, or remove this.")
            yield Finding(lesson.file, line, f"Broken {what}: there is no lesson “{name}”.", fix)
        elif mark and address not in sections:
            names = [other.id for other in lessons[name].all_sections()]
            fix = suggest(section, names, f"Add “## Help: {section}” to {lessons[name].file}.")
            message = f"Broken {what}: there is no section “{section}”."
            yield Finding(lesson.file, line, message, fix)

    for name in lesson.needs:
        yield from missing(name, lesson.needs_line, "prerequisite")
    for section in lesson.all_sections():
        for text in section.texts():
            for address in text.detours:
                yield from missing(address, text.line, "link")
                if address in sections and sections[address].kind == "step":
                    message = "Broken link: a step can't be played alone."
                    yield Finding(lesson.file, text.line, message, "Link to its problem instead.")
        if section.when:
            for test in (test for option in section.when.options for test in option):
                if not test.is_score and test.verb != "made":
                    yield from missing(test.subject, section.when.line, "condition")
