"""Draws a question's numbers, and defines what each question type must do once they are drawn."""

import logging
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Literal, NamedTuple

from tutorloop.course.findings import Finding
from tutorloop.course.model import Branch, Question, Section
from tutorloop.course.parameters import Values, draw_value
from tutorloop.course.phrases import Language
from tutorloop.course.question_type import GROUP, question_types
from tutorloop.course.template import fill
from tutorloop.display.render import escape, render
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.freetext.words import terms_in
from tutorloop.marking.intents import Intent
from tutorloop.marking.keys import Key
from tutorloop.marking.verdicts import NotMarkable
from tutorloop.maths import MathsError
from tutorloop.socratic.numbers import value_of

MAX_DRAWS = 200

Marked = tuple[Mark, Branch | None]
# Maths and words are both "typing", or the keypad would hint that the answer is "undefined".
# "notation" is typed too, but is not maths, so the page offers no reading of it.
Control = Literal["typing", "notation", "choice", "several", "sequence"]


class Widget(NamedTuple):
    """How a reply is entered. Whatever it offers must also work when typed."""

    control: Control = "typing"
    buttons: Sequence[str] = ()


class Posed:
    """A question with its numbers drawn. Each type subclasses it, and must write `judge`."""

    choices: Sequence[str] = ()  # in the order shown
    blanks: Sequence["Posed"] = ()
    keys: Sequence[Key] = ()  # if they are maths, which guided problems and a model's guard need
    wants_term = False  # so that defining a term might give it away

    def __init__(self, section: Section, question: Question, values: Values, order: Sequence[int]):
        self.section, self.question, self.values = section, question, values
        self.written = section.question or question  # which differs if it is put as a choice
        self.order = order or range(len(question.choices))
        # Each key as it is written, beside its branch. The first `rights` of them are right.
        self.options = [(branch, key) for branch in question.branches for key in branch.keys]
        self.rights = sum(branch.kind == "right" for branch, _ in self.options)
        self.prepare()

    def prepare(self) -> None:
        """Works out what this draw needs. Raising `MathsError` has it drawn again."""

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        """The lines of two branches or choices that this draw makes the same."""
        return None

    # Putting the question

    @classmethod
    def shuffled(cls, count: int, source: Random) -> list[int]:
        return source.sample(range(count), count)

    @cached_property
    def prompt(self) -> str:
        return fill(self.question.prompt.source, self.values).strip()

    @property
    def has_instruction(self) -> bool:
        return bool(question_types()[self.question.type].instruction)

    def widget(self, language: Language) -> Widget:
        return Widget()

    # Marking

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        """Marks a reply, or raises `NotMarkable`. `mark` explains the arguments."""
        raise NotImplementedError

    def mark(self, reply: str, context: str = "", *, quiz: bool = False) -> Marked:
        """Returns a reply's mark and branch. `context` is the problem that this is a step of.

        In a `quiz`, whether a reply is taken as an answer never depends on whether it is right.
        """
        try:
            return self.judge(reply, context, quiz)
        except NotMarkable as refusal:
            return refusal.mark, None
        except Exception:
            if type(self).__module__.startswith(GROUP):
                raise
            # Another package's fault must not trap the student, or cost them an attempt.
            logging.getLogger("tutorloop").exception("The type %s failed.", self.question.type)
            return Mark(Verdict.NO_ANSWER), None

    def with_branch(self, mark: Mark) -> Marked:
        """Pairs a mark with the branch of the key that it matched."""
        return mark, None if mark.matched is None else self.options[mark.matched][0]

    def in_parts(self, readings: Sequence[str], rights: Sequence[bool]) -> Marked:
        """Marks an answer in several parts, which earns its share of those that are right."""
        reading = "\n".join(readings)
        if all(rights):
            return Mark(Verdict.CORRECT, found=reading), next(iter(self.question.branches), None)
        wrong = ", ".join(f"({number})" for number, right in enumerate(rights, 1) if not right)
        branch = Branch("wrong", self.section.line, worth=round(sum(rights) / len(rights), 3))
        return Mark(Verdict.INCORRECT, "parts" if any(rights) else "", wrong, reading), branch

    def form_query(self, reply: str, context: str = "") -> str:
        """Returns the note with which a quiz asks about how an answer is written, if it should."""
        return ""

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        """Whether to act on a reply's intent rather than on an answer found in it.

        Being right has no say in it, unless the author has made that very phrase an answer.
        """
        return not mark.is_answer

    # Telling the answer

    @cached_property
    def answer(self) -> str:
        """The right answer, in Markdown."""
        return f"**{escape(self.right_reply)}**"

    @property
    def unlettered_answer(self) -> str:
        """The answer, for a reader who did not see this order of choices."""
        return self.answer

    @cached_property
    def number(self) -> float | None:
        """The right answer, if it is one real number."""
        return value_of(self.keys[0].text()) if self.keys else None

    @cached_property
    def prompt_terms(self) -> set[str]:
        return set(terms_in(render(fill(self.question.prompt.source, self.values)).text))

    def is_given_away_by(self, passage: str) -> bool:
        """Whether some plain text from the course would answer it."""
        rights = (fill(key, self.values) for _, key in self.options[: self.rights])
        return covers_any(passage, rights, self.prompt_terms)

    # Sample replies, for `check` and simulated students

    def typed_key(self, at: int) -> str:
        """Returns one of the `options` as a student would type it."""
        return fill(self.options[at][1], self.values)

    @cached_property
    def right_reply(self) -> str:
        return self.typed_key(0)

    def mistakes(self) -> dict[str, str]:
        """Returns the wrong replies that the author foresaw, each with its tag."""
        wrong = ((at, b) for at, (b, _) in enumerate(self.options) if b.kind == "wrong")
        return {self.typed_key(at): branch.tag for at, branch in wrong}

    def guesses(self, source: Random) -> list[str]:
        """Returns what a student who doesn't know might try. One of them may be lucky."""
        if re.fullmatch(r"-*\d+", self.right_reply):
            return [str(int(self.right_reply) + source.choice((-2, -1, 1, 2, 10)))]
        return ["pattern"]

    def findings(self, file: str) -> Iterator[Finding]:
        """Yields what else `check` should say about this draw."""
        return iter(())


def covers_any(passage: str, answers: Iterable[str], prompt: set[str]) -> bool:
    """Whether a passage has most of the words that any of these answers adds to its question."""
    said, terms = set(terms_in(passage)), (set(terms_in(answer)) for answer in answers)
    added = (words - prompt or words for words in terms)
    return any(len(words & said) > len(words) / 2 for words in added)


def pose(section: Section, values: Values, order: Collection[int] = ()) -> Posed:
    return _pose(section, tuple(values.items()), tuple(order))


@lru_cache(maxsize=4096)
def _pose(section: Section, pairs: tuple[tuple[str, str], ...], order: tuple[int, ...]) -> Posed:
    assert section.question
    # A question in words has an order only when it is put as a choice.
    question = (section.question.as_choice if order else None) or section.question
    posed: Posed = question_types()[question.type].posed(section, question, dict(pairs), order)
    return posed


def _draw_once(section: Section, inherited: Values, source: Random, *, first: bool) -> Values:
    """Draws each parameter once. Raises `MathsError` if a formula has no value for the draw."""
    values = dict(inherited)
    fixed = {parameter.name: parameter for parameter in section.first} if first else {}
    for parameter in section.parameters:
        values[parameter.name] = draw_value(fixed.get(parameter.name, parameter), values, source)
    return values


def draw(
    section: Section,
    inherited: Values,
    source: Random,
    *,
    first: bool = False,
    avoid: Collection[str] = (),
) -> Values:
    """Draws values for which no two branches coincide, and whose answer is not among `avoid`.

    If there are none it settles for the best found, and raises `MathsError` if none is usable.
    """
    best, least = inherited, math.inf
    failure = MathsError()
    for tried in range(MAX_DRAWS if section.parameters else 1):
        if least == 0 or (least < 2 and tried > 30):
            break
        try:
            values = _draw_once(section, inherited, source, first=first and tried < 30)
            posed = [pose(part, values) for part in section.questions]
            flaws = 2 * any(part.clash for part in posed) + any(p.answer in avoid for p in posed)
            for part in (section, *section.steps):
                for text in part.texts():
                    fill(text.source, values)
        except MathsError as error:
            failure = error
            continue
        if flaws < least:
            best, least = values, flaws
    if least == math.inf:
        raise failure
    return best
