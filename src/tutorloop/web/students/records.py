"""A student's record as a whole: exporting it, merging it with a duplicate, and erasing it."""

import msgspec
from django.db.models import QuerySet

from tutorloop.web import projections
from tutorloop.web.assignments import deadlines
from tutorloop.web.chat import conversations
from tutorloop.web.chat.conversations import revoke_tokens
from tutorloop.web.core import sql
from tutorloop.web.labelling import training
from tutorloop.web.mastery import knowledge
from tutorloop.web.models import (
    AuditEntry,
    Conversation,
    Dates,
    Enrolment,
    Event,
    Forecast,
    Progress,
    StoredProfile,
    StoredTurn,
    User,
)
from tutorloop.web.projections import marks


def export_student(user: User, enrolments: QuerySet[Enrolment]) -> bytes:
    """Returns everything that is held about a student in these classes, as JSON."""
    classes = [_enrolment(student) for student in enrolments.select_related("classroom", "section")]
    account: dict[str, object] = {
        "username": user.username,
        "name": user.name,
        "last_sign_in": user.last_login,
        "identities": list(user.identities.values("provider", "subject")),
    }
    account["profile"] = (
        StoredProfile.objects.filter(user=user).values("interests", "styles", "strategy").first()
    )
    return msgspec.json.format(msgspec.json.encode({"account": account, "classes": classes}))


def _enrolment(student: Enrolment) -> dict[str, object]:
    mastery, forecasts = knowledge.mastery_of(student), Forecast.objects.filter(student=student)
    in_study = ("study__title", "at", "left", "guardian", "condition__name", "answers")
    work = student.work.select_related("assignment").order_by("started")
    return {
        "class": student.classroom.name,
        "simulated": student.classroom.simulated,
        "name": student.name,
        "school_id": student.school_id,
        "section": student.section and student.section.name,
        "extra_time_percent": student.extra_time,
        "removed": not student.active,
        "extensions": list(student.dates_set.values("assignment__title", "opens", "due")),
        "reviews": list(student.reviews.order_by("lesson").values("lesson", "due", "card")),
        "mastery": {skill: mastery.of(skill)._asdict() for skill in sorted(mastery.skills)},
        "exam_forecast": forecasts.values("predicted", "parts").first(),
        "studies": list(student.participations.values(*in_study)),
        "changes": list(student.auditentry_set.values("at", "by__name", "text")),
        "conversations": [_conversation(item) for item in work],
    }


def _conversation(work: Progress) -> dict[str, object]:
    turns = StoredTurn.objects.filter(conversation_id=work.pk)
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


@sql.writing()
def merge(kept: Enrolment, duplicate: Enrolment) -> None:
    """Moves all of a duplicate's work. Where both did an assignment, the first begun counts."""
    revoke_tokens(duplicate.work.all())
    mine = {w.assignment_id: w for w in kept.work.filter(counts=True, assignment__isnull=False)}
    for theirs in duplicate.work.filter(counts=True, assignment__in=mine):
        pair = (mine[theirs.assignment_id], theirs)
        # One that was only opened is no run at all.
        later = max(pair, key=lambda w: (w.active == w.started, w.started))
        Progress.objects.filter(pk=later.pk).update(counts=False)
        revoke_tokens(Progress.objects.filter(pk=later.pk))
    Conversation.objects.filter(progress__student=duplicate).update(user=kept.user_id)
    duplicate.work.update(student=kept)
    duplicate.flags.update(student=kept)  # these keep their ids, which pages and labels hold
    duplicate.answers.update(student=kept)
    own_studies = kept.participations.values("study")
    duplicate.participations.exclude(study__in=own_studies).update(student=kept)
    for extension in duplicate.dates_set.all():  # where both have one, the later holds
        own = Dates.objects.filter(student=kept, assignment=extension.assignment_id)
        own.filter(due__lt=extension.due).delete()
        if not own.exists():
            Dates.objects.filter(id=extension.id).update(student=kept)
    AuditEntry.objects.filter(student=duplicate).update(student=kept)
    kept.chosen_for.add(*duplicate.chosen_for.all())
    for field in ("school_id", "login_digest", "section", "extra_time", "approved"):
        setattr(kept, field, getattr(kept, field) or getattr(duplicate, field))
    kept.save()
    _delete(duplicate)
    projections.rebuild([kept.id])
    deadlines.refresh(kept.work.all())
    marks.announce_grades(sql.ids(kept.work.all()))


@sql.writing()
def hand_over(enrolments: QuerySet[Enrolment], user: User) -> None:
    """Gives a roster's enrolments to one account. A teacher's card for them must not open it."""
    for enrolment in enrolments.exclude(user=user):
        if kept := user.enrolment_set.filter(classroom=enrolment.classroom_id).first():
            merge(kept, enrolment)
            continue
        revoke_tokens(enrolment.work.all())
        Conversation.objects.filter(progress__student=enrolment).update(user=user)
        Enrolment.objects.filter(id=enrolment.id).update(user=user)
        if not StoredProfile.objects.filter(user=user).exists():
            left = StoredProfile.objects.filter(user=enrolment.user_id, user__enrolment=None)
            left.update(user=user)
        User.objects.filter(id=enrolment.user_id, enrolment=None).delete()


def erase(enrolments: QuerySet[Enrolment]) -> None:
    """Deletes students from the log, as nothing else does. An account goes with its last class."""
    with sql.writing():
        for student in enrolments:
            training.forget_answers(student.answers.all())
            work = student.work.values("pk")
            Conversation.objects.filter(id__in=sql.ids(work)).delete()
            _delete(student)
    if not sql.IS_POSTGRESQL:  # old copies of the pages are still in the write-ahead log
        sql.one_row("PRAGMA wal_checkpoint(TRUNCATE)")


def _delete(student: Enrolment) -> None:
    student.delete()
    User.objects.filter(id=student.user_id, enrolment=None).delete()
