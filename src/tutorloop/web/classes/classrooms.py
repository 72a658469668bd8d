"""Making a class, moving it to another time zone, and copying it to the next term."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from tutorloop.web.assignments import deadlines
from tutorloop.web.core import passwords, sql
from tutorloop.web.models import (
    Assignment,
    Classroom,
    Dates,
    Progress,
    Staff,
    StoredCourse,
    User,
)

CODE_LIFE = timedelta(days=14)


def renew_code(classroom: Classroom) -> None:
    classroom.code, classroom.code_expires = passwords.random_code(8), timezone.now() + CODE_LIFE


@sql.writing()
def create_class(
    teacher: User | None, name: str, course: StoredCourse, time_zone: str
) -> Classroom:
    classroom = Classroom(name=name, course=course, time_zone=time_zone)
    renew_code(classroom)
    classroom.save()
    if teacher:
        Staff.objects.create(classroom=classroom, user=teacher, teaches=True)
    return classroom


@sql.writing()
def change_time_zone(classroom: Classroom, name: str) -> tuple[int, int]:
    """Moves a class to another time zone, keeping the clock times of dates still to come.

    Returns how many dates kept their clock time, and how many kept their moment instead, as those
    that have passed in either zone must.
    """
    old, new, now = ZoneInfo(classroom.time_zone), ZoneInfo(name), timezone.now()
    on_the_clock = dates = 0
    rows = [*classroom.assignments.all(), *Dates.objects.filter(assignment__classroom=classroom)]
    for row in rows:
        for field in ("opens", "due"):
            if moment := getattr(row, field):
                moved, dates = moment.astimezone(old).replace(tzinfo=new), dates + 1
                if moment > now and (moved > now or field == "opens"):
                    setattr(row, field, moved)
                    on_the_clock += 1
        row.save(update_fields=["opens", "due"])
    classroom.time_zone = name
    classroom.save(update_fields=["time_zone"])
    deadlines.refresh(Progress.objects.filter(student__classroom=classroom))
    return on_the_clock, dates - on_the_clock


@sql.writing()
def copy_class(old: Classroom, teacher: User, name: str, days: int) -> Classroom:
    """Copies a class for a later term, without its students and assistants or their work."""

    def shift(moment: datetime | None) -> datetime | None:
        # On the class's own clock, so 9:00 stays 9:00 across a change to summer time.
        return moment and moment.astimezone(ZoneInfo(old.time_zone)) + timedelta(days=days)

    new = create_class(teacher, name, old.course, old.time_zone)
    for post in old.staff.filter(teaches=True).exclude(user=teacher):
        Staff.objects.create(classroom=new, user=post.user, teaches=True)
    sections = {s.id: new.sections.create(name=s.name) for s in old.sections.all()}
    for assignment in old.assignments.all():
        own_dates = list(assignment.dates.filter(section__isnull=False))
        assignment.pk, assignment._state.adding, assignment.classroom = None, True, new
        assignment.opens, assignment.due = shift(assignment.opens), shift(assignment.due)
        assignment.answers = Assignment.Answers.WHEN_CLOSED
        assignment.save()
        for dates in own_dates:
            section = sections[dates.section_id or 0]
            assignment.dates.create(section=section, opens=shift(dates.opens), due=shift(dates.due))
    # What was learned from simulated students must not be used on real ones.
    fitted = old.fitted.filter(study=None, condition=None)
    for rows in () if old.simulated else (old.labels, old.added_classes, fitted, old.pins):
        for row in rows.order_by("id").iterator(100):
            row.pk, row._state.adding, row.classroom = None, True, new
            row.save()
    new.pacing, new.tactics, new.worth = old.pacing, old.tactics, old.worth
    new.worded = old.worded
    new.previous = None if old.simulated else old
    new.save()
    return new
