"""A maths question, whose keys are in backticks and may be followed by rules such as `in J`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from random import Random
from typing import Any

from tutorloop.course.findings import Finding, Mistake, suggest
from tutorloop.course.model import Branch, Question
from tutorloop.course.parameters import Values, fill_key
from tutorloop.course.posing import Marked, Posed
from tutorloop.course.question_type import QuestionType
from tutorloop.marking import Mark
from tutorloop.marking.intents import REQUESTS, Intent
from tutorloop.marking.keys import FORMS, Key, Rules
from tutorloop.marking.maths import form_query, mark_maths
from tutorloop.maths import MathsError
from tutorloop.maths.nodes import Budget, variables
from tutorloop.maths.units import quantity

_RULES = (*FORMS, "in J", "within 2%", "within 0.1", "to 2 places", "to 3 figures")
_OFFERS_MATHS = re.compile(r"^[-\d(]|(?:\bit'?s|\bis|\bgot|=) *[-\d(]", re.I)
_DIGITS = re.compile(r"\d+(?:\.\d+)?")


class PosedMaths(Posed):
    def prepare(self) -> None:
        self.keys = [_read_key(key, branch, self.values) for branch, key in self.options]

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        for a, b in combinations(range(len(self.keys)), 2):
            one, other = self.options[a][0], self.options[b][0]
            if one is not other and b >= self.rights:
                if self.keys[a].matches(self.keys[b].node, Budget()):
                    return one.line, other.line
        return None

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        rights, others = self.keys[: self.rights], self.keys[self.rights :]
        prompt = f"{context}\n\n{self.prompt}".strip()
        return self.with_branch(mark_maths(rights, others, reply, prompt, quiz=quiz))

    def form_query(self, reply: str, context: str = "") -> str:
        return form_query(self.keys[: self.rights], reply, f"{context}\n\n{self.prompt}".strip())

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        # "An example with 5" answers nothing.
        asks = intent in REQUESTS and not _OFFERS_MATHS.search(reply.strip())
        return asks or not mark.is_answer

    @cached_property
    def answer(self) -> str:
        return self.keys[0].markdown()

    def is_given_away_by(self, passage: str) -> bool:
        numbers = set(_DIGITS.findall(self.right_reply))
        return bool(numbers) and numbers <= set(_DIGITS.findall(passage))

    def typed_key(self, at: int) -> str:
        return self.keys[at].text()

    def guesses(self, source: Random) -> list[str]:
        whole = self.right_reply.lstrip("-").isdecimal()
        return super().guesses(source) if whole else [str(source.randint(1, 20))]

    def findings(self, file: str) -> Iterator[Finding]:
        shown = "".join(re.findall(r"(?<![a-zA-Z\\])[a-zA-Z]{1,2}(?![a-zA-Z])", self.prompt))
        for (branch, _), key in zip(self.options, self.keys, strict=True):
            if self.values and (stray := min(variables(key.node) - {*shown, *"nxy"}, default="")):
                message = f"The key has a letter, {stray}, that has no value and isn't asked about."
                fix = "Add it to the let: line, or correct its spelling."
                yield Finding(file, branch.line, message, fix, "warning")


def _read_key(key: str, branch: Branch, values: Values) -> Key:
    return Key(fill_key(key, values), branch.rules)


def _read_rules(branch: Branch, text: str) -> Branch:
    fields: dict[str, Any] = {}
    for rule in filter(None, map(str.strip, re.split(r",(?!\d)", text))):
        lower = rule.lower()
        if (form := lower.removeprefix("in ").replace("factorised", "factored")) in FORMS:
            fields["form"] = form
        elif found := re.fullmatch(r"within (\d+(?:[.,]\d+)?|\.\d+) *(%)?", lower):
            size = Fraction(found[1].replace(",", "."))
            fields |= {"within": size / 100 if found[2] else size, "relative": bool(found[2])}
        elif found := re.fullmatch(r"(?:to )?(\d\d?) (?:decimal )?places?", lower):
            fields["places"] = int(found[1])
        elif found := re.fullmatch(r"(?:to )?([1-9]\d?) (?:significant )?figures?", lower):
            fields["figures"] = int(found[1])
        elif lower.startswith("in "):
            fields["units"] = _units(rule[3:].strip())
        else:
            usual = f"Put a colon before feedback, or use: {'; '.join(_RULES)}."
            raise Mistake(f"I can't read “{rule}” after the key.", suggest(lower, _RULES, usual))
    if len(fields.keys() & {"within", "places", "figures"}) > 1:
        raise Mistake("The key has two rules for how exact to be.", "Keep one of them.")
    return branch._replace(rules=Rules(**fields))


def _units(units: str) -> str:
    try:
        quantity(f"1 {units}")
    except MathsError as error:
        raise Mistake(f"In the key, {error}.", "Use symbols such as kg, m/s^2 or J.") from None
    return units


def _share_rules(question: Question) -> Question:
    """Has a wrong answer measured in the units, and as exactly, as the right one."""
    rules = question.branches[0].rules
    plain = [b for b in question.branches if b.kind != "right" and b.rules == Rules()]
    branches = (b._replace(rules=rules) if b in plain else b for b in question.branches)
    return question._replace(branches=tuple(branches))


TYPE = QuestionType(
    posed=PosedMaths,
    example="let: a = 3..9\nWhat is double @{a}?\n- right `2a`\n- wrong `a + 2` (adds-two)",
    usual=True,
    read_rules=_read_rules,
    read_key=_read_key,
    finish=_share_rules,
)
