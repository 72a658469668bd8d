"""Labelling students' own words. A label regrades them, and is what the marker learns from."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext

from tutorloop import events
from tutorloop.course.blocks import slug
from tutorloop.course.model import Branch
from tutorloop.course.posing import Posed
from tutorloop.course.rubrics import class_names
from tutorloop.course.template import fill
from tutorloop.errors import InputError
from tutorloop.render import render
from tutorloop.web import jobs, markers, marks, sql
from tutorloop.web.access import Desk
from tutorloop.web.models import Answer, Classroom, Fitted, Flag, Label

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
    return int(classroom.labels.aggregate(last=Max("batch"))["last"] or 0) + 1


def give(desk: Desk, posed: Posed, answers: QuerySet[Answer], option: Option, credit: float) -> int:
    """`credit` is what an answer that is not right still earns. Gives how many were labelled."""
    address, credit = posed.section.address, 1.0 if option.right else credit
    with sql.writing():
        if not (chosen := list(answers.filter(batch=None).select_related("work__conversation"))):
            raise InputError(gettext("Someone has already labelled those."))
        batch = next_batch(desk.classroom)
        fields = {"question": address, "name": option.name, "right": option.right, "credit": credit}
        Label.objects.bulk_create(
            Label(
                classroom=desk.classroom,
                source=a,
                text=a.text,
                batch=batch,
                by=desk.post.user_id,
                **fields,
            )
            for a in {answer.wording: answer for answer in chosen}.values()
        )
        answers.filter(batch=None).update(batch=batch)
        verdict = {"right": "correct", "almost": "unfinished"}.get(option.kind, "incorrect")
        _regrade(desk, chosen, verdict, "" if option.name == option.kind else option.name, credit)
        if not desk.course.lessons[posed.section.lesson].quiz:
            _tell_students(chosen, option)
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
        answers = desk.classroom.answers.filter(batch=batch)
        _regrade(desk, list(answers.select_related("work__conversation")), "", "", 0)
        for work, turn in answers.values_list("work", "turn"):
            Flag.objects.filter(work=work, turn=turn, reason=Flag.Reason.MARKED).delete()
        answers.update(batch=None)
        desk.note(f"Undid a label on {address}.")
        refit(desk.classroom.id, [address])


def _regrade(desk: Desk, answers: Sequence[Answer], verdict: str, tag: str, credit: float) -> None:
    """With no verdict, each answer gets the tutor's own again."""
    regrades = []
    for answer in answers:
        # A reply that ended its question was an attempt, even if it was nearly right.
        given = "incorrect" if verdict == "unfinished" and answer.verdict != verdict else verdict
        stamp = (time.time(), desk.course.version, answer.question.partition("#")[0])
        said = (given, "" if tag == "other" else tag) if verdict else (answer.verdict, answer.tag)
        partial = credit if given != "correct" else 0
        event = events.Regraded(
            *stamp, answer.question, answer.turn, *said, desk.post.user_id, partial
        )
        regrades.append((answer.work, event))
    marks.apply(regrades)


def _tell_students(answers: Sequence[Answer], option: Option) -> None:
    """Those who were left unsure and were not right, and those whose mark has changed."""
    verdict = {"right": "is right", "almost": "is nearly there"}.get(option.kind, "isn't right")
    Flag.objects.bulk_create(
        Flag(
            work=answer.work,
            student_id=answer.student_id,
            reason=Flag.Reason.MARKED,
            turn=answer.turn,
            question=answer.question,
            at=time.time(),
            open=False,
            markable=False,
            unread=True,
            answer=f"Your answer “{answer.text}” {verdict}. {option.feedback}".strip(),
            answered_before=answer.work.conversation.turn,
        )
        for answer in answers
        if (answer.verdict in ("correct", "unsure")) != option.right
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
