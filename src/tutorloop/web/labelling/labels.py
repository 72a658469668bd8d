"""Labelling students' own words. A label regrades them, and is what the marker learns from."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from django.db.models import Max, QuerySet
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
from tutorloop.web import projections
from tutorloop.web.access import StaffAccess
from tutorloop.web.core import sql
from tutorloop.web.labelling import markers
from tutorloop.web.labelling.training import queue_refits
from tutorloop.web.models import Answer, Classroom, Label
from tutorloop.web.projections.event_log import Entry

MAX_CLASSES = 20  # of one question


class LabelOption(NamedTuple):
    """A class of answer, as a teacher chooses it."""

    name: str
    kind: str  # right, almost or wrong
    example: str = ""
    feedback: str = ""

    @property
    def right(self) -> bool:
        return self.kind == "right"


class _ChosenAnswer(NamedTuple):
    """An answer that is being labelled."""

    id: int
    conversation: str
    next_turn: int
    turn: int
    text: str
    wording: str
    verdict: str  # the tutor's own
    tag: str


def _chosen(answers: QuerySet[Answer]) -> list[_ChosenAnswer]:
    columns = ("id", "work", "work__conversation__turn", *_ChosenAnswer._fields[3:])
    return [_ChosenAnswer(*row) for row in answers.order_by("id").values_list(*columns)]


def label_options(classroom: Classroom, posed: Posed) -> list[LabelOption]:
    added = markers.added_branches(classroom.id, posed.section.address)
    branches = (*posed.question.branches, *added)
    return [
        LabelOption(
            name,
            branch.kind,
            fill(branch.keys[0], posed.values) if branch.keys else "",
            render(fill(branch.feedback[0].source, posed.values)).text if branch.feedback else "",
        )
        for name, branch in zip(class_names(branches), (*branches, Branch("wrong", 0)), strict=True)
    ]


def add_class(
    classroom: Classroom, posed: Posed, name: str, kind: str, feedback: str
) -> LabelOption:
    taken, name = [option.name for option in label_options(classroom, posed)], slug(name)[:60]
    if not name or name in taken:
        raise InputError(gettext("Give the new class a name that this question doesn't have yet."))
    if len(taken) >= MAX_CLASSES:
        fault = gettext("A question can have {max_classes} classes. Use one of those.")
        raise InputError(fault.format(max_classes=MAX_CLASSES))
    address = posed.section.address
    classroom.added_classes.create(question=address, name=name, kind=kind, feedback=feedback)
    return LabelOption(name, kind, "", feedback)


def next_batch(classroom: Classroom) -> int:
    # Answers keep a batch's number even if its label has been erased with the student who wrote it.
    tables = (classroom.labels, classroom.answers)
    used = (rows.aggregate(last=Max("batch"))["last"] for rows in tables)
    return max(int(last or 0) for last in used) + 1


def give(
    access: StaffAccess, posed: Posed, answers: QuerySet[Answer], option: LabelOption, credit: float
) -> int:
    """Labels answers, and returns how many. One that is not right still earns `credit`."""
    address, credit = posed.section.address, 1.0 if option.right else credit
    with sql.writing():
        if not (chosen := _chosen(answers.filter(Answer.UNLABELLED))):
            raise InputError(gettext("Someone has already labelled those."))
        batch = next_batch(access.classroom)
        fields = {"question": address, "name": option.name, "right": option.right, "credit": credit}
        fields |= {"classroom": access.classroom, "batch": batch, "by": access.staff.user_id}
        wordings = {answer.wording: answer for answer in chosen}.values()
        Label.objects.bulk_create(Label(source_id=a.id, text=a.text, **fields) for a in wordings)
        about = (access.course, access.staff.user_id, posed)
        _regrade(chosen, partial(_labelled, *about, option, credit, batch))
        access.audit(f"Labelled {len(chosen):,} answers to {address} as “{option.name}”.")
        queue_refits(access.classroom.id, [address])
    return len(chosen)


def undo(access: StaffAccess, address: str, batch: int) -> None:
    """Takes a label back, so that its answers have the tutor's own verdict again."""
    with sql.writing():
        given = access.classroom.labels.filter(question=address, batch=batch)
        if not (access.staff.teaches or given.filter(by=access.staff.user_id).exists()):
            raise InputError(gettext("Only a teacher can undo someone else's label."))
        if not given.delete()[0]:
            raise InputError(gettext("That label has already been undone."))
        undone = partial(
            events.Regraded,
            time=time.time(),
            course=access.course.version,
            lesson=address.partition("#")[0],
            question=address,
            by=access.staff.user_id,
        )
        answers = _chosen(access.classroom.answers.filter(question=address, batch=batch))
        _regrade(answers, lambda a: undone(turn=a.turn, verdict=a.verdict, tag=a.tag))
        access.audit(f"Undid a label on {address}.")
        queue_refits(access.classroom.id, [address])


def _regrade(
    answers: Iterable[_ChosenAnswer], regraded: Callable[[_ChosenAnswer], events.Regraded]
) -> None:
    new = defaultdict(list)
    for answer in answers:
        new[answer.conversation].append(Entry(answer.next_turn, regraded(answer)))
    with sql.writing() as cursor:
        projections.record(cursor, new)


def _labelled(
    course: Course,
    by: int,
    posed: Posed,
    option: LabelOption,
    credit: float,
    batch: int,
    answer: _ChosenAnswer,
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
