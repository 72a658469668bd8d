"""Marks a student's own words, in a lesson."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from tutorloop.course import Course
from tutorloop.course.model import Branch
from tutorloop.course.posing import Posed
from tutorloop.course.rubrics import rubric_of, vocabulary_of
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.freetext.rubric import SURE, Judgement, Rubric
from tutorloop.marking.text import normalise

if TYPE_CHECKING:
    from tutorloop.marking.freetext.entailment import Entailment
    from tutorloop.marking.freetext.model import QuestionModel

MARKER = "rules/1"  # for whatever is not in a student's own words
_WORDING = "wording/1"  # for own words that no model has read
_NAMED = 0.55  # the chance that a misconception needs, to get its own feedback
_WRONG = 0.04  # with no such likeness, how unlikely a right answer must be


class Judged(NamedTuple):
    judgement: Judgement
    branches: tuple[Branch, ...]  # one for each class but the last
    marker: str  # its name and version, for the log


class Marker(Protocol):
    def judge(self, course: Course, posed: Posed, reply: str) -> Judged | None:
        """Judges a reply in the student's own words. Returns None if it has no view or no time."""


class ExampleMarker:
    """A marker that goes by the author's examples alone."""

    def judge(self, course: Course, posed: Posed, reply: str) -> Judged | None:
        if not posed.question.is_open:
            return None
        # Only here, so that a course of maths never loads NumPy's models or ONNX Runtime.
        from tutorloop.marking.freetext.entailment import untuned
        from tutorloop.marking.freetext.reading import best_embedder

        embedder, slow = best_embedder(), untuned()
        judgement = _first_model(course, rubric_of(posed), embedder, slow).judge(reply)
        return Judged(judgement, posed.question.branches, f"{embedder}/0{'+0' if slow else ''}")


@lru_cache(maxsize=128)
def _first_model(
    course: Course, rubric: Rubric, embedder: str, slow: "Entailment | None"
) -> "QuestionModel":
    from tutorloop.marking.freetext.model import PreparedRubric, QuestionModel, prior

    prepared = PreparedRubric(rubric, vocabulary_of(course), embedder)
    model = QuestionModel.fit(prepared, prior(embedder))
    return replace(model, entailment=slow)


def verdict_of(judgement: Judgement, branches: tuple[Branch, ...]) -> tuple[Verdict, Branch | None]:
    """Turns chances into a verdict. Being unlike the right answers is not enough to be wrong."""
    kinds = [branch.kind == "right" for branch in branches]
    right = judgement.right >= SURE
    ranked = sorted(zip(judgement.chances, kinds, branches, strict=False), key=lambda c: -c[0])
    chance, branch = next(((c, b) for c, kind, b in ranked if kind == right), (0, None))
    if right:
        return Verdict.CORRECT, branch
    if chance >= _NAMED and judgement.right <= 1 - SURE:
        return Verdict.INCORRECT, branch
    return Verdict.INCORRECT if judgement.right <= _WRONG else Verdict.UNSURE, None


def judge(
    marker: Marker,
    course: Course,
    posed: Posed,
    reply: str,
    plain: tuple[Mark, Branch | None],
    *,
    quiz: bool,
    label: Callable[[Posed, str], Judged | None] = lambda posed, reply: None,
) -> tuple[Mark, Branch | None, str]:
    """Returns a reply's mark, its branch and who gave it. `plain` is what the keys made of it."""
    mark, branch = plain
    if not posed.question.in_words or mark.verdict == Verdict.NO_ANSWER:
        return *plain, MARKER
    if mark.matched is None:
        # A quiz asks again by the length of a reply alone, whatever has been said of it.
        asking_again = quiz and mark.verdict == Verdict.AMBIGUOUS
        judged = None if asking_again else marker.judge(course, posed, reply)
    else:  # labels are not told apart by case or punctuation, which exact keys are
        judged = None if "exact" in posed.question.settings else label(posed, reply)
    if judged:
        mark, branch = _mark_from(judged, mark, posed, reply)
    if quiz and branch and branch.kind == "almost":  # only a person gives part of a mark
        mark, branch = Mark(Verdict.UNSURE, found=mark.found), None
    return mark, branch, judged.marker if judged else _WORDING if mark.matched is None else MARKER


def _mark_from(judged: Judged, plain: Mark, posed: Posed, reply: str) -> tuple[Mark, Branch | None]:
    """Turns a judgement into a mark. `plain` is what matching the examples' wording gave."""
    judgement = judged.judgement
    if not posed.question.is_open and max(judgement.chances) < 1:  # a term takes no guesses
        return plain, None
    verdict, branch = verdict_of(judgement, judged.branches)
    if judgement.doubt == "echo":
        return Mark(Verdict.AMBIGUOUS, "echo"), None
    return Mark(verdict, found=plain.found or normalise(reply)), branch
