"""Reads the list of choices, branches and hints under a question."""

import re
from collections.abc import Callable
from typing import Any

from tutorloop.course.blocks import SourceLine
from tutorloop.course.branches import parse_branch
from tutorloop.course.findings import Mistake, closest, suggest
from tutorloop.course.model import Choice, Question, Text
from tutorloop.course.question_type import (
    BRANCH_WORDS,
    TICK_BOX,
    question_types,
    recognise,
    types_by_word,
)
from tutorloop.marking.choices import LETTERS

MAX_KEYS = 60  # every pair is compared in every draw

_BULLET = re.compile(r"( *)[-*+•–] +(.*)")
_BOX = re.compile(r"\[([ xX]?)\] +(.*)", re.S)
_MIXED = "This question mixes kinds of answer.", "Make it two questions."
_SYNONYMS = {"correct": "right", "answer": "right", "incorrect": "wrong", "solution": "tell"}


def starts_item(line: SourceLine) -> bool:
    """Whether a line is a branch or a choice, even a misspelt one, and not an ordinary bullet."""
    bullet = None if line.code else _BULLET.fullmatch(line.text)
    if not bullet:
        return False
    if _BOX.match(bullet[2]):
        return True
    found = re.match(r"(\w+)(:| *[`\"“]| +yes\b| +no\b|\b)", bullet[2])
    if not found:
        return False
    word = found[1].lower()
    if word in types_by_word():  # ordinary bullets often start with these
        return bool(found[2])
    if word in BRANCH_WORDS:
        return bool(found[2]) or not re.match(r"\w+[ -][a-zA-Z]{3,} ", bullet[2] + " ")
    near = word in _SYNONYMS or closest(word, BRANCH_WORDS) is not None
    return near and bool(found[2].strip(": "))


class QuestionReader:
    """Builds a question from its list. `text` makes a `Text`, and `fault` records a mistake."""

    def __init__(
        self,
        start: Question,
        text: Callable[[str, int], Text],
        fault: Callable[[int, Mistake], None],
    ) -> None:
        self.question, self.text, self.fault = start, text, fault
        self.parts: list[QuestionReader] = []
        self.last = ""  # the kind of item that an `again` would follow
        self.faulty = False

    def read(self, lines: list[SourceLine]) -> None:
        items: list[tuple[SourceLine, list[str]]] = []
        for at, line in enumerate(lines):
            bullet = None if line.code else _BULLET.fullmatch(line.text)
            if bullet and (not items or starts_item(line) or not bullet[1]):
                items.append((line, [bullet[2]]))
            elif line.text[:1] in ("", " ") or lines[at - 1].text:
                indent = len(items[-1][0].text) - len(items[-1][0].text.lstrip()) + 2
                items[-1][1].append(re.sub(rf"^ {{0,{indent}}}", "", line.text))
            elif not line.is_rule:
                fix = "Indent it to continue the line above, or start a “## Say” section for it."
                self.fault(line.number, Mistake("This text comes after the branches.", fix))
                break
        for line, parts in items:
            try:
                self._item("\n".join(parts).strip(), line.number, line.text.startswith(" "))
            except Mistake as mistake:
                self.faulty = True
                self.fault(line.number, mistake)

    def _add(self, **items: object) -> None:
        """Appends each item to the question's field of that name."""
        longer: Any = {name: (*getattr(self.question, name), new) for name, new in items.items()}
        self.question = self.question._replace(**longer)

    def _item(self, text: str, line: int, nested: bool) -> None:
        if box := _BOX.fullmatch(text):
            if self.parts:
                raise Mistake(*_MIXED)
            self._add(choices=Choice(self.text(box[2], line), box[1] in ("x", "X")))
            self.last = "box"
            return
        first = re.split(r"\W", text)[0]
        word, rest, own = first.lower(), text[len(first) :], types_by_word().get(first.lower())
        if word not in (words := (*BRANCH_WORDS, *types_by_word())):
            usual = f"Start it with one of: {', '.join(words)}."
            fix = suggest(_SYNONYMS.get(word, word), words, usual)
            raise Mistake(f"“{word or text[:20]}” does not start a branch.", fix)
        if own and own.has_parts:
            self._become(own.name)
            part = Question(Text("", self.question.prompt.line), settings=self.question.settings)
            self.parts.append(QuestionReader(part, self.text, self.fault))
            self.parts[-1]._branch("right", rest, line, nested=False)
        elif nested and self.parts:
            self.parts[-1]._item(text, line, nested=False)
        elif word in ("right", "wrong", "almost"):
            self._branch(word, rest, line, nested)
        elif not rest.lstrip().startswith(":") or not (rest := rest.lstrip()[1:].strip()):
            raise Mistake(f"“{word}” needs a colon and some text.", f"Write “- {word}: …”.")
        elif own:
            self._become(own.name)
            self.question = own.read_line(self.question, rest, lambda text: self.text(text, line))
        else:
            self._help(word, self.text(rest, line))

    def _become(self, name: str) -> None:
        if self.question.type != name and (self.question.type or self.question.choices):
            raise Mistake(*_MIXED)
        self.question = self.question._replace(type=name)

    def _help(self, word: str, said: Text) -> None:
        """Takes a hint, else, again or tell."""
        if word == "again" and self.last == "branch":
            *earlier, branch = self.question.branches
            branch = branch._replace(feedback=(*branch.feedback, said))
            self.question = self.question._replace(branches=(*earlier, branch))
        elif word == "again" and self.last != "else":
            fix = "Put it under a wrong or else line."
            raise Mistake("“again” has no feedback to follow.", fix)
        elif word != "tell":
            self._add(**{"hints" if word == "hint" else "otherwise": said})
        elif self.question.tell:
            raise Mistake("The question has two worked answers.", "Keep one “tell”.")
        else:
            self.question = self.question._replace(tell=said)
        self.last = self.last if word == "again" else word

    def _branch(self, kind: str, rest: str, line: int, nested: bool) -> None:
        so_far, choices, choice = self.question.type, self.question.choices, None
        branch = parse_branch(rest, kind, line, so_far, self.question.settings)
        if so_far and question_types()[so_far].word:
            if branch.keys or kind != "right":
                fix = "Use “- right: …” and “- else: …”, or indent it under a blank."
                raise Mistake("This branch doesn't fit the question.", fix)
        elif choices:
            choice = len(choices) - 1 if nested else None
            if branch.keys or (not nested or choices[-1].right) != (kind == "right"):
                fix = "Tick right choices with [x], and indent “- wrong: …” under an unticked one."
                raise Mistake("This branch doesn't fit the choices.", fix)
        elif not branch.keys:
            example = "`6`" if kind == "right" else "`-6`, or use “else” for any other reply"
            raise Mistake(f"“{kind}” has no key.", f"Add one, like {example}.")
        elif so_far not in ("", branch.type):
            fix = "Use backticks for all of a question's keys, or quotes for all of them."
            raise Mistake(f"This is a {branch.type} key in a {so_far} question.", fix)
        self.question, self.last = self.question._replace(type=so_far or branch.type), "branch"
        feedback = tuple(self.text(said.source, line) for said in branch.feedback)
        self._add(branches=branch._replace(feedback=feedback, choice=choice))

    def finish(self) -> Question:
        """Checks what has been read, and returns the question once its type has completed it."""
        question, choices = self.question, self.question.choices
        branches = tuple(sorted(question.branches, key=lambda branch: branch.kind != "right"))
        ticked = [choice.text.source for choice in choices if choice.right]
        keyed = any(branch.kind == "right" for branch in branches) and not choices
        if not (ticked or keyed or self.parts or question.lines):
            fix = "Tick a choice with [x]." if choices else "Add a line like “- right `6`”."
            raise Mistake("Dead end: this question has no right answer.", fix)
        kind = question_types().get(question.type) or recognise(TICK_BOX, ticked, question.settings)
        blanks = tuple(part.finish() for part in self.parts)
        question = question._replace(type=kind.name, branches=branches, blanks=blanks)
        attempts = question.attempts or kind.attempts(question)
        question = kind.finish(question._replace(attempts=attempts))
        if sum(len(branch.keys) for branch in branches) + len(self.parts) > MAX_KEYS:
            raise Mistake(f"This question has over {MAX_KEYS} keys.", "Keep the commonest.")
        if choices and (any(b.keys for b in branches) or not 2 <= len(choices) <= len(LETTERS)):
            fix = "Write each choice as “- [ ] text”, and tick the right ones with [x]."
            raise Mistake("A question with choices needs 2 to 26 of them, and no keys.", fix)
        return question
