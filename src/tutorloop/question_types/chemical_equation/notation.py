"""Reads chemical equations as people type them, and writes them with real subscripts."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from tutorloop.marking import Verdict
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
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("•∙⋅*", "·") | {"⁄": "/", "'": "", "’": ""}
)
# A minus sign after ^ is a charge, and no part of the arrow that follows it.
ARROW = re.compile(r"<[-=]{1,2}>|(?<!\^)(?<!\^\d)-+>|=+>|[→⟶⇒⟹⇌⇋⇄↔]")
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
SYMBOL = re.compile(r"[A-Z][a-z]?")
_ELECTRONS_LOST = re.compile(r"\s-\s*(\d*\s*e(?:\^?-)?)\s*$")  # as in 2Cl- - 2e- -> Cl2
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
        return frozenset(count_atoms(self.formula).items()), self.charge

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


def read_equation(text: str, expected: Sequence[ChemicalEquation] = ()) -> ChemicalEquation:
    """Reads an equation, or raises `NotMarkable`.

    Plain text can't tell O²⁻ from O₂⁻, so where a term has two readings it gets the one that is
    `expected`. That has no say in whether the text can be read.
    """
    if len(text) > MAX_LENGTH:
        raise NotMarkable(Verdict.UNREADABLE, "long-equation")
    text = to_ascii(text)
    arrows = [*ARROW.finditer(text)] or [*_LOOSE_ARROW.finditer(text)]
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
    readings = [[term_readings(term) for term in side] for side in written]
    if arrow.startswith("--") and not left[-1].isspace():  # "Cl-->" may be Cl⁻ and an arrow
        with suppress(NotMarkable):
            readings[0][-1] += term_readings(f"{written[0][-1]}-")
    sides = []
    for at, side in enumerate(readings):
        known = {term.substance for key in expected for term in key.sides[at]}
        sides.append(tuple(next((t for t in ts if t.substance in known), ts[0]) for ts in side))
    return ChemicalEquation(sides[0], sides[1], reversible=arrow[0] in "<⇌⇋⇄↔")


def to_ascii(text: str) -> str:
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


def term_readings(text: str) -> list[ReactionTerm]:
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
            if count_atoms(formula):
                terms.append(ReactionTerm(formula, sign * size, state, amount))
    if not terms:
        raise ValueError(text)
    return terms


@lru_cache(maxsize=1024)
def count_atoms(formula: str) -> Counter[str]:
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
