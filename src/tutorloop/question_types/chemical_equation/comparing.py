"""Compares an equation with its keys, and finds what is wrong with it."""

import re
from collections.abc import Sequence

from tutorloop.marking import Mark, Verdict
from tutorloop.question_types.chemical_equation.notation import (
    SYMBOL,
    ChemicalEquation,
    ReactionTerm,
    Side,
    count_atoms,
)


def miscased_term(side: Side, others: Side) -> ReactionTerm | None:
    """Returns a term with Co where the `others` have only C and O, or the other way round."""
    known = {element for term in others for element in count_atoms(term.formula)}
    for term in side:
        for symbol in SYMBOL.findall(term.formula):
            if symbol not in known and symbol[1:] and set(symbol.upper()) <= known:
                return term
        for pair in re.findall(r"(?=([A-Z]{2})(?![a-z]))", term.formula):
            if pair.capitalize() in known and not set(pair) <= known:
                return term
    return None


def matches(given: ChemicalEquation, key: ChemicalEquation) -> bool:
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


def imbalance(equation: ChemicalEquation) -> Mark | None:
    """Returns a mark that names the first element not to balance, or else the charge."""
    for element in dict.fromkeys(e for term in equation.terms for e in count_atoms(term.formula)):
        left, right = (
            sum(t.amount * count_atoms(t.formula)[element] for t in s) for s in equation.sides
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


def diagnose(given: ChemicalEquation, rights: Sequence[ChemicalEquation]) -> Mark:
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
            alike = any(
                count_atoms(term.formula).keys() == count_atoms(k.formula).keys() for k in keys
            )
            note = "changed-formula" if alike else "other-substance"
            return Mark(Verdict.INCORRECT, note, term.name, reading)
    return imbalance(given) or Mark(Verdict.INCORRECT, "other-reaction", found=reading)
