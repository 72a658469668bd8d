"""A question answered with a balanced chemical equation, such as `2H2 + O2 -> 2H2O`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from random import Random

from tutorloop.course.findings import Mistake
from tutorloop.course.model import Branch
from tutorloop.course.parameters import Values
from tutorloop.course.phrases import Language
from tutorloop.course.posing import Marked, Posed, Widget
from tutorloop.course.question_type import EditorForm, QuestionType
from tutorloop.course.template import fill
from tutorloop.display.render import escape
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import Intent
from tutorloop.marking.verdicts import NotMarkable
from tutorloop.question_types.chemical_equation.comparing import (
    diagnose,
    imbalance,
    matches,
    miscased_term,
)
from tutorloop.question_types.chemical_equation.notation import (
    ARROW,
    ELECTRON,
    SYMBOL,
    ChemicalEquation,
    count_atoms,
    read_equation,
)
from tutorloop.question_types.chemical_equation.typesetting import typeset_question

NOTES = {
    "no-equation": "Give me one whole equation, with -> between the reactants and the products.",
    "long-equation": "That is too long, or has too many brackets, for me to read as an equation.",
    "not-a-formula": "I can't read “{detail}” as a formula. Check its capitals and brackets, and"
    " put + between substances. A charge goes last, like X^2+.",
    "only-the-equation": "I can't read “{detail}”. Give me just the equation, with formulas and no"
    " words.",
    "capital-i": "Is that a capital I for a small l in “{detail}”?",
    "quiz-smallest": "Give me your equation with the numbers in front that the question asks for."
    " Unless it says otherwise, those are the smallest whole numbers.",
    "capitals": "Check the capitals in {detail}. A second capital starts another element.",
    "zero-for-o": "Is that a zero for the letter O in “{detail}”? If you mean the number, put _"
    " before it.",
    "unbalanced": "Not quite. Count the {detail} atoms: {left} on the left, and {right} on the"
    " right.",
    "unbalanced-charge": "The atoms balance, but the charge doesn't: it is {left} on the left, and"
    " {right} on the right.",
    "changed-formula": "{detail} is a different substance. Check its formula and any charge, and"
    " balance by changing only the numbers in front.",
    "other-substance": "Not quite. {detail} is not in this reaction.",
    "other-reaction": "That balances, but it isn't this reaction. Check what is on each side.",
    "sides-swapped": "That is the reverse reaction. The reactants go on the left.",
    "wrong-state": "It balances, but check the state of {detail}.",
    "missing-states": "That balances. Now give each substance its state: (s), (l), (g) or (aq).",
    "smallest-numbers": "That balances. Now write each substance once, with the smallest whole"
    " numbers in front.",
    "other-amounts": "That balances, but for other amounts than the question asks about.",
    "usual-formula": "{detail} has the right atoms, but isn't written as I expected. Write it as"
    " the lesson does.",
}


class PosedChemicalEquation(Posed):
    @cached_property
    def equations(self) -> list[ChemicalEquation]:
        return [_read_key(key, branch, self.values) for branch, key in self.options]

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        keys = zip((branch for branch, _ in self.options), self.equations, strict=True)
        for (one, first), (other, second) in combinations(keys, 2):
            if one is not other and other.kind != "right" and matches(second, first):
                return one.line, other.line
        return None

    def widget(self, language: Language) -> Widget:
        return Widget("notation")

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        given, rights = read_equation(reply, self.equations), self.equations[: self.rights]
        expected = sum((key.terms for key in rights), ())
        miscased = None if quiz else miscased_term(given.terms, expected)
        # An element on one side only is wrong for any key, so even a quiz may ask about it.
        if term := miscased_term(given.left, given.right) or miscased_term(given.right, given.left):
            if all(not matches(given, key) for key in self.equations) or quiz:
                raise NotMarkable(Verdict.AMBIGUOUS, "capitals", (miscased or term).name)
        for at, key in enumerate(self.equations):
            if matches(given, key):
                verdict = Verdict.CORRECT if at < self.rights else Verdict.INCORRECT
                return self.with_branch(Mark(verdict, found=str(given), matched=at))
        if miscased:
            raise NotMarkable(Verdict.AMBIGUOUS, "capitals", miscased.name)
        mark = diagnose(given, rights)
        if quiz and mark.verdict == Verdict.UNFINISHED:  # a second try would be a hint
            mark = Mark(Verdict.INCORRECT, mark.note, mark.detail, mark.found)
        return mark, None

    def form_query(self, reply: str, context: str = "") -> str:
        given, rights = read_equation(reply), self.equations[: self.rights]
        if all(map(_has_states, rights)) and not _has_states(given):
            return "quiz-states"
        return "" if given.is_simplest else "quiz-smallest"

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        return mark.verdict == Verdict.NO_ANSWER  # so "NO + O2 -> No2" is not a refusal

    @cached_property
    def answer(self) -> str:
        return f"**{escape(str(self.equations[0]))}**"

    def is_given_away_by(self, passage: str) -> bool:
        text = unicodedata.normalize("NFKC", passage).replace("_", "")
        formulas = {term.formula for term in self.equations[0].terms} - {ELECTRON}
        return all(formula in text for formula in formulas)

    def guesses(self, source: Random) -> list[str]:
        key = self.equations[0]
        first = key.left[0]._replace(amount=key.left[0].amount + source.randint(1, 3))
        return [str(key._replace(left=(first, *key.left[1:])))]


def _has_states(equation: ChemicalEquation) -> bool:
    return all(term.state or term.formula == ELECTRON for term in equation.terms)


def _read_key(key: str, branch: Branch, values: Values) -> ChemicalEquation:
    try:
        equation = read_equation(text := fill(key, values))
    except NotMarkable as refusal:
        reason = NOTES[refusal.mark.note].format(detail=refusal.mark.detail)
        raise Mistake(f"I can't read the equation “{text[:80]}”.", reason) from None
    if branch.kind == "right" and (fault := imbalance(equation)):
        counts = "{left} on the left, and {right} on the right".format(**fault.facts)
        message = f"The key {equation} doesn't balance: {fault.detail} is {counts}."
        raise Mistake(message, "Correct it. Put ^ before a charge that I misread, like I3^-.")
    return equation


def _is_chemistry(keys: Sequence[str], settings: Mapping[str, str]) -> bool:
    """Says whether a key has an arrow, which no maths has, or is a balanced equation with =."""
    if ARROW.search(keys[0]):
        return bool(SYMBOL.search(keys[0]))
    with suppress(NotMarkable):
        if "=" in keys[0] and re.search("[A-Za-z)][2-9]", keys[0]):
            equation = read_equation(keys[0])
            elements = {element for term in equation.terms for element in count_atoms(term.formula)}
            return len(elements) > 1 and not imbalance(equation)
    return False


TYPE = QuestionType(
    posed=PosedChemicalEquation,
    example="Write the equation for burning hydrogen.\n- right `2H2 + O2 -> 2H2O`\n"
    "- wrong `H2 + O -> H2O` (single-atoms): Oxygen gas is `O2`.",
    recognises=_is_chemistry,
    read_key=_read_key,
    finish=typeset_question,
    form=EditorForm("writing a chemical equation, which you give like: 2H2 + O2 -> 2H2O"),
    instruction="*Type -> for the arrow, X2 for X₂ and X^2+ for X²⁺.*",
    notes=NOTES | {"quiz-states": "Give me your equation with the state of each substance."},
)
