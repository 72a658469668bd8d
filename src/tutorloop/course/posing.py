"""A question with its numbers drawn: what it says, and which branch a reply takes."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import combinations
from random import Random

from tutorloop.course.model import Branch, Section, Text
from tutorloop.course.parameters import Values, draw_value, fill_key
from tutorloop.course.template import fill
from tutorloop.display.render import escape, render
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.choices import LETTERS, pick
from tutorloop.marking.intents import Intent, intent_of
from tutorloop.marking.keys import Key
from tutorloop.marking.maths import form_query, mark_maths
from tutorloop.marking.parts import split_parts
from tutorloop.marking.text import mark_exactly, mark_text
from tutorloop.marking.verdicts import NotMarkable
from tutorloop.maths import MathsError
from tutorloop.maths.nodes import Budget
from tutorloop.socratic.numbers import value_of

MAX_DRAWS = 200


class Posed:
    def __init__(self, section: Section, values: Values, order: tuple[int, ...]) -> None:
        assert section.question
        self.section, self.written, self.values = section, section.question, values
        # A text question has an order only when it is put as a choice.
        switched = order and self.written.can_switch
        self.question = self.written.as_choices() if switched else self.written
        self.order = order or tuple(range(len(self.question.choices)))
        self.choices = [fill(self.question.choices[at].text.source, values) for at in self.order]
        # Each key beside its branch, the right ones first.
        self.options = [(branch, key) for branch in self.question.branches for key in branch.keys]
        self.rights = sum(branch.kind == "right" for branch, _ in self.options)
        self.keys = [
            Key(fill_key(key, values), branch.rules)
            for branch, key in (self.options if self.question.type == "maths" else ())
        ]

    @cached_property
    def prompt(self) -> str:
        lines = [f"**{LETTERS[at]})** {choice}" for at, choice in enumerate(self.choices)]
        lefts = [
            f"**{n}.** {fill(text.source, self.values)}"
            for n, (text, _) in enumerate(self.question.pairs, 1)
        ]
        return "\n\n".join([fill(self.question.prompt.source, self.values), *lefts, *lines]).strip()

    @cached_property
    def blanks(self) -> list["Posed"]:
        return [
            Posed(replace(self.section, question=blank), self.values, ())
            for blank in self.question.blanks
        ]

    @cached_property
    def right_places(self) -> list[int]:
        """Where the right choices stand: in the order of the answer, if that has one."""
        if self.question.type in ("matching", "ordering"):
            wanted = [at for _, at in self.question.pairs] or range(len(self.order))
            return [self.order.index(at) for at in wanted]
        return [place for place, at in enumerate(self.order) if self.question.choices[at].right]

    @cached_property
    def answer(self) -> str:
        """The right answer, in Markdown."""
        if self.choices:
            shown = (
                f"**{LETTERS[at]})** {self.choices[at].rstrip('.')}" for at in self.right_places
            )
            return (" / " if self.question.type == "choice" else "; ").join(shown)
        if self.blanks:
            return "; ".join(blank.answer for blank in self.blanks)
        if self.keys:
            return self.keys[0].markdown()
        return f"**{escape(self.right_reply)}**"

    @cached_property
    def number(self) -> float | None:
        """The right answer, if it is one real number."""
        return value_of(self.keys[0].text()) if self.keys else None

    @property
    def unlettered_answer(self) -> str:
        """For a reader who did not see this order of choices."""
        return "; ".join(self.choices[at] for at in self.right_places) or self.answer

    @cached_property
    def right_reply(self) -> str:
        """What a student who knew the answer would type."""
        if self.choices:
            places = self.right_places[: 1 if self.question.type == "choice" else None]
            return ", ".join(f"{LETTERS[at]})" for at in places)
        if self.blanks:
            return "\n".join(blank.right_reply for blank in self.blanks)
        return self.keys[0].text() if self.keys else fill(self.options[0][1], self.values)

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        """The lines of two branches or choices that this draw makes the same."""
        for (a, first), (b, second) in combinations(enumerate(self.choices), 2):
            if first == second:
                lines = [self.question.choices[self.order[at]].text.line for at in (a, b)]
                return lines[0], lines[1]
        if found := next((blank.clash for blank in self.blanks if blank.clash), None):
            return found
        for a, b in combinations(range(len(self.keys)), 2):
            one, other = self.options[a][0], self.options[b][0]
            if one is not other and b >= self.rights:
                if self.keys[a].matches(self.keys[b].node, Budget()):
                    return one.line, other.line
        return None

    def mark(
        self, reply: str, context: str = "", *, quiz: bool = False
    ) -> tuple[Mark, Branch | None]:
        """`context` is the text of the problem that this is a step of.

        In a `quiz`, whether a reply is taken as an answer never depends on whether it is right.
        """
        kind, split = self.question.type, self.rights
        if kind == "maths":
            prompt = f"{context}\n\n{self.prompt}".strip()
            mark = mark_maths(self.keys[:split], self.keys[split:], reply, prompt, quiz=quiz)
        elif kind == "text":
            examples = [fill(key, self.values) for _, key in self.options]
            marker = (
                partial(mark_exactly, case=exact == "case")
                if (exact := self.question.exact)
                else partial(mark_text, quiz=quiz)
            )
            mark = marker(examples[:split], examples[split:], reply)
        elif kind == "yes-no":
            mark = self._yes_or_no(reply)
        else:
            try:
                if kind == "blanks":
                    return self._fill(reply, quiz)
                return (self._choose if kind in ("choice", "several") else self._arrange)(reply)
            except NotMarkable as refusal:
                return refusal.mark, None
        return mark, None if mark.matched is None else self.options[mark.matched][0]

    def form_query(self, reply: str, context: str = "") -> str:
        """The note for what a quiz should ask about how an answer is written, if anything."""
        if self.blanks:
            parts = split_parts(reply, len(self.blanks), lettered=False)
            return next(filter(None, map(Posed.form_query, self.blanks, parts)), "")
        prompt = f"{context}\n\n{self.prompt}".strip()
        return form_query(self.keys[: self.rights], reply, prompt) if self.keys else ""

    def _yes_or_no(self, reply: str) -> Mark:
        said = intent_of(reply)
        if said not in (Intent.YES, Intent.NO):
            return Mark(Verdict.NO_ANSWER, "yes-or-no")
        matched = next((at for at, (_, key) in enumerate(self.options) if key == said), None)
        verdict = Verdict.CORRECT if matched == 0 else Verdict.INCORRECT
        return Mark(verdict, found=str(said), matched=matched)

    def _arrange(self, reply: str) -> tuple[Mark, Branch | None]:
        texts, wanted = [render(choice).text for choice in self.choices], self.right_places
        places = [
            min(pick(texts, part, several=False))
            for part in split_parts(reply, len(wanted), lettered=True)
        ]
        rights = [a == b for a, b in zip(places, wanted, strict=True)]
        # One item out of place shifts all the others, so an order earns nothing in part.
        return self._in_parts(
            [texts[place] for place in places], rights if self.question.pairs else [all(rights)]
        )

    def _fill(self, reply: str, quiz: bool) -> tuple[Mark, Branch | None]:
        parts = split_parts(reply, len(self.blanks), lettered=False)
        marked = [b.mark(part, quiz=quiz) for b, part in zip(self.blanks, parts, strict=True)]
        for mark, _ in marked:
            if mark.verdict not in (Verdict.CORRECT, Verdict.INCORRECT, Verdict.UNSURE):
                return Mark(mark.verdict, mark.note, mark.detail), None
        mark, branch = self._in_parts(
            parts, [mark.verdict == Verdict.CORRECT for mark, _ in marked]
        )
        # Each blank's own feedback is heard too: on those that are wrong, unless all are right.
        right = mark.verdict == Verdict.CORRECT
        heard = [
            b
            for b in (*(b for _, b in marked), branch)
            if b and b.feedback and (b.kind == "right") == right
        ]
        if not heard:
            return mark, branch
        texts = [b.feedback[0] for b in heard]
        joined = Text(
            "\n\n".join(t.source for t in texts),
            texts[0].line,
            tuple(d for t in texts for d in t.detours),
        )
        return mark, heard[0]._replace(feedback=(joined,), worth=branch.worth if branch else 0)

    def _in_parts(self, readings: list[str], rights: list[bool]) -> tuple[Mark, Branch | None]:
        reading = "\n".join(readings)
        if all(rights):
            return Mark(Verdict.CORRECT, found=reading), next(iter(self.question.branches), None)
        wrong = ", ".join(f"({number})" for number, right in enumerate(rights, 1) if not right)
        branch = Branch("wrong", self.section.line, worth=round(sum(rights) / len(rights), 3))
        return Mark(Verdict.INCORRECT, "parts" if any(rights) else "", wrong, reading), branch

    def _choose(self, reply: str) -> tuple[Mark, Branch | None]:
        texts = [render(choice).text for choice in self.choices]
        places = pick(texts, reply, several=self.question.type == "several")
        reading = "; ".join(texts[place] for place in sorted(places))
        picked, rights = ({self.order[at] for at in group} for group in (places, self.right_places))
        right = picked <= rights if self.question.type == "choice" else picked == rights
        branch = next(
            (
                branch
                for branch in self.question.branches
                if (branch.kind == "right" if right else branch.choice in picked - rights)
            ),
            None,
        )
        if right:
            return Mark(Verdict.CORRECT, found=reading), branch
        return Mark(Verdict.INCORRECT, "more" if picked < rights else "", found=reading), branch


def pose(section: Section, values: Values, order: Collection[int] = ()) -> Posed:
    return _pose(section, tuple(values.items()), tuple(order))


@lru_cache(maxsize=4096)
def _pose(section: Section, pairs: tuple[tuple[str, str], ...], order: tuple[int, ...]) -> Posed:
    return Posed(section, dict(pairs), order)


def draw_once(section: Section, inherited: Values, source: Random, *, first: bool) -> Values:
    """Raises `MathsError` if a formula has no value for what was drawn."""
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
    """Values for which no two branches coincide, and whose answer is not among `avoid`.

    If there are none it settles for the best found, and raises `MathsError` if none is usable.
    """
    best, least = inherited, math.inf
    failure = MathsError()
    for tried in range(MAX_DRAWS if section.parameters else 1):
        if least == 0 or (least < 2 and tried > 30):
            break
        try:
            values = draw_once(section, inherited, source, first=first and tried < 30)
            posed = [pose(part, values) for part in (section, *section.steps) if part.question]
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
