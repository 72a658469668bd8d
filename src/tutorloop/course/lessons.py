"""Reads one lesson file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from tutorloop.course.blocks import (
    Block,
    SettingValue,
    SourceLine,
    front_matter,
    numbered_lines,
    paragraphs,
    slug,
    split_blocks,
)
from tutorloop.course.conditions import parse_condition
from tutorloop.course.findings import Finding, Mistake, suggest
from tutorloop.course.model import Lesson, Question, Section, Text
from tutorloop.course.parameters import parse_parameters
from tutorloop.course.question_type import question_types
from tutorloop.course.questions import QuestionReader, starts_item
from tutorloop.course.template import ask_for_commas
from tutorloop.display.render import MATHS, is_remote
from tutorloop.policies import FORMATS

MAX_MESSAGE = 10_000  # characters
_LESSON_SETTINGS = ("title", "skills", "needs", "kind", "credit", "feedback", "back")
SECTION_SETTINGS = "let first when skills attempts shuffle credit difficulty format guided".split()
_ASKING = ("question", "check", "step")
_SETTING = re.compile(r" *([\w-]+) *:(.*)")
# A setting's name in lower case always starts one. Capitalised, it needs a value like these.
_SETTING_VALUE = re.compile(
    r" *(\w+ *=[^.!?]*(\.[\d.][^.!?]*)*$|(not )?(score|solved|missed|seen|finished|made) |\S+$)"
)
_LINK = re.compile(
    rf"{MATHS.pattern}|`[^`]*`|(?<![!\\])\[((?:\\.|\$[^$]*\$|[^\]\\]){{0,500}})\]\(([^()\s]*)\)",
    re.S,
)


@cache
def section_settings() -> Mapping[str, Sequence[str]]:
    """Returns each setting that a section may have, with its values if they are fixed."""
    added = {name: v for kind in question_types().values() for name, v in kind.settings.items()}
    return added | dict.fromkeys(SECTION_SETTINGS, ()) | {"format": FORMATS}


def lesson_id(file: str) -> str:
    return slug(PurePosixPath(file).stem)


def _yes_or_no(name: str, value: str) -> bool:
    if value.lower() not in ("yes", "no", "true", "false"):
        raise Mistake(f"I can't read “{name}: {value}”.", "Use yes or no.")
    return value.lower() in ("yes", "true")


class LessonReader:
    def __init__(self, file: str, findings: list[Finding], *, comma: bool = False) -> None:
        self.comma = comma  # numbers that are worked out are shown with a decimal comma
        self.file, self.id, self.findings = file, lesson_id(file), findings
        self.skills: tuple[str, ...] = ()
        self.unnamed: Counter[str] = Counter()

    def fault(self, line: int, mistake: Mistake) -> None:
        self.findings.append(Finding(self.file, line, mistake.message, mistake.fix))

    def read(self, source: str) -> Lesson:
        numbered = numbered_lines(source)
        settings, lines = front_matter(numbered, _LESSON_SETTINGS, self.file, self.findings)
        nothing = SettingValue("", 1)
        self.skills = settings.get("skills", nothing).items()
        kind = settings.get("kind", SettingValue("lesson", 1))
        needs = settings.get("needs", nothing)
        if kind.value.lower() not in ("lesson", "quiz"):
            self.fault(kind.line, Mistake(f"“{kind.value}” is not a kind.", "Use lesson or quiz."))
        allows = {"feedback": False, "back": False}
        for name in allows.keys() & settings.keys():
            try:
                allows[name] = _yes_or_no(name, settings[name].value)
            except Mistake as mistake:
                self.fault(settings[name].line, mistake)
        if all(allows.values()):
            message = "With feedback and going back, a student could try every answer."
            self.fault(settings["back"].line, Mistake(message, "Allow only one of them."))
        sections = self._sections(split_blocks(lines, self.file, self.findings))
        return Lesson(
            id=self.id,
            file=self.file,
            title=settings.get("title", nothing).value or self.id.replace("-", " ").capitalize(),
            quiz=kind.value.lower() == "quiz",
            feedback=allows["feedback"],
            back=allows["back"] and kind.value.lower() == "quiz",
            needs=tuple(slug(name.removesuffix(".md")) for name in needs.items()),
            needs_line=needs.line,
            credit=settings.get("credit", nothing).value,
            sections=tuple(sections),
            path=tuple(section for section in sections if not section.on_request),
        )

    def _sections(self, blocks: list[Block]) -> list[Section]:
        sections: list[Section] = []
        steps: dict[int, list[Section]] = {}
        problem = None
        for block in blocks:
            section = self._section(block, sections[problem].skills if problem is not None else ())
            if block.kind != "step":
                # A step's help may stand between it and the next step.
                problem = len(sections) if block.kind == "problem" else problem
                problem = problem if block.kind in ("problem", "help") else None
                sections.append(section)
            elif problem is None:
                fix = "Put “## Problem: name” above it, or make it a “## Question”."
                self.fault(block.line, Mistake("This step is not in a problem.", fix))
            else:
                steps.setdefault(problem, []).append(section)
        for at, section in enumerate(sections):
            if at in steps:
                sections[at] = replace(section, steps=tuple(steps[at]))
            elif section.kind == "problem":
                fix = "Add a “### Step: name” with a question."
                self.fault(section.line, Mistake("Dead end: this problem has no steps.", fix))
        return sections

    def _section(self, block: Block, problem_skills: tuple[str, ...]) -> Section:
        can_ask = block.kind in (*_ASKING, "help")
        cut = next((at for at, line in enumerate(block.lines) if starts_item(line)), None)
        if cut is not None and not can_ask:
            if re.search(r"(right|wrong) *[`\"“]|hint:|tell:", block.lines[cut].text, re.I):
                message = f"A {block.kind.capitalize()} section can't have branches."
                fix = "Put a “## Question: name” or “### Step: name” above the question."
                self.fault(block.lines[cut].number, Mistake(message, fix))
            cut = None
        fields, body = self._settings(block, block.lines[:cut])
        rules = {n: fields.pop(n) for n in fields.keys() & {"attempts", "shuffle", "settings"}}
        choices = fields.pop("format", "").lower() == "choices"
        inherited = problem_skills if block.kind == "step" else ()
        fields.setdefault("skills", inherited or self.skills)
        if block.kind in _ASKING or cut is not None:
            items = block.lines[cut:] if cut is not None else []
            fields["question"] = question = self._question(block, body, items, rules)
            if choices and question and question.can_switch:
                fields["question"] = question._replace(format="choices")
            elif choices and question:
                fix = 'Give it a right and a wrong branch with "quoted" examples.'
                self.fault(block.line, Mistake("This question can't become a choice.", fix))
        else:
            fields["prose"] = self.prose(body)
            if not fields["prose"] and block.kind != "problem":
                fix = "Write something under the heading, or remove it."
                self.fault(block.line, Mistake("Dead end: this section is empty.", fix))
        return Section(block.kind, self._name(block), self.id, block.line, **fields)

    def _name(self, block: Block) -> str:
        if block.name:
            return block.name
        if block.kind in (*_ASKING, "problem"):
            message = "Without a name, its answers get mixed up when questions are reordered."
            fix = f"Name it, like “{block.kind.capitalize()}: find-the-area”."
            self.findings.append(Finding(self.file, block.line, message, fix, "warning"))
        self.unnamed[block.kind] += 1
        count = self.unnamed[block.kind]
        return block.kind if count == 1 else f"{block.kind}-{count}"

    def _settings(
        self, block: Block, lines: list[SourceLine]
    ) -> tuple[dict[str, Any], list[SourceLine]]:
        fields: dict[str, Any] = {}
        body = []
        for line in lines:
            found = None if line.code else _SETTING.fullmatch(line.text)
            name = found[1].lower() if found and found[1].lower() in section_settings() else ""
            if not (found and name and (found[1].islower() or _SETTING_VALUE.match(found[2]))):
                body.append(line)
                continue
            try:
                self._setting(block, name, SettingValue(found[2].strip(), line.number), fields)
            except Mistake as mistake:
                self.fault(line.number, mistake)
        names = [parameter.name for parameter in fields.get("parameters", ())]
        for fixed in fields.get("first", ()):
            if fixed.name not in names:
                fix = suggest(fixed.name, names, "Add it to the let: line.")
                self.fault(fixed.line, Mistake(f"“{fixed.name}” is not on the let: line.", fix))
        return fields, body

    def _setting(
        self, block: Block, name: str, setting: SettingValue, fields: dict[str, Any]
    ) -> None:
        value, line = setting
        if name in ("let", "first"):
            if block.kind == "step":
                raise Mistake("A problem's steps share one draw.", "Move this line to the problem.")
            field = "parameters" if name == "let" else name
            fields[field] = fields.get(field, ()) + parse_parameters(value, line)
        elif name == "when":
            if block.kind in ("help", "example"):
                raise Mistake("This section plays on request.", "Remove the when: line.")
            fields[name] = parse_condition(value, line, self.address)
        elif name in ("attempts", "difficulty"):
            if not (value.isdecimal() and len(value) < 3 and 1 <= int(value) <= 10):
                raise Mistake(f"I can't use “{name}: {value}”.", "Use a whole number from 1 to 10.")
            fields[name] = int(value)
        elif (allowed := section_settings()[name]) and value.lower() not in allowed:
            raise Mistake(f"I can't use “{name}: {value}”.", f"Use {' or '.join(allowed)}.")
        elif name not in SECTION_SETTINGS:
            fields.setdefault("settings", {})[name] = value.lower() if allowed else value
        elif name == "guided" and block.kind != "problem":
            raise Mistake("Only a problem can be guided.", "Move this line under “## Problem”.")
        elif name in ("shuffle", "guided"):
            fields[name] = _yes_or_no(name, value)
        else:
            fields[name] = setting.items() if name == "skills" else value

    def _question(
        self, block: Block, body: list[SourceLine], items: list[SourceLine], rules: dict[str, Any]
    ) -> Question | None:
        first = next((line.number for line in body if line.text), block.line)
        prompt = self.text("\n".join(line.text for line in body).strip(), first)
        reader = QuestionReader(Question(prompt, **rules), self.text, self.fault)
        reader.read(items)
        try:
            if not prompt.source:
                raise Mistake("This question asks nothing.", "Write it above the branches.")
            if prompt.detours or any(choice.text.detours for choice in reader.question.choices):
                raise Mistake("A question can't hold a detour.", "Move the link to a hint or else.")
            return reader.finish()
        except Mistake as mistake:
            if not reader.faulty:
                self.fault(block.line, mistake)
            return None

    def prose(self, lines: list[SourceLine]) -> tuple[Text, ...]:
        """Makes a message of each paragraph, and a pause of each rule."""
        texts: list[Text] = []
        for run in paragraphs(lines):
            if not run[0].is_rule:
                texts.append(self.text("\n".join(line.text for line in run), run[0].number))
            elif texts:
                texts[-1] = texts[-1]._replace(pause=True)
        return tuple(texts)

    def text(self, source: str, line: int) -> Text:
        """Makes one message. A link within the course becomes a detour, and keeps its words."""
        detours = []
        if len(source) > MAX_MESSAGE:
            message = f"This message has over {MAX_MESSAGE:,} characters."
            self.fault(line, Mistake(message, "Break it into paragraphs."))
            return Text("…", line)

        def follow(found: re.Match[str]) -> str:
            if found[4] is None or is_remote(found[4].lstrip("<")):
                return found[0]
            detours.append(self.address(found[4]))
            return found[3]

        if "](" in source:
            source = _LINK.sub(follow, source)
        return Text(ask_for_commas(source) if self.comma else source, line, tuple(detours))

    def address(self, link: str) -> str:
        file, mark, section = unquote(link).partition("#")
        lesson = slug(PurePosixPath(file).name.lower().removesuffix(".md")) or self.id
        return f"{lesson}#{slug(section)}" if mark else lesson
