"""Labelling students' own words. A label regrades them, and is what the marker learns from."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext

from tutorloop import events
from tutorloop.course import Course
from tutorloop.course.blocks import slug
from tutorloop.course.model import Branch
from tutorloop.course.posing import Posed
from tutorloop.course.rubrics import OTHER, class_names
from tutorloop.course.template import fill
from tutorloop.display.render import render
from tutorloop.errors import InputError
from tutorloop.web import jobs, markers, projections, sql
from tutorloop.web.access import Desk
from tutorloop.web.event_log import Entry
from tutorloop.web.models import Answer, Classroom, Fitted, Label

MAX_CLASSES = 20  # of one question
SHARE_AFTER = 600  # seconds from a label until the shared model is refitted


class Option(NamedTuple):
    """A class of answer, as a teacher chooses it."""

    name: str
    kind: str  # right, almost or wrong
    example: str = ""
    feedback: str = ""

    @property
    def right(self) -> bool:
        return self.kind == "right"


class _Given(NamedTuple):
    """An answer that is being labelled."""

    id: int
    conversation: str
    next_turn: int
    turn: int
    text: str
    wording: str
    verdict: str  # the tutor's own
    tag: str


def _given(answers: QuerySet[Answer]) -> list[_Given]:
    columns = ("id", "work", "work__conversation__turn", *_Given._fields[3:])
    return [_Given(*row) for row in answers.order_by("id").values_list(*columns)]


def options(classroom: Classroom, posed: Posed) -> list[Option]:
    added = markers.added_branches(classroom.id, posed.section.address)
    branches = (*posed.question.branches, *added)
    return [
        Option(
            name,
            branch.kind,
            fill(branch.keys[0], posed.values) if branch.keys else "",
            render(fill(branch.feedback[0].source, posed.values)).text if branch.feedback else "",
        )
        for name, branch in zip(class_names(branches), (*branches, Branch("wrong", 0)), strict=True)
    ]


def add_class(classroom: Classroom, posed: Posed, name: str, kind: str, feedback: str) -> Option:
    taken, name = [option.name for option in options(classroom, posed)], slug(name)[:60]
    if not name or name in taken:
        raise InputError(gettext("Give the new class a name that this question doesn't have yet."))
    if len(taken) >= MAX_CLASSES:
        raise InputError(
            gettext("A question can have {max_classes} classes. Use one of those.").format(
                max_classes=MAX_CLASSES
            )
        )
    address = posed.section.address
    classroom.added_classes.create(question=address, name=name, kind=kind, feedback=feedback)
    return Option(name, kind, "", feedback)


def next_batch(classroom: Classroom) -> int:
    # Answers keep a batch's number even if its label has been erased with the student who wrote it.
    used = (
        rows.aggregate(last=Max("batch"))["last"] for rows in (classroom.labels, classroom.answers)
    )
    return max(int(last or 0) for last in used) + 1


def give(desk: Desk, posed: Posed, answers: QuerySet[Answer], option: Option, credit: float) -> int:
    """`credit` is what an answer that is not right still earns. Gives how many were labelled."""
    address, credit = posed.section.address, 1.0 if option.right else credit
    with sql.writing():
        if not (chosen := _given(answers.filter(Answer.UNLABELLED))):
            raise InputError(gettext("Someone has already labelled those."))
        batch = next_batch(desk.classroom)
        fields = {"question": address, "name": option.name, "right": option.right, "credit": credit}
        Label.objects.bulk_create(
            Label(
                classroom=desk.classroom,
                source_id=a.id,
                text=a.text,
                batch=batch,
                by=desk.post.user_id,
                **fields,
            )
            for a in {answer.wording: answer for answer in chosen}.values()
        )
        about = (desk.course, desk.post.user_id, posed)
        _regrade(chosen, partial(_labelled, *about, option, credit, batch))
        desk.note(f"Labelled {len(chosen):,} answers to {address} as “{option.name}”.")
        refit(desk.classroom.id, [address])
    return len(chosen)


def undo(desk: Desk, address: str, batch: int) -> None:
    """The answers go back to the tutor's own verdict."""
    with sql.writing():
        given = desk.classroom.labels.filter(question=address, batch=batch)
        if not (desk.post.teaches or given.filter(by=desk.post.user_id).exists()):
            raise InputError(gettext("Only a teacher can undo someone else's label."))
        if not given.delete()[0]:
            raise InputError(gettext("That label has already been undone."))
        stamp = (time.time(), desk.course.version, address.partition("#")[0])
        _regrade(
            _given(desk.classroom.answers.filter(question=address, batch=batch)),
            lambda a: events.Regraded(*stamp, address, a.turn, a.verdict, a.tag, desk.post.user_id),
        )
        desk.note(f"Undid a label on {address}.")
        refit(desk.classroom.id, [address])


def _regrade(answers: Iterable[_Given], regraded: Callable[[_Given], events.Regraded]) -> None:
    new = defaultdict(list)
    for answer in answers:
        new[answer.conversation].append(Entry(answer.next_turn, regraded(answer)))
    with sql.writing() as cursor:
        projections.record(cursor, new)


def _labelled(
    course: Course, by: int, posed: Posed, option: Option, credit: float, batch: int, answer: _Given
) -> events.Regraded:
    lesson, told = posed.section.lesson, ""
    # A reply that ended its question was an attempt, even if it was nearly right.
    nearly = option.kind == "almost" and answer.verdict == "unfinished"
    is_news = answer.verdict == "unsure" or (answer.verdict == "correct") != option.right
    if is_news and not course.lessons[lesson].quiz:
        verdict = course.language.say(f"marked.{option.kind}", reply=answer.text)
        told = f"{verdict} {option.feedback}".strip()
    return events.Regraded(
        time=time.time(),
        course=course.version,
        lesson=lesson,
        question=posed.section.address,
        turn=answer.turn,
        verdict="correct" if option.right else "unfinished" if nearly else "incorrect",
        tag="" if option.name in (option.kind, OTHER) else option.name,
        by=by,
        credit=0 if option.right else credit,
        label=batch,
        told=told,
    )


def refit(classroom: int, addresses: Iterable[str]) -> None:
    for address in addresses:
        jobs.soon("text.question", classroom, address)
    jobs.soon("text.shared", classroom, queue=jobs.SLOW, after=SHARE_AFTER)


def refit_classes(classrooms: QuerySet[Classroom]) -> None:
    for classroom in classrooms.filter(archived=False, labels__isnull=False).distinct():
        refit(classroom.id, classroom.labels.values_list("question", flat=True).distinct())


def state_of(classroom: int, address: str = "") -> list[int]:
    """The latest label and how many there are, which between them show any change."""
    given = Label.objects.filter(classroom_id=classroom, **{"question": address} if address else {})
    found = given.aggregate(last=Max("id"), count=Count("id"))
    return [found["last"] or 0, found["count"]]


def forget(answers: QuerySet[Answer]) -> None:
    """Before these are erased: drop every model that learned from them, and fit new ones."""
    taught = Classroom.objects.filter(labels__source__in=answers)
    Fitted.objects.filter(classroom__in=taught, name__regex=r"^(study \d+ )?text").delete()
    refit_classes(taught)
    jobs.soon("text.sweep", queue=jobs.SLOW)
