"""A question answered with a balanced chemical equation, such as `2H2 + O2 -> 2H2O`."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations
from random import Random
from typing import NamedTuple

from tutorloop.course.findings import Mistake
from tutorloop.course.model import Branch, Question, Text
from tutorloop.course.parameters import Values
from tutorloop.course.phrases import Language
from tutorloop.course.posing import Marked, Posed, Widget
from tutorloop.course.question_type import EditorForm, QuestionType
from tutorloop.course.template import fill
from tutorloop.display.render import escape
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import Intent
from tutorloop.marking.text import LEAD_IN
from tutorloop.marking.verdicts import NotMarkable

MAX_LENGTH, MAX_DEPTH, MAX_DIGITS = 300, 3, 3
ELECTRON = "e"
ELEMENTS = frozenset(
    """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se
    Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy
    Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf
    Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og""".split()
)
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

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("•∙⋅*", "·") | {"⁄": "/", "'": "", "’": ""}
)
# A minus sign after ^ is a charge, and no part of the arrow that follows it.
_ARROW = re.compile(r"<[-=]{1,2}>|(?<!\^)(?<!\^\d)-+>|=+>|[→⟶⇒⟹⇌⇋⇄↔]")
# Looked for only in a reply that has none of those.
_LOOSE_ARROW = re.compile("(?<= )- >|[=>➡➔➜]")
_STATE = r"\(\s*(s|l|g|aq)\s*\)"
_AFTER_A_TERM = rf" *(?:$|[-+=>→⇌<]|{_STATE})"
_PLUS = re.compile(rf"\+(?=\s*[^\s+])(?!\s*{_STATE})", re.I)  # any other is a charge
_TERM = re.compile(
    rf"(?:(?P<whole>[1-9]\d*) +(?=\d+/))?(?P<amount>[1-9]\d*/[1-9]\d*|\d*\.\d+|[1-9]\d*)?\s*"
    rf"(?P<body>[A-Za-z(\[].*?)(?:(?P<gap>\s*\^|\s+)(?P<size>[1-9]?)(?=[-+]))?(?P<sign>[-+]?)"
    rf"\s*(?i:{_STATE})?"
)
_PIECE = re.compile(r"([A-Z][a-z]?|[)\]])([1-9]\d*)?|([(\[])|·([1-9]\d*)?(?=[A-Z(\[])|.")
_SYMBOL = re.compile(r"[A-Z][a-z]?")
_ELECTRONS_LOST = re.compile(r"\s-\s*(\d*\s*e(?:\^?-)?)\s*$")  # as in 2Cl- - 2e- -> Cl2
_SHOWN = re.compile(r"`([^`\n]+)`|(?<=\*\*)([^*\n]+)(?=\*\*)")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


class ReactionTerm(NamedTuple):
    """A substance, with the number in front of it and its state."""

    formula: str  # with plain digits, such as "Ca(OH)2"
    charge: int = 0
    state: str = ""
    amount: Fraction = Fraction(1)

    @property
    def substance(self) -> tuple[str, int]:
        return self.formula.replace("[", "(").replace("]", ")"), self.charge

    @property
    def make_up(self) -> tuple[frozenset[tuple[str, int]], int]:
        """Its atoms and charge, which isomers share."""
        return frozenset(_atoms(self.formula).items()), self.charge

    @property
    def name(self) -> str:
        """Its formula and charge, with real subscripts and superscripts."""
        text = re.sub(r"(?<![·\d])\d+", lambda n: n[0].translate(_SUBSCRIPTS), self.formula)
        size = str(abs(self.charge)) if abs(self.charge) > 1 else ""
        sign = "+" if self.charge > 0 else "-" if self.charge else ""
        return text + (size + sign).translate(_SUPERSCRIPTS)

    def __str__(self) -> str:
        amount = "" if self.amount == 1 else f"{self.amount}{' ' * (self.amount % 1 > 0)}"
        return f"{amount}{self.name}{self.state and f'({self.state})'}"


Side = tuple[ReactionTerm, ...]


class ChemicalEquation(NamedTuple):
    left: Side
    right: Side
    reversible: bool = False

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.left, self.right

    @property
    def terms(self) -> Side:
        return self.left + self.right

    @property
    def is_simplest(self) -> bool:
        """Whether it has each substance once on a side, and the smallest whole numbers."""
        amounts = [term.amount for term in self.terms]
        once = all(len({term[:3] for term in side}) == len(side) for side in self.sides)
        whole = all(amount.denominator == 1 for amount in amounts)
        return once and whole and math.gcd(*map(int, amounts)) == 1

    @property
    def proportions(self) -> Mapping[object, Fraction]:
        """Each substance's share of all the amounts, which scaling leaves as it is."""
        shares: dict[object, Fraction] = {}
        total = sum(term.amount for term in self.terms)
        for at, side in enumerate(self.sides):
            for term in side:
                shares[at, term.make_up] = shares.get((at, term.make_up), 0) + term.amount / total
        return shares

    def __str__(self) -> str:
        arrow = " ⇌ " if self.reversible else " → "
        return arrow.join(" + ".join(map(str, side)) for side in self.sides)


# Reading


def read_equation(text: str, expected: Sequence[ChemicalEquation] = ()) -> ChemicalEquation:
    """Reads an equation, or raises `NotMarkable`.

    Plain text can't tell O²⁻ from O₂⁻, so where a term has two readings it gets the one that is
    `expected`. That has no say in whether the text can be read.
    """
    if len(text) > MAX_LENGTH:
        raise NotMarkable(Verdict.UNREADABLE, "long-equation")
    text = _plain(text)
    arrows = [*_ARROW.finditer(text)] or [*_LOOSE_ARROW.finditer(text)]
    if len(arrows) != 1:
        raise NotMarkable(Verdict.AMBIGUOUS if arrows else Verdict.NO_ANSWER, "no-equation")
    arrow, left, right = arrows[0][0], text[: arrows[0].start()], text[arrows[0].end() :]
    if not (left.strip() and right.strip()) or right.endswith(" +"):  # it was sent unfinished
        raise NotMarkable(Verdict.NO_ANSWER, "no-equation")
    if lost := _ELECTRONS_LOST.search(left):
        left, right = left[: lost.start()], f"{right} + {lost[1]}"
    elif lost := _ELECTRONS_LOST.search(right):
        left, right = f"{left} + {lost[1]}", right[: lost.start()]
    written = [[term.strip() for term in _split(side)] for side in (left, right)]
    readings = [[_readings(term) for term in side] for side in written]
    if arrow.startswith("--") and not left[-1].isspace():  # "Cl-->" may be Cl⁻ and an arrow
        with suppress(NotMarkable):
            readings[0][-1] += _readings(f"{written[0][-1]}-")
    sides = []
    for at, side in enumerate(readings):
        known = {term.substance for key in expected for term in key.sides[at]}
        sides.append(tuple(next((t for t in ts if t.substance in known), ts[0]) for ts in side))
    return ChemicalEquation(sides[0], sides[1], reversible=arrow[0] in "<⇌⇋⇄↔")


def _plain(text: str) -> str:
    """Rewrites Unicode and LaTeX in ASCII, keeping which digits were raised or lowered."""
    text = re.sub("[₀-₉]+", r"_{\g<0>}", re.sub("[⁰¹²³⁴-⁹⁺⁻]+", r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", re.sub("[¼-¾]", r" \g<0>", text)).translate(_SIGNS)
    text = re.sub(r"\^[({](\d?[-+])[)}]", r"^\1", " ".join(text.split()))
    text = re.sub(r"(?<=[A-Za-z\d)\]])\((\d?[-+])\)", r"^\1", text)  # Ba(2+)
    text = re.sub(rf"(?<=[A-Za-z\d)\]])\^?([-+])([1-9])(?={_AFTER_A_TERM})", r"^\2\1", text)  # Al+3
    text = re.sub(r" ?\(I\)", "(l)", text.replace("\ufe0f", ""))  # the last marks an emoji
    text = re.sub(r"\\(?:to|(?:long)?rightarrow)\b", "→", text).rstrip(".?! ").strip("$` ")
    return re.sub(LEAD_IN.pattern, "", text, flags=re.I)


def _split(side: str) -> Iterator[str]:
    start = 0
    for plus in _PLUS.finditer(side):
        yield side[start : plus.start()]
        start = plus.end()
    yield side[start:]


def _readings(text: str) -> list[ReactionTerm]:
    """Returns what a term could mean, the usual meaning first, or raises `NotMarkable`."""
    try:
        readings = _read_term(text)
    except ValueError:
        try:
            _read_term(text.replace("0", "O"))
        except ValueError:
            note = (
                "only-the-equation"
                if re.search(r"[a-z]{4}|\S [a-z]{2}|[a-z]{2} \S", text)
                else "not-a-formula"
            )
            raise NotMarkable(Verdict.UNREADABLE, note, text or "+") from None
        raise NotMarkable(Verdict.AMBIGUOUS, "zero-for-o", text) from None
    if _has_zero_for_o(text):
        raise NotMarkable(Verdict.AMBIGUOUS, "zero-for-o", text)
    if re.search("CI(?!_?{?4)", text):  # which looks just like Cl
        raise NotMarkable(Verdict.AMBIGUOUS, "capital-i", text)
    if re.search(rf"\d{{{MAX_DIGITS + 2}}}", text):  # one more may be a charge
        raise NotMarkable(Verdict.UNREADABLE, "long-equation")
    return readings


def _read_term(text: str) -> list[ReactionTerm]:
    """Raises `ValueError` if it is not a number, a formula, a charge and a state."""
    if not (text.replace("·", "").isascii() and (found := _TERM.fullmatch(text))):
        raise ValueError(text)
    amount = int(found["whole"] or 0) + Fraction(found["amount"] or 1)
    body, sign = re.sub(" ?[.·] ?", "·", found["body"]), {"+": 1, "-": -1, "": 0}[found["sign"]]
    if not amount:
        raise ValueError(text)
    if body == ELECTRON and sign <= 0 and found["size"] in (None, "", "1"):
        return [ReactionTerm(ELECTRON, -1, "", amount)]
    options = [(body, int(found["size"] or 1))]
    if sign and not found["gap"] and (last := re.fullmatch(r"(.*[^_])([1-9])", body)):
        # The last digit is the charge in Fe3+, SO42- and [CuCl4]2-, but not in NH4+.
        is_charge = last[1] in ELEMENTS or last[1][-1] in "]}0123456789"
        options.insert(0 if is_charge else 1, (last[1], int(last[2])))
        if bracketed := re.fullmatch(r"\(([^()]+)\)", last[1]):  # (SO4)2- is one ion
            options.insert(0, (bracketed[1], int(last[2])))
    state, terms = (found[found.re.groups] or "").lower(), []
    for written, size in options:
        formula = re.sub(r"(?<![\d}])_(?:\{(\d+)\}(?!\d)|(\d+))", r"\1\2", written)
        with suppress(ValueError):
            if _atoms(formula):
                terms.append(ReactionTerm(formula, sign * size, state, amount))
    if not terms:
        raise ValueError(text)
    return terms


@lru_cache(maxsize=1024)
def _atoms(formula: str) -> Counter[str]:
    """Counts a formula's atoms, through brackets and hydrates. Raises `ValueError`."""
    if formula == ELECTRON:
        return Counter()
    groups: list[tuple[str, Counter[str]]] = [("", Counter())]  # each with the bracket it awaits
    times = 1  # the 5 of ·5H2O
    for piece in _PIECE.finditer(formula):
        symbol, count, opener = piece[1], int(piece[2] or 1), piece[3]
        if symbol in ELEMENTS:
            groups[-1][1][symbol] += count * times
        elif opener and len(groups) > MAX_DEPTH:
            raise NotMarkable(Verdict.UNREADABLE, "long-equation")
        elif opener:
            groups.append((")" if opener == "(" else "]", Counter()))
        elif symbol == groups[-1][0] and groups[-1][1]:
            inner = groups.pop()[1]
            groups[-1][1].update({element: n * count for element, n in inner.items()})
        elif piece[0][0] == "·" and len(groups) == 1 and formula[piece.end() :][:1] not in "·0":
            times = int(piece[4] or 1)
        else:
            raise ValueError(formula)
    if len(groups) > 1:
        raise ValueError(formula)
    return groups[0][1]


def _has_zero_for_o(term: str) -> bool:
    """Whether a zero is more likely the letter, as in H20, Fe203 and 20H-, but not C4H10."""
    is_large = re.search(r"C(?:9|\d\d)(?!\d)", term)  # C9H20 and C60 are real
    counts = [n for n in re.findall(r"(?<=[A-Za-z)\]])\d+", term) if "0" in n and n != "10"]
    return any(len(n) > 2 or not is_large for n in counts) or bool(re.match(r"\d+0H\^?-", term))


def _miscased(side: Side, others: Side) -> ReactionTerm | None:
    """Returns a term with Co where the `others` have only C and O, or the other way round."""
    known = {element for term in others for element in _atoms(term.formula)}
    for term in side:
        for symbol in _SYMBOL.findall(term.formula):
            if symbol not in known and symbol[1:] and set(symbol.upper()) <= known:
                return term
        for pair in re.findall(r"(?=([A-Z]{2})(?![a-z]))", term.formula):
            if pair.capitalize() in known and not set(pair) <= known:
                return term
    return None


# Marking


def _matches(given: ChemicalEquation, key: ChemicalEquation) -> bool:
    """Whether they have the same terms on each side. States count only where the key has them."""
    for side, wanted in zip(given.sides, key.sides, strict=True):
        pairs = zip(
            *(sorted(s, key=lambda t: (t.substance, t)) for s in (side, wanted)), strict=False
        )
        if len(side) != len(wanted) or not all(
            (a.substance, a.amount) == (b.substance, b.amount) and b.state in ("", a.state)
            for a, b in pairs
        ):
            return False
    return True


def _imbalance(equation: ChemicalEquation) -> Mark | None:
    """Returns a mark that names the first element not to balance, or else the charge."""
    for element in dict.fromkeys(e for term in equation.terms for e in _atoms(term.formula)):
        left, right = (
            sum(t.amount * _atoms(t.formula)[element] for t in s) for s in equation.sides
        )
        if left != right:
            counts = {"left": str(left), "right": str(right)}
            return Mark(Verdict.INCORRECT, "unbalanced", element, str(equation), facts=counts)
    left, right = (sum(term.amount * term.charge for term in side) for side in equation.sides)
    if left == right:
        return None
    charges = {"left": f"{'+' * (left > 0)}{left}", "right": f"{'+' * (right > 0)}{right}"}
    return Mark(Verdict.INCORRECT, "unbalanced-charge", "charge", str(equation), facts=charges)


def _form_fault(given: ChemicalEquation, key: ChemicalEquation) -> tuple[Verdict, str, str]:
    """Returns what keeps an equation in the key's proportions from being the key."""
    twins = [
        (term, [other for other in wanted if other.make_up == term.make_up])
        for side, wanted in zip(given.sides, key.sides, strict=True)
        for term in side
    ]
    for term, others in twins:
        if term.state and all(other.state not in ("", term.state) for other in others):
            return Verdict.INCORRECT, "wrong-state", term.name
    for term, others in twins:
        if all(other.substance != term.substance for other in others):
            return Verdict.UNFINISHED, "usual-formula", term.name
    if sorted(term.amount for term in given.terms) == sorted(term.amount for term in key.terms):
        return Verdict.UNFINISHED, "missing-states", ""
    return Verdict.UNFINISHED, "smallest-numbers" if key.is_simplest else "other-amounts", ""


def _diagnose(given: ChemicalEquation, rights: Sequence[ChemicalEquation]) -> Mark:
    """Returns the mark for an equation that matches no key, with what a teacher would say first."""
    reading, keys = str(given), [term for key in rights for term in key.terms]
    for key in rights:
        if given.proportions == key.proportions:
            return Mark(*_form_fault(given, key), reading)
    backwards = ChemicalEquation(given.right, given.left).proportions
    if any(backwards == key.proportions for key in rights):
        return Mark(Verdict.INCORRECT, "sides-swapped", found=reading)
    for term in given.terms:
        if all(term.make_up != other.make_up for other in keys):
            alike = any(_atoms(term.formula).keys() == _atoms(k.formula).keys() for k in keys)
            note = "changed-formula" if alike else "other-substance"
            return Mark(Verdict.INCORRECT, note, term.name, reading)
    return _imbalance(given) or Mark(Verdict.INCORRECT, "other-reaction", found=reading)


class PosedChemicalEquation(Posed):
    @cached_property
    def equations(self) -> list[ChemicalEquation]:
        return [_read_key(key, branch, self.values) for branch, key in self.options]

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        keys = zip((branch for branch, _ in self.options), self.equations, strict=True)
        for (one, first), (other, second) in combinations(keys, 2):
            if one is not other and other.kind != "right" and _matches(second, first):
                return one.line, other.line
        return None

    def widget(self, language: Language) -> Widget:
        return Widget("notation")

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        given, rights = read_equation(reply, self.equations), self.equations[: self.rights]
        expected = sum((key.terms for key in rights), ())
        miscased = None if quiz else _miscased(given.terms, expected)
        # An element on one side only is wrong for any key, so even a quiz may ask about it.
        if term := _miscased(given.left, given.right) or _miscased(given.right, given.left):
            if all(not _matches(given, key) for key in self.equations) or quiz:
                raise NotMarkable(Verdict.AMBIGUOUS, "capitals", (miscased or term).name)
        for at, key in enumerate(self.equations):
            if _matches(given, key):
                verdict = Verdict.CORRECT if at < self.rights else Verdict.INCORRECT
                return self.with_branch(Mark(verdict, found=str(given), matched=at))
        if miscased:
            raise NotMarkable(Verdict.AMBIGUOUS, "capitals", miscased.name)
        mark = _diagnose(given, rights)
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


# The lesson's text


def _read_key(key: str, branch: Branch, values: Values) -> ChemicalEquation:
    try:
        equation = read_equation(text := fill(key, values))
    except NotMarkable as refusal:
        reason = NOTES[refusal.mark.note].format(detail=refusal.mark.detail)
        raise Mistake(f"I can't read the equation “{text[:80]}”.", reason) from None
    if branch.kind == "right" and (fault := _imbalance(equation)):
        counts = "{left} on the left, and {right} on the right".format(**fault.facts)
        message = f"The key {equation} doesn't balance: {fault.detail} is {counts}."
        raise Mistake(message, "Correct it. Put ^ before a charge that I misread, like I3^-.")
    return equation


def _is_chemistry(keys: Sequence[str], settings: Mapping[str, str]) -> bool:
    """Says whether a key has an arrow, which no maths has, or is a balanced equation with =."""
    if _ARROW.search(keys[0]):
        return bool(_SYMBOL.search(keys[0]))
    with suppress(NotMarkable):
        if "=" in keys[0] and re.search("[A-Za-z)][2-9]", keys[0]):
            equation = read_equation(keys[0])
            elements = {element for term in equation.terms for element in _atoms(term.formula)}
            return len(elements) > 1 and not _imbalance(equation)
    return False


def _with_subscripts(text: Text) -> Text:
    """Typesets formulas and equations in backticks, and equations in bold."""

    def typeset(found: re.Match[str]) -> str:
        written = found[1] or found[2].replace("\\", "")
        with suppress(NotMarkable):
            if _ARROW.search(written):
                return escape(str(read_equation(written)))
            if found[1] and len(written) <= MAX_LENGTH:
                return escape(str(_readings(_plain(written))[0]))
        return found[0]

    return text._replace(source=_SHOWN.sub(typeset, text.source))


def _typeset(question: Question) -> Question:
    def each(texts: Sequence[Text]) -> tuple[Text, ...]:
        return tuple(map(_with_subscripts, texts))

    return question._replace(
        prompt=_with_subscripts(question.prompt),
        branches=tuple(b._replace(feedback=each(b.feedback)) for b in question.branches),
        hints=each(question.hints),
        otherwise=each(question.otherwise),
        tell=question.tell and _with_subscripts(question.tell),
    )


TYPE = QuestionType(
    posed=PosedChemicalEquation,
    example="Write the equation for burning hydrogen.\n- right `2H2 + O2 -> 2H2O`\n"
    "- wrong `H2 + O -> H2O` (single-atoms): Oxygen gas is `O2`.",
    recognises=_is_chemistry,
    read_key=_read_key,
    finish=_typeset,
    form=EditorForm("writing a chemical equation, which you give like: 2H2 + O2 -> 2H2O"),
    instruction="*Type -> for the arrow, X2 for X₂ and X^2+ for X²⁺.*",
    notes=NOTES | {"quiz-states": "Give me your equation with the state of each substance."},
)
