"""A student's record as a whole: exporting it, merging it with a duplicate, and erasing it."""

from collections.abc import Iterator

import msgspec
from django.db.models import QuerySet

from tutorloop import events
from tutorloop.web import conversations, deadlines, knowledge, labels, projections, sql
from tutorloop.web.lms import passback
from tutorloop.web.models import (
    Classroom,
    Conversation,
    Dates,
    Enrolment,
    Event,
    Forecast,
    Profile,
    Progress,
    Token,
    Trail,
    Turn,
    User,
)
from tutorloop.web.passwords import keyed

_LOG_COLUMNS = (
    "student",
    "conversation",
    "assignment",
    "turn",
    "time",
    "kind",
    "lesson",
    "question",
)


def revoke(work: QuerySet[Progress]) -> None:
    Token.objects.filter(conversation__in=work.values("pk")).delete()


def export_student(user: User, enrolments: QuerySet[Enrolment]) -> bytes:
    """Everything that is held about a student in these classes, as JSON."""
    classes = []
    for student in enrolments.select_related("classroom", "section"):
        classes.append(
            {
                "class": student.classroom.name,
                "simulated": student.classroom.simulated,
                "name": student.name,
                "school_id": student.school_id,
                "section": student.section and student.section.name,
                "extra_time_percent": student.extra_time,
                "removed": not student.active,
                "extensions": list(student.dates_set.values("assignment__title", "opens", "due")),
                "reviews": list(student.reviews.order_by("lesson").values("lesson", "due", "card")),
                "mastery": {
                    s: m.of(s)._asdict() for m in [knowledge.of(student)] for s in sorted(m.skills)
                },
                "exam_forecast": Forecast.objects.filter(student=student)
                .values("predicted", "parts")
                .first(),
                "studies": list(
                    student.participations.values(
                        "study__title", "at", "left", "guardian", "condition__name", "answers"
                    )
                ),
                "changes": list(student.trail_set.values("at", "by__name", "text")),
                "conversations": [
                    _conversation(w)
                    for w in student.work.select_related("assignment").order_by("started")
                ],
            }
        )
    account: dict[str, object] = {
        "username": user.username,
        "name": user.name,
        "last_sign_in": user.last_login,
        "identities": list(user.identities.values("provider", "subject")),
    }
    account["profile"] = (
        Profile.objects.filter(user=user).values("interests", "styles", "strategy").first()
    )
    return msgspec.json.format(msgspec.json.encode({"account": account, "classes": classes}))


def _conversation(work: Progress) -> dict[str, object]:
    turns = Turn.objects.filter(conversation_id=work.pk)
    messages = conversations.messages_in(turns, work.flags.all(), conversations.MAX_TURNS + 1)
    log = Event.objects.filter(conversation_id=work.pk).order_by("id")
    return {
        "title": work.assignment.title if work.assignment else work.title,
        "counts": work.counts,
        "completion": work.completion,
        "score": work.assignment and work.score(work.assignment),
        "to_be_marked": work.waiting,
        "flags": list(work.flags.order_by("at").values("reason", "text", "answer")),
        "transcript": [{"from": m["role"], "kind": m["kind"], "text": m["text"]} for m in messages],
        "events": [msgspec.Raw(data) for data in log.values_list("data", flat=True)],
    }


def pseudonym(key: int | str) -> str:
    return keyed("pseudonym", str(key))[:12]


def in_pseudonym_order(classroom: Classroom) -> list[Progress]:
    """Since the order of enrolment is the order of the roster."""
    work = Progress.objects.filter(student__classroom=classroom)
    work = work.select_related("student", "assignment", "condition", "conversation")
    light = work.defer("conversation__state", "conversation__sheet")
    return sorted(light, key=lambda item: (pseudonym(item.student_id), item.started))


def log_rows(classroom: Classroom, *, identified: bool) -> Iterator[list[object]]:
    """The class's log. Unless `identified`, it has no names, typed words or flags of distress."""
    yield [*_LOG_COLUMNS, "details", "simulated"]
    for item in in_pseudonym_order(classroom):
        who = item.student.name if identified else pseudonym(item.student_id)
        start = [who, pseudonym(item.pk), item.assignment.title if item.assignment else item.title]
        log = Event.objects.filter(conversation_id=item.pk).order_by("id")
        for turn, data in log.values_list("turn", "data"):
            fields = msgspec.json.decode(data)
            if not identified:
                if fields.get("reason") == "distress":
                    continue
                fields = {k: v for k, v in fields.items() if k not in events.FREE_TEXT}
            common = [fields.pop(name, "") for name in _LOG_COLUMNS[4:]]
            yield [*start, turn, *common, msgspec.json.encode(fields).decode(), classroom.simulated]


@sql.writing()
def merge(kept: Enrolment, duplicate: Enrolment) -> None:
    """All of the work moves. Where both did an assignment, the one begun first counts."""
    revoke(duplicate.work.all())
    mine = {w.assignment_id: w for w in kept.work.filter(counts=True, assignment__isnull=False)}
    for theirs in duplicate.work.filter(counts=True, assignment__in=mine):
        pair = (mine[theirs.assignment_id], theirs)
        # One that was only opened is no run at all.
        later = max(pair, key=lambda w: (w.active == w.started, w.started))
        Progress.objects.filter(pk=later.pk).update(counts=False)
        revoke(Progress.objects.filter(pk=later.pk))
    Conversation.objects.filter(progress__student=duplicate).update(user=kept.user_id)
    duplicate.work.update(student=kept)
    duplicate.flags.update(student=kept)  # these keep their ids, which pages and labels hold
    duplicate.answers.update(student=kept)
    duplicate.participations.exclude(study__in=kept.participations.values("study")).update(
        student=kept
    )
    for extension in duplicate.dates_set.all():  # where both have one, the later holds
        own = Dates.objects.filter(student=kept, assignment=extension.assignment_id)
        own.filter(due__lt=extension.due).delete()
        if not own.exists():
            Dates.objects.filter(id=extension.id).update(student=kept)
    Trail.objects.filter(student=duplicate).update(student=kept)
    kept.chosen_for.add(*duplicate.chosen_for.all())
    for field in ("school_id", "login_digest", "section", "extra_time", "approved"):
        setattr(kept, field, getattr(kept, field) or getattr(duplicate, field))
    kept.save()
    _delete(duplicate)
    projections.rebuild([kept.id])
    deadlines.refresh(kept.work.all())
    passback.queue_all(kept.work.all())


@sql.writing()
def hand_over(seats: QuerySet[Enrolment], user: User) -> None:
    """A roster's students become one account's. A teacher's card for them must not open it."""
    for seat in seats.exclude(user=user):
        if kept := user.enrolment_set.filter(classroom=seat.classroom_id).first():
            merge(kept, seat)
            continue
        revoke(seat.work.all())
        Conversation.objects.filter(progress__student=seat).update(user=user)
        Enrolment.objects.filter(id=seat.id).update(user=user)
        if not Profile.objects.filter(user=user).exists():
            Profile.objects.filter(user=seat.user_id, user__enrolment=None).update(user=user)
        User.objects.filter(id=seat.user_id, enrolment=None).delete()


def erase(enrolments: QuerySet[Enrolment]) -> None:
    """The one deletion from the log. An account goes with its last class."""
    with sql.writing():
        for student in enrolments:
            labels.forget(student.answers.all())
            work = student.work.values("pk")
            Conversation.objects.filter(id__in=list(work.values_list("pk", flat=True))).delete()
            _delete(student)
    if not sql.SHARED:  # old copies of the pages are still in the write-ahead log
        sql.one_row("PRAGMA wal_checkpoint(TRUNCATE)")


def _delete(student: Enrolment) -> None:
    student.delete()
    User.objects.filter(id=student.user_id, enrolment=None).delete()
