"""Joins the log's decisions to what came of them."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from tutorloop import events, grading
from tutorloop.course import Course
from tutorloop.policies import PACING, pacing
from tutorloop.policies.offpolicy import Decisions
from tutorloop.policies.rules import FEATURES
from tutorloop.policies.tactics import Steps
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.mastery import skill_scores
from tutorloop.web.models import Classroom, Conversation, Event, Progress

DROP_OUT_AFTER = 86400  # seconds without a reply, after which an unfinished lesson is a drop-out
CONTEXT = ("level", "pretest", "right", "asked")
FEATURE_NAMES = [name for group in FEATURES.values() for name in group]


class TakenLesson(NamedTuple):
    student: int
    decision: events.Decided
    correct: bool
    seconds: float

    def reward(self, worth: float) -> float:
        return worth * self.correct - self.seconds


def class_work(classroom: Classroom) -> QuerySet[Progress]:
    """Returns a class's work outside studies, with that of the terms that it was copied from."""
    terms, term = [classroom.id], classroom
    while term.previous:
        terms.append((term := term.previous).id)
    return Progress.objects.filter(student__classroom__in=terms, condition=None)


def _log(work: QuerySet[Progress], kinds: Sequence[str]) -> Iterator[tuple[str, events.Event]]:
    rows = Event.objects.filter(conversation__in=work.values("pk"), kind__in=kinds).order_by("id")
    for name, data in rows.values_list("conversation", "data").iterator():
        yield name, events.decode(data)


def _corrected_checks(
    corrected: Mapping[tuple[str, str], set[str]],
) -> dict[tuple[str, str], bool | None]:
    """Finds whether each first check that a teacher has re-marked now counts as right at once."""
    lessons, rights = defaultdict(list), {}
    for name, lesson in corrected:
        lessons[name].append(lesson)
    for some in sql.chunks(list(lessons)):
        rows = Conversation.objects.filter(id__in=some).values_list("id", "version", "sheet")
        for name, version, text in rows:
            lines, course = grading.Sheet.loads(text).lines, catalogue.load(version)
            for lesson in lessons[name]:
                checks = (s.address for s in course.lessons[lesson].path if s.kind == "check")
                if (check := next(filter(lines.get, checks), "")) in corrected[name, lesson]:
                    rights[name, lesson] = lines[check].right_at_once
    return rights


def lessons_taken(work: QuerySet[Progress], course: Course) -> list[TakenLesson]:
    """Lists first runs whose reward is known, in the order of their decisions.

    Skipping the check or dropping out counts as wrong and slow, or it would look like saving time.
    """
    rows = work.values_list("pk", "student", "active")
    about = {name: (who, active) for name, who, active in rows}
    decided: dict[tuple[str, str], events.Decided] = {}
    results: dict[tuple[str, str], events.Paced] = {}
    corrected: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name, event in _log(work, ("decided", "paced", "regraded", "overridden")):
        if isinstance(event, events.Decided):
            if event.point == "pacing" and event.context["run"] == 1 and name in about:
                decided[name, event.lesson] = event
        elif isinstance(event, events.Paced):
            results.setdefault((name, event.lesson), event)
        elif isinstance(event, events.Correction):
            corrected[name, event.lesson].add(event.question)
    rights = _corrected_checks(corrected)
    times: dict[str, list[float]] = defaultdict(list)
    for result in results.values():
        times[result.lesson] += [] if result.skipped else [result.seconds]
    slow = {lesson: float(np.quantile(found, 0.9)) for lesson, found in times.items() if found}
    taken, checked = [], {name for name, one in course.lessons.items() if one.has_check}
    for (name, lesson), decision in decided.items():
        (student, active), worst = about[name], slow.get(lesson, pacing.WORTH)
        if (name, lesson) in results:
            result = results[name, lesson]
            if (right := rights.get((name, lesson), result.correct)) is not None:
                seconds = max(result.seconds, worst * result.skipped)
                taken.append(TakenLesson(student, decision, right, seconds))
        elif active < time.time() - DROP_OUT_AFTER and lesson in checked:
            taken.append(TakenLesson(student, decision, False, worst))
    return taken


def _level(decision: events.Decided) -> int:
    known = decision.context
    if "level" in known:
        return int(known["level"])
    return pacing.level_of(known.get("pretest"), known["right"], known["asked"])


def numbered(names: Sequence[object]) -> list[int]:
    numbers: dict[object, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in names]


def outcomes(taken: Sequence[TakenLesson], lessons: Sequence[str]) -> pacing.Outcomes:
    place = {name: at for at, name in enumerate(lessons)}
    taken = [row for row in taken if row.decision.lesson in place]
    students, rows = numbered([row.student for row in taken]), []
    for who, (_, made, right, seconds) in zip(students, taken, strict=True):
        action = PACING.index(made.action)
        rows.append((who, place[made.lesson], _level(made), action, right, seconds))
    return pacing.Outcomes.of(rows)


def as_log(taken: Sequence[TakenLesson], worth: float) -> Decisions | None:
    """Collects the decisions left to chance, which alone can be used to evaluate other policies."""
    if not (taken := [row for row in taken if row.decision.propensity < 1]):
        return None
    made = [row.decision for row in taken]
    odds = (dict(zip(d.allowed, d.chances, strict=True)) for d in made)
    return Decisions(
        np.array(numbered([row.student for row in taken])),
        np.array(numbered([d.lesson for d in made])),
        np.array([PACING.index(d.action) for d in made]),
        np.array([row.reward(worth) for row in taken]),
        np.array([d.propensity for d in made]),
        np.array([[d.context.get(name, np.nan) for name in CONTEXT] for d in made]),
        PACING,
        np.array([[own.get(action, 0) for action in PACING] for own in odds]),
    )


def tactics_in(work: QuerySet[Progress]) -> Iterator[tuple[int, events.Decided]]:
    students = dict(work.values_list("pk", "student"))
    for name, event in _log(work, ("decided",)):
        if isinstance(event, events.Decided) and event.point == "tactic" and name in students:
            yield students[name], event


def steps_taken(
    work: QuerySet[Progress], course: Course, before: QuerySet[Progress], after: QuerySet[Progress]
) -> Steps:
    """Collects the steps of students who have finished a post-test, up to when they began it."""
    finished = after.exclude(finished=None).order_by("finished").values_list("student", "started")
    began = dict(reversed(list(finished)))
    order = {who: at for at, who in enumerate(dict.fromkeys(who for who, _ in finished))}
    pre, post = skill_scores.from_tests(before), skill_scores.from_tests(after)
    skills: dict[str, int] = {}
    rows = []
    for who, made in tactics_in(work):
        if made.time < began.get(who, 0) and (step := course.sections.get(made.subject)):
            skill = step.topics[0]
            scores = (tests.get(who, {}).get(skill, np.nan) for tests in (pre, post))
            known = (made.context.get(name, np.nan) for name in FEATURE_NAMES)
            number = skills.setdefault(skill, len(skills))
            rows.append(
                (order[who], number, made.action == "ask", made.propensity, *scores, *known)
            )
    table = np.array(rows, float).reshape(-1, 6 + len(FEATURE_NAMES)).T
    student, place = table[:2].astype(int)
    asked, propensity, pretest, posttest = table[2] == 1, *table[3:6]
    return Steps(
        student, place, asked, propensity, pretest, posttest, table[6:].T, [*skills], FEATURE_NAMES
    )


def class_steps(classroom: Classroom, course: Course) -> Steps:
    work = class_work(classroom)
    before, after = (work.filter(assignment__kind=kind) for kind in ("pretest", "posttest"))
    return steps_taken(work, course, before, after)
