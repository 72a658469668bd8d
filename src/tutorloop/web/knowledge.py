"""Keeps each student's mastery in step with their answers, and says what they need next."""

from collections.abc import Iterator, Sequence

import msgspec
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet

from tutorloop import events
from tutorloop.course.skills import Skills
from tutorloop.tracing.mastery import Mastery
from tutorloop.web import fitted, jobs, sql
from tutorloop.web.models import Enrolment, Evidence, Forecast, Knowledge, Progress

TRACER, FORECASTER = "tracing", "exam"
SECURE = 0.6  # mastery, below which a skill needs work
_REFIT_AFTER, _PACE_AFTER = 600, 20  # seconds
_SETTLED = 10_000  # decisions, by when a refit changes little and would hold up the quick jobs
_DECODER = msgspec.json.Decoder(Mastery)


def loads(text: str | None) -> Mastery:
    return _DECODER.decode(text) if text else Mastery()


def of(student: Enrolment) -> Mastery:
    return loads(
        Knowledge.objects.filter(student=student).values_list("mastery", flat=True).first()
    )


def of_all(students: QuerySet[Enrolment]) -> dict[int, Mastery]:
    return {
        number: loads(text) for number, text in students.values_list("id", "knowledge__mastery")
    }


def observe(cursor: CursorWrapper, conversation: str, turn: int, event: events.Observed) -> None:
    """One read and two writes, however many answers came before."""
    cursor.execute(
        "SELECT e.id, k.mastery, f.id FROM web_progress p JOIN web_enrolment e ON e.id ="
        " p.student_id"
        " LEFT JOIN web_knowledge k ON k.student_id = e.id"
        " LEFT JOIN web_fitted f ON f.classroom_id = e.classroom_id AND f.name = %s"
        " WHERE p.conversation_id = %s",
        [TRACER, conversation],
    )
    student, text, model = cursor.fetchone()
    ease = fitted.report(model).get("ease", {}).get(event.question, 0) if model else 0
    cursor.execute(
        "INSERT INTO web_evidence (work_id, student_id, turn, question, skills, correct, ease)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s)",
        [conversation, student, turn, event.question, "\n".join(event.skills), event.correct, ease],
    )
    if event.correct is not None:
        mastery = loads(text)
        mastery.observe(event.skills, event.correct, ease)
        _save(cursor, student, mastery)


def _save(cursor: CursorWrapper, student: int, mastery: Mastery) -> None:
    cursor.execute(
        "INSERT INTO web_knowledge (student_id, mastery) VALUES (%s, %s)"
        " ON CONFLICT (student_id) DO UPDATE SET mastery = excluded.mastery",
        [student, msgspec.json.encode(mastery).decode()],
    )


def answers_of(student: int) -> Iterator[tuple[list[str], bool, float]]:
    marked = Evidence.objects.filter(student_id=student).exclude(correct=None).order_by("id")
    for skills, correct, ease in marked.values_list("skills", "correct", "ease"):
        yield skills.split("\n"), bool(correct), ease


def rebuild(student: int) -> None:
    with sql.writing() as cursor:
        _save(cursor, student, Mastery.after(answers_of(student)))


def regrade(work: Progress, regrades: Sequence[events.Regraded]) -> None:
    for event in regrades:
        correct = None if event.verdict == "unsure" else event.verdict == "correct"
        work.evidence.filter(turn=event.turn, question=event.question).update(correct=correct)
    rebuild(work.student_id)
    after_lesson(work.pk, quiz=False)


def after_lesson(conversation: str, *, quiz: bool) -> None:
    """Have the class's models refitted. Many students' lessons share one refit."""
    query = (
        "SELECT e.id, e.classroom_id, COALESCE(p.condition_id, t.condition_id) FROM web_progress p"
        " JOIN web_enrolment e ON e.id = p.student_id"
        " LEFT JOIN web_visit v ON v.work_id = p.conversation_id"
        " LEFT JOIN web_participant t ON t.id = v.participant_id WHERE p.conversation_id = %s"
    )
    student, classroom, condition = sql.one_row(query, conversation) or (0, 0, 0)
    owner = (0, condition) if condition else (classroom,)
    jobs.soon("knowledge.refit", classroom, queue=jobs.SLOW, after=_REFIT_AFTER)
    if not quiz:
        paced = fitted.find(classroom, "pacing")
        if paced and fitted.report(paced.version).get("decisions", 0) > _SETTLED and not condition:
            jobs.soon("teaching.pace", *owner, queue=jobs.SLOW, after=_REFIT_AFTER)
        else:
            jobs.soon("teaching.pace", *owner, after=_PACE_AFTER)
        return
    jobs.soon("teaching.tactics", *owner, queue=jobs.SLOW, after=_REFIT_AFTER)
    if fitted.find(classroom, FORECASTER):
        jobs.soon("knowledge.forecast", classroom, student)


def needed(mastery: Mastery, skills: Skills) -> str | None:
    """The weakest skill that is shown to need work, or else whatever weak skill it builds on."""
    weak = {name: value for name in mastery.skills if (value := mastery.value(name)) < SECURE}
    weak = {name: value for name, value in weak.items() if name in skills.lesson_of}
    skill, seen = min(weak, key=weak.__getitem__, default=None), set()
    while skill and (earlier := [n for n in skills.needs[skill] if n in weak and n not in seen]):
        seen.add(skill := min(earlier, key=weak.__getitem__))
    return skill


def weaknesses(parts: Sequence[tuple[str, float | None, float]], skills: Skills) -> list[str]:
    """The skills that hold a forecast down, the most first.

    A missing or full score is no weakness.
    """
    return [
        skill
        for skill, score, share in parts
        if score not in (None, 1) and share < 0 and skill in skills.lesson_of
    ]


def next_for(student: Enrolment, skills: Skills) -> str | None:
    """What most holds their forecast down, until they have it, and then what mastery suggests."""
    mastery = of(student)
    parts = Forecast.objects.filter(student=student).values_list("parts", flat=True).first()
    open_still = (s for s in weaknesses(parts or (), skills) if mastery.value(s) < SECURE)
    return next(open_still, None) or needed(mastery, skills)
