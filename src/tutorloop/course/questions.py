"""Reads the list of choices, branches and hints under a question."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tutorloop.course.blocks import SourceLine
from tutorloop.course.branches import parse_head
from tutorloop.course.findings import Mistake, closest, suggest
from tutorloop.course.model import Branch, Choice, Question, QuestionType, Text
from tutorloop.marking.choices import LETTERS
from tutorloop.marking.keys import Rules

DEFAULT_ATTEMPTS = 3
MAX_KEYS = 60  # every pair is compared in every draw
WORDS = ("right", "wrong", "almost", "again", "hint", "else", "tell", "match", "order", "blank")

_IN_PARTS = ("matching", "ordering", "blanks")
_BULLET = re.compile(r"( *)[-*+•–] +(.*)")
_WORD = re.compile(rf"({'|'.join(WORDS)})\b(.*)", re.I | re.S)
_BOX = re.compile(r"\[([ xX]?)\] +(.*)", re.S)
_PAIR = re.compile(r"(.*?)(?<!\S)(?:->|→|–>)\s+(.+)", re.S)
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
    if word in ("match", "order", "blank"):  # ordinary bullets often start with these
        return bool(found[2])
    if word in WORDS:
        return bool(found[2]) or not re.match(r"\w+[ -][a-zA-Z]{3,} ", bullet[2] + " ")
    return bool(found[2].strip(": ")) and (
        word in _SYNONYMS or closest(word, WORDS[:7]) is not None
    )


@dataclass
class QuestionReader:
    """Collects the items of one question. `text` makes a `Text`; `fault` records a mistake."""

    text: Callable[[str, int], Text]
    fault: Callable[[int, Mistake], None]
    branches: list[Branch] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    hints: list[Text] = field(default_factory=list)
    otherwise: list[Text] = field(default_factory=list)
    pairs: list[tuple[Text, int]] = field(default_factory=list)
    blanks: list["QuestionReader"] = field(default_factory=list)
    tell: Text | None = None
    type: QuestionType | None = None
    last: str = ""
    faulty: bool = False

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

    def _item(self, text: str, line: int, nested: bool) -> None:
        if box := _BOX.fullmatch(text):
            self.choices.append(Choice(self.text(box[2], line), box[1] in ("x", "X")))
            self.last = "choice"
            return
        if not (found := _WORD.fullmatch(text)):
            word = re.split(r"\W", text)[0].lower()
            usual = f"Start it with one of: {', '.join(WORDS)}."
            fix = suggest(_SYNONYMS.get(word, word), WORDS, usual)
            raise Mistake(f"“{word or text[:20]}” does not start a branch.", fix)
        word, rest = found[1].lower(), found[2]
        if word == "blank":
            self._become("blanks")
            self.blanks.append(QuestionReader(self.text, self.fault))
            self.blanks[-1]._branch("right", rest, line, nested=False)
            return
        if nested and self.blanks:
            self.blanks[-1]._item(text, line, nested=False)
            return
        if word in ("right", "wrong", "almost"):
            self._branch(word, rest, line, nested)
            return
        if not rest.lstrip().startswith(":") or not (rest := rest.lstrip()[1:].strip()):
            raise Mistake(f"“{word}” needs a colon and some text.", f"Write “- {word}: …”.")
        if word in ("match", "order"):
            self._arranged(word, rest, line)
            return
        said = self.text(rest, line)
        if word == "again":
            self._again(said)
            return
        if word == "tell" and self.tell:
            raise Mistake("The question has two worked answers.", "Keep one “tell”.")
        self.tell = said if word == "tell" else self.tell
        if word != "tell":
            (self.hints if word == "hint" else self.otherwise).append(said)
        self.last = word

    def _become(self, kind: QuestionType) -> None:
        if self.type != kind and (self.type or self.choices):
            raise Mistake("This question mixes kinds of answer.", "Make it two questions.")
        self.type = kind

    def _arranged(self, word: str, rest: str, line: int) -> None:
        self._become("matching" if word == "match" else "ordering")
        left, right = "", rest
        if word == "match":
            if not (found := _PAIR.fullmatch(rest)):
                raise Mistake("This pair has no arrow.", "Write it like “- match: Peru -> Lima”.")
            left, right = found[1].strip(), found[2]
        known = [choice.text.source for choice in self.choices]
        if word == "order" or right not in known:
            self.choices.append(Choice(self.text(right, line), True))
        if left:
            self.pairs.append((self.text(left, line), [*known, right].index(right)))

    def _again(self, said: Text) -> None:
        if self.last == "branch":
            branch = self.branches[-1]
            self.branches[-1] = branch._replace(feedback=(*branch.feedback, said))
        elif self.last == "else":
            self.otherwise.append(said)
        else:
            raise Mistake(
                "“again” has no feedback to follow.", "Put it under a wrong or else line."
            )

    def _branch(self, kind: str, rest: str, line: int, nested: bool) -> None:
        head = parse_head(rest)
        choice = len(self.choices) - 1 if nested and self.choices else None
        if self.type in _IN_PARTS:
            if head.keys or kind != "right":
                fix = "Use “- right: …” and “- else: …”, or indent it under a blank."
                raise Mistake("This branch doesn't fit the question.", fix)
            choice = None
        elif self.choices:
            ticked = choice is None or self.choices[choice].right
            if head.keys or ticked != (kind == "right"):
                raise Mistake(
                    "This branch doesn't fit the choices.",
                    "Tick right choices with [x], and indent “- wrong: …” under an unticked one.",
                )
        elif not head.keys:
            example = "`6`" if kind == "right" else "`-6`, or use “else” for any other reply"
            raise Mistake(f"“{kind}” has no key.", f"Add one, like {example}.")
        elif self.type not in (None, head.type):
            raise Mistake(
                f"This is a {head.type} key in a {self.type} question.",
                "Use backticks for all of a question's keys, or quotes for all of them.",
            )
        if head.if_it_says and kind == "right":
            message = "A word alone must not make an answer right."
            raise Mistake(message, "Use “must say” here, and “if it says” on other branches.")
        self.type, self.last = self.type or head.type, "branch"
        feedback = (self.text(head.feedback, line),) if head.feedback else ()
        patterns = (head.must_say, head.if_it_says)
        self.branches.append(
            Branch(
                kind, line, head.keys, head.rules, head.tag, feedback, choice, *patterns, head.worth
            )
        )

    def question(
        self,
        prompt: Text,
        attempts: int | None = None,
        shuffle: bool = False,
        exact: str = "",
        pick: str = "",
    ) -> Question:
        branches = sorted(self.branches, key=lambda branch: branch.kind != "right")
        ticks = sum(choice.right for choice in self.choices)
        ticks = len(self.pairs) if self.type == "matching" else ticks or len(self.blanks)
        if not (ticks if self.choices or self.blanks else branches and branches[0].kind == "right"):
            raise Mistake(
                "Dead end: this question has no right answer.",
                "Tick a choice with [x]." if self.choices else "Add a line like “- right `6`”.",
            )
        if sum(len(branch.keys) for branch in branches) + len(self.blanks) > MAX_KEYS:
            raise Mistake(f"This question has over {MAX_KEYS} keys.", "Keep the commonest.")
        if self.choices and (any(b.keys for b in branches) or not 2 <= len(self.choices) <= 26):
            raise Mistake(
                f"A question with choices needs 2 to {len(LETTERS)} of them, and no keys.",
                "Write each choice as “- [ ] text”, and tick the right ones with [x].",
            )
        kind = self.type or (
            "several" if pick == "several" or (ticks > 1 and not pick) else "choice"
        )
        # Once every other choice has been tried, the last one is no longer an answer.
        room = {"yes-no": 1, "choice": max(len(self.choices) - ticks, 1)}.get(
            kind, DEFAULT_ATTEMPTS
        )
        return Question(
            kind,
            prompt,
            tuple(_inherit(branch, branches[0].rules) for branch in branches),
            tuple(self.choices),
            tuple(self.hints),
            tuple(self.otherwise),
            self.tell,
            attempts or min(room, DEFAULT_ATTEMPTS),
            shuffle or kind in ("matching", "ordering"),
            exact=exact,
            pairs=tuple(self.pairs),
            blanks=tuple(
                blank.question(Text("", prompt.line), exact=exact) for blank in self.blanks
            ),
        )


def _inherit(branch: Branch, rules: Rules) -> Branch:
    """A wrong answer is measured in the units, and as exactly, as the right one."""
    plain = branch.kind != "right" and branch.rules == Rules()
    return branch._replace(rules=rules) if plain else branch
