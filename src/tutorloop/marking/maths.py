"""Marks a maths reply: by value alone, or as a lesson does."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace
from rapidfuzz import fuzz

from tutorloop.display.render import MATHS, render
from tutorloop.errors import InputError
from tutorloop.marking.forms import form_fault, looks_unfinished
from tutorloop.marking.keys import Key, Rules, expecting, parse_key
from tutorloop.marking.prose import Expecting, split
from tutorloop.marking.sentence import find_answer
from tutorloop.marking.slips import HARMLESS, diagnose
from tutorloop.marking.verdicts import Mark, NotMarkable, Verdict
from tutorloop.marking.working import (
    LINE_BREAK,
    WorkingLine,
    final_answer,
    first_break,
    read_lines,
    without_units,
)
from tutorloop.maths import MathsError, Node, ParseContext, parse, same, to_text
from tutorloop.maths.compare import conclusion
from tutorloop.maths.evaluate import constant
from tutorloop.maths.nodes import Budget, relation, substitute, variable, variables
from tutorloop.maths.notation import plain, refuse_if_long
from tutorloop.maths.shapes import is_statement, solved
from tutorloop.maths.structure import signature
from tutorloop.maths.units import in_units, quantity, split_units


def check_maths(expected: str, reply: str, *, units: bool = False) -> Mark:
    """Whether `reply` has the value of `expected`, whatever its form.

    With `units`, letters are units, so 25 g matches 0.025 kg. No reply raises; an `expected`
    that cannot be read raises `InputError`.
    """
    try:
        if units:
            size, names = split_units(expected)
            key = Key(size, Rules(units=names))
        else:
            key = Key(parse_key(expected))
    except MathsError as error:
        raise InputError(f"The key “{expected[:80]}” can't be read: {error}.") from None
    try:
        answer = _Answer(reply, key, expecting(key, units=units))
        if answer.matches(key):
            return answer.mark(Verdict.CORRECT)
        return answer.mark(Verdict.INCORRECT, answer.slip(key))
    except NotMarkable as refusal:
        return refusal.mark
    except MathsError as error:
        return Mark(Verdict.UNREADABLE, detail=str(error))


def mark_maths(
    rights: Sequence[Key], others: Sequence[Key], reply: str, prompt: str, *, quiz: bool = False
) -> Mark:
    """Marks as a lesson does, where form counts too. `matched` counts through `rights + others`.

    In a `quiz`, whatever can be read is right or wrong, since a second try would be a hint.
    """
    try:
        if _pastes(reply, prompt):
            return Mark(Verdict.UNFINISHED, "repeats")
        answer = _read(rights, reply, prompt)
        return (_mark_for_good if quiz else _mark)(rights, others, answer, prompt)
    except NotMarkable as refusal:
        return refusal.mark
    except MathsError as error:
        return Mark(Verdict.UNREADABLE, detail=str(error))


def form_query(rights: Sequence[Key], reply: str, prompt: str) -> str:
    """Returns the note that a quiz asks before it takes a reply. It is the same for any value."""
    try:
        answer = _read(rights, reply, prompt)
        if all(key.rules.units for key in rights) and not answer.has_units:
            return "quiz-units"
        return "in-quiz" if all(answer.looks_unfinished(key, prompt) for key in rights) else ""
    except (NotMarkable, MathsError):
        return ""


def _read(rights: Sequence[Key], reply: str, prompt: str) -> "_Answer":
    factorial = "!" in reply and bool(re.search(r"[\d)n]!|factorial", prompt))
    expected = [expecting(key, factorial) for key in rights]
    # If any right answer has several parts, the reply may have them too.
    widest = min(range(len(rights)), key=lambda at: expected[at].single)
    answer = _Answer(reply, rights[widest], expected[widest])
    answer.match_case(rights[widest])
    return answer


def _mark_for_good(
    rights: Sequence[Key], others: Sequence[Key], answer: "_Answer", prompt: str
) -> Mark:
    constant(answer.node)  # what is too large to work out is refused before any key is seen
    try:
        mark = _mark(rights, others, answer, prompt)
    except MathsError:
        return Mark(Verdict.INCORRECT, found=answer.node)
    return replace(mark, verdict=Verdict.INCORRECT) if mark.verdict == Verdict.UNFINISHED else mark


def _mark(rights: Sequence[Key], others: Sequence[Key], answer: "_Answer", prompt: str) -> Mark:
    fault = None
    for at, key in enumerate(rights):
        if answer.matches(key):
            if not (note := answer.form_fault(key, prompt)):
                return answer.mark(Verdict.CORRECT, matched=at, prompt=prompt)
            rules = key.rules
            count = str(rules.figures if rules.places is None else rules.places)
            fault = fault or replace(answer.mark(Verdict.UNFINISHED, note), detail=count)
    if fault:
        return fault
    for at, key in enumerate(others, len(rights)):
        if answer.matches(key, unit_optional=True):
            return answer.mark(Verdict.INCORRECT, matched=at, prompt=prompt)
    if answer.leads_to(rights[0]):
        return answer.mark(Verdict.UNFINISHED, "unsolved")
    slip = answer.slip(rights[0])
    verdict = Verdict.UNFINISHED if slip in HARMLESS else Verdict.INCORRECT
    return answer.mark(verdict, slip, prompt=prompt)


class _Answer:
    """The answer found in a reply. All comparisons with it share one budget of work."""

    def __init__(self, reply: str, key: Key, expected: Expecting) -> None:
        self.key, self.budget = key, Budget()
        self.lines: list[WorkingLine] = []
        refuse_if_long(reply)
        if not is_statement(key.node):  # in "KE = mv^2/2", the capitals are a name, not a product
            reply = re.sub(r"^ *[A-Z]{2,3} *=", "", reply)
        if LINE_BREAK.search(reply):
            self.lines = read_lines(reply, expected)
            node = final_answer(self.lines, expected, self.budget)
        else:
            node = find_answer(reply, expected)
        if node.op == "rel" and expected.context.units and not set(node.text) - {"=", " "}:
            node = node.args[-1]  # "2 × 9.8 × 5 = 98 J"
        elif node.op == "rel" and (len(node.args) > 2 or not is_statement(key.node)):
            if not is_statement(key.node) or solved(key.node):
                node = conclusion(node, self.budget)
        self.node = node
        self.quantity = quantity(node) if expected.context.units else None

    def match_case(self, key: Key) -> None:
        """Reads X as x unless the key has both, since phones capitalise the first letter."""
        letters = variables(key.node)
        other = {name.swapcase(): variable(name) for name in letters}
        if other and letters.isdisjoint(other) and not self.quantity:
            self.node = substitute(self.node, other)

    def _value(self, key: Key, unit_optional: bool) -> Node | None:
        """Returns the answer in the key's units, if it measures the same kind of thing."""
        if not self.quantity:
            return self.node
        if not self.quantity.has_units and (unit_optional or not key.rules.units):
            return self.node
        units = key.rules.units
        return in_units(self.quantity, units) if self.quantity.fits(units) else None

    def matches(self, key: Key, *, unit_optional: bool = False) -> bool:
        value = self._value(key, unit_optional)
        return value is not None and key.matches(value, self.budget)

    def leads_to(self, key: Key) -> bool:
        """Whether it is an equation whose solution is the key, such as 2x = 8 for 4."""
        if is_statement(key.node) or self.node.op != "rel" or len(variables(self.node)) != 1:
            return False
        solution = relation(variable(variables(self.node).pop()), "=", key.node)
        try:
            return not variables(key.node) and same(solution, self.node, budget=self.budget)
        except MathsError:
            return False

    @property
    def has_units(self) -> bool:
        return bool(self.quantity and self.quantity.has_units)

    @property
    def _written(self) -> Node:
        return self.quantity.digits if self.quantity else self.node

    def form_fault(self, key: Key, prompt: str) -> str:
        obvious = not key.rules.form and signature(self._written) == signature(key.node)
        return form_fault(key, self._written, [] if obvious else _givens(prompt), self.budget)

    def looks_unfinished(self, key: Key, prompt: str) -> bool:
        return looks_unfinished(key, self._written, _givens(prompt), self.budget)

    def slip(self, key: Key) -> str:
        if not self.quantity:
            return diagnose(key, self.node, self.budget)
        digits_right = key.matches(self.quantity.digits, self.budget)
        if not self.quantity.has_units:
            return "missing-unit" if digits_right else diagnose(key, self.node, self.budget)
        value = self._value(key, unit_optional=False)
        if value is None or digits_right:
            return "wrong-unit"
        return diagnose(key, value, self.budget)

    def mark(
        self, verdict: Verdict, note: str = "", matched: int | None = None, prompt: str = ""
    ) -> Mark:
        if verdict == Verdict.INCORRECT:
            constant(self.node)  # 9^9^9^9 is refused, whatever it was compared with
        line = None
        if len(self.lines) > 1:
            lines = without_units(self.lines, self.key.rules.units) if self.quantity else self.lines
            line = first_break(lines, self._start(prompt), self.key.node, self.budget)
        if not self.quantity:
            return Mark(verdict, note, "", self.node, matched, line)
        size, units = split_units(self.node)
        return Mark(verdict, note, "", f"{to_text(size)} {units}".strip(), matched, line)

    def _start(self, prompt: str) -> Node | None:
        """Returns the question's own equation or expression, if the key is what it comes to."""
        for given in _givens(prompt):
            try:
                target = self.key.node
                if is_statement(given) and not is_statement(target) and len(variables(given)) == 1:
                    target = relation(variable(variables(given).pop()), "=", target)
                if given.args and same(target, given, budget=self.budget):
                    return given
            except MathsError:
                continue
        return None


@lru_cache(maxsize=1024)
def _givens(prompt: str) -> list[Node]:
    """Returns the maths that a question shows, and the sides and items of each piece."""
    texts = [found[1] or found[2] for found in MATHS.finditer(prompt)]
    nodes = []
    for line in render(prompt).text.splitlines():
        try:
            pieces = split(plain(line), Expecting(single=False, factorial=True))
        except MathsError:
            continue
        texts += [piece.text for piece in pieces if piece.maths]
    for text in dict.fromkeys(texts):
        try:
            nodes.append(parse(text.strip().rstrip("=.,"), ParseContext(variables=frozenset("x"))))
        except MathsError:
            continue
    for node in nodes:
        if node.op in ("rel", "list", "and", "or"):
            nodes += node.args
    return nodes


def _pastes(reply: str, prompt: str) -> bool:
    """Whether the reply is a sentence of the question, in which any number might be found."""
    if len(reply) < 12 or len(reply) > 2 * len(prompt) or not re.search(r"[a-zA-Z]{3} ", reply):
        return False
    typed = "".join(reply.lower().split())
    for text in (prompt, render(prompt).text):
        shown = "".join(text.lower().split())
        found = fuzz.partial_ratio_alignment(typed, shown, score_cutoff=90)
        # Restating the question and then answering it brings in a new number.
        if found and set(re.findall(r"\d+", reply)) <= set(re.findall(r"\d+", text)):
            if len(typed) <= len(shown) + 1 and (typed in shown or len(typed) > 0.8 * len(shown)):
                return True
    return False
