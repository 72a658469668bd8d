"""Finds, for each skill, when asking teaches more than telling.

There are two questions. Tests with a fixed error rate say whether a rule helps anywhere. Then each
skill's own results say whether it helps there, read in the light of how far the skills agree.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax, stdtr

from tutorloop.files.model_files import Array
from tutorloop.policies.rules import FeatureSplit, Rule, Tactic

ALPHA = 0.05  # the chance of adopting anything, for any skill, when nothing has an effect
MIN_STUDENTS = 20
# A live class is tested only as it passes these sizes, and each look spends a share of this.
_LIVE_ALPHA = 0.04
LOOKS = (24, 36, 54, 80, 120, 180, 270, 400, 600, 900, 1350, 1800)
_STILL_HOLDS = 2.0  # the t that a skill's own rule must keep, as more students arrive

# To borrow a rule, a skill must be this likely to be one of those that it helps.
_LIKELY = 0.8
_REFUTES = 10  # the odds against a rule, from a skill's own results, that no other skills overrule
# What is expected beforehand: a rule helps every skill, or else any share of them alike.
_ALL_AGREE = 0.75
_SHARES = np.linspace(0.01, 0.99, 50)
_EFFECTS = np.geomspace(0.02, 1, 40)  # as a helped skill's t, over the root of its students
# A faint effect in every skill looks just like a clear one in a few. So a helped skill is expected
# to show at least this t, and faint results never pass for agreement.
_VISIBLE = 2.0


@dataclass(frozen=True)
class Steps:
    """Ask-or-tell decisions as columns: each student's in order, and students as they finished."""

    student: Array  # whole numbers from 0
    skill: Array  # likewise
    asked: Array
    propensity: Array  # of the action that was taken
    pretest: Array  # on that skill. NaN, if it is missing
    posttest: Array
    features: Array
    skills: Sequence[str]
    names: Sequence[str]  # of the features

    def rows(self, chosen: Array) -> "Steps":
        columns: dict[str, Any] = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: column[chosen] for name, column in columns.items()})

    def tested(self) -> "Steps":
        return self.rows(~np.isnan(self.pretest + self.posttest))


class _Evidence(NamedTuple):
    gains: Array  # for each student, beyond what the pre-test foretold, in standard deviations
    matches: Array  # for each student and candidate rule, how far chance made the tutor follow it


class _Candidate(NamedTuple):
    column: int  # of the matches
    sign: int  # -1 swaps asking and telling


class _OwnRule(NamedTuple):
    """A rule that one skill has shown with no help from the others."""

    candidate: _Candidate
    thresholds: Array
    students: int
    p: float


def threshold_of(values: Array) -> float:
    """Returns the roundest number that the median could be, and that parts the values."""
    values = np.sort(values[~np.isnan(values)])
    if not len(values):
        return 0.0
    middle, reach = (len(values) - 1) // 2, int(1.5 * len(values) ** 0.5)
    median = values[middle]
    low, high = values[max(middle - reach, 0)], values[min(middle + reach, len(values) - 1)]
    for digits in range(-6, 7):
        if low <= (rounded := round(float(median), digits) + 0.0) <= high and rounded < values[-1]:
            return rounded
    below = values[values < values[-1]]  # as when most of them are the largest
    return float(min(median, below[-1]) if len(below) else median)


def _evidence(steps: Steps, thresholds: Array) -> _Evidence:
    """Sets gains against candidate rules: first always asking, then asking if a feature is high."""
    _, first, who = np.unique(steps.student, return_index=True, return_inverse=True)
    asking = np.where(steps.asked, steps.propensity, 1 - steps.propensity)
    sides = np.column_stack([asking * 0 + 1, np.where(steps.features > thresholds, 1.0, -1.0)])
    sides[:, 1:][np.isnan(steps.features)] = 0
    matches, spread = np.zeros((2, len(first), sides.shape[1]))
    np.add.at(matches, who, sides * (steps.asked - asking)[:, None])
    # Scaled by the spread that chance alone gives, so that long and short logs count alike.
    np.add.at(spread, who, sides**2 * (asking * (1 - asking))[:, None])
    known = np.column_stack([np.ones(len(first)), steps.pretest[first]])
    gains = steps.posttest[first] - known @ np.linalg.lstsq(known, steps.posttest[first])[0]
    standardised = gains / gains.std() if gains.std() > 1e-9 else gains * 0
    return _Evidence(standardised, matches / np.sqrt(spread + 1e-12))


def _t_values(parts: Sequence[_Evidence]) -> tuple[Array, int]:
    """Returns each candidate's t over one skill or several, and the degrees of freedom."""
    gains, matches = map(np.concatenate, zip(*parts, strict=True))
    freedom = len(gains) - 2 * len(parts) - 1
    match = gains @ matches / (np.sqrt((gains @ gains) * (matches**2).sum(0)) + 1e-12)
    return match * np.sqrt(freedom / np.maximum(1 - match**2, 1e-9)), freedom


def _significant(parts: Sequence[_Evidence], alpha: float) -> dict[_Candidate, float]:
    """Returns the candidates that pass, strongest first, with Bonferroni-corrected p-values."""
    values, freedom = _t_values(parts)
    p = 2 * stdtr(freedom, -np.abs(values)) * np.count_nonzero(values)
    return {
        _Candidate(int(at), int(np.sign(values[at]))): float(p[at])
        for at in np.argsort(-np.abs(values), kind="stable")
        if values[at] and p[at] < alpha
    }


def _t_of(candidate: _Candidate, *parts: _Evidence) -> float:
    return float(_t_values(parts)[0][candidate.column] * candidate.sign)


def _helped(t: Array, students: Array) -> Array:
    """Says whether each skill supports a rule, given every skill's t for it.

    The skills are two groups: those that the rule helps, and those where t is only noise. Neither
    the share that is helped nor the effect is known, so it averages over both, by their fit.
    """
    expected = np.maximum(np.outer(_EFFECTS, np.sqrt(students)), _VISIBLE)
    ratios = expected * t - expected**2 / 2  # the log likelihood of helped, over that of not
    helped = np.log(_SHARES)[:, None, None] + ratios  # by share, effect and skill
    either = np.logaddexp(helped, np.log1p(-_SHARES)[:, None, None])
    some = either.sum(2) + np.log((1 - _ALL_AGREE) / len(_SHARES))
    every = ratios.sum(1) + np.log(_ALL_AGREE)
    weights = softmax(np.vstack([some, every]))
    chances = np.tensordot(weights[:-1], np.exp(helped - either)) + weights[-1].sum()
    # However well the rest agree, a skill's own results must point the same way, and must not fall
    # far short of what the rule does elsewhere.
    refuted = weights.sum(0) @ ratios < -np.log(_REFUTES)
    return np.asarray((chances >= _LIKELY) & (t > 0) & ~refuted)


def _supporters(candidate: _Candidate, parts: dict[str, _Evidence]) -> set[str]:
    """Returns the skills that a rule probably helps."""
    # A skill in which the rule was never put to the test speaks neither for it nor against it.
    tried = {name: t for name, part in parts.items() if (t := _t_of(candidate, part))}
    students = [np.count_nonzero(parts[name].matches[:, candidate.column]) for name in tried]
    helped = _helped(np.array([*tried.values()]), np.array(students))
    return set(compress(tried, helped))


def _rules(steps: Steps, thresholds: Array, candidate: _Candidate) -> list[Rule]:
    high, low = ("ask", "tell") if candidate.sign > 0 else ("tell", "ask")
    if not candidate.column:
        return [Rule([], high)]
    name, threshold = steps.names[candidate.column - 1], float(thresholds[candidate.column - 1])
    over, under = FeatureSplit(name, True, threshold), FeatureSplit(name, False, threshold)
    return [Rule([over], high), Rule([under], low)]


def _thresholds(steps: Steps) -> Array:
    return np.array([threshold_of(column) for column in steps.features.T])


class _SkillEvidence:
    """A log by skill, with the evidence of those that have enough students."""

    def __init__(self, steps: Steps) -> None:
        every = {name: steps.rows(steps.skill == at) for at, name in enumerate(steps.skills)}
        self.sizes = {name: len(np.unique(own.student)) for name, own in every.items()}
        self.usable = {name: own for name, own in every.items() if self.sizes[name] >= MIN_STUDENTS}
        # Skills can be compared only on the same rule, so these split each feature in one place.
        self.thresholds = _thresholds(steps)
        self.parts = {name: _evidence(own, self.thresholds) for name, own in self.usable.items()}


def _test(skills: _SkillEvidence, alpha: float) -> tuple[dict[str, _OwnRule], list[_Candidate]]:
    """Tests for rules that each skill shows alone, and that help anywhere. This spends alpha."""
    findings: dict[str, _OwnRule] = {}
    proven: list[_Candidate] = []
    if len(skills.usable) > 1:
        alpha /= 2
        proven += _significant([*skills.parts.values()], alpha)
    for name, own in skills.usable.items():
        thresholds = _thresholds(own)
        if passed := _significant([_evidence(own, thresholds)], alpha / len(skills.usable)):
            best = next(iter(passed))
            findings[name] = _OwnRule(best, thresholds, skills.sizes[name], passed[best])
            proven.append(best)
    return findings, proven


def _decide(
    skills: _SkillEvidence, findings: dict[str, _OwnRule], proven: Iterable[_Candidate]
) -> dict[str, Tactic]:
    """Gives each skill its own rule, or else the strongest proven rule that it supports."""
    # Features overlap, and all the skills together tell them apart better than one does.
    ranked = sorted(set(proven), key=lambda c: (-_t_of(c, *skills.parts.values()), c))
    support = {c: _supporters(c, skills.parts) for c in ranked}
    shared = {c: names for c, names in support.items() if len(names) > 1}
    found = {}
    for name, size in skills.sizes.items():
        offer = next((c for c, names in shared.items() if name in names), None)
        if name not in skills.usable:
            words = f"It needs both tests from {MIN_STUDENTS} students."
            found[name] = Tactic(False, [], size, words)
        elif own := findings.get(name):
            rules = _rules(skills.usable[name], own.thresholds, own.candidate)
            words = f"Students who happened to be taught this way gained more (p = {own.p:.1g})."
            found[name] = Tactic(True, rules, own.students, words)
        elif offer:
            rules = _rules(skills.usable[name], skills.thresholds, offer)
            words = (
                "This rule is borrowed from other skills. This skill's results point the same way,"
                " but are not enough on their own."
                f" Of the {len(skills.usable)} skills tested, {len(shared[offer])} support it."
            )
            found[name] = Tactic(True, rules, size, words, borrowed=True)
        elif findings or shared:
            words = "Some other skills have a rule, but none clearly helps in this one yet."
            found[name] = Tactic(False, [], size, words)
        else:
            found[name] = Tactic(False, [], size, "No rule is clearly better than chance yet.")
    return found


def induce(steps: Steps, alpha: float = ALPHA) -> dict[str, Tactic]:
    """Finds rules in one analysis. A skill has its own, or borrows one that it supports."""
    skills = _SkillEvidence(steps.tested())
    return _decide(skills, *_test(skills, alpha))


def induce_live(steps: Steps) -> dict[str, Tactic]:
    """Finds rules in a growing class, with one error rate over all of the times it is run."""
    steps = steps.tested()
    students = np.unique(steps.student)
    earlier: list[tuple[str, _OwnRule]] = []
    proven: list[_Candidate] = []
    for look in (size for size in LOOKS if size <= len(students)):
        then = _SkillEvidence(steps.rows(steps.student <= students[look - 1]))
        findings, candidates = _test(then, _LIVE_ALPHA / len(LOOKS))
        earlier += findings.items()
        proven += candidates
    # A look proves only that a rule helps somewhere. Where is judged afresh, on every student so
    # far. That spends no error rate, since without a proven rule nothing can be adopted.
    now = _SkillEvidence(steps)
    standing = {
        name: own
        for name, own in earlier
        if _t_of(own.candidate, _evidence(now.usable[name], own.thresholds)) > _STILL_HOLDS
    }
    return _decide(now, standing, proven)
