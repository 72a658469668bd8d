"""Finishes an upgrade that needs the engine, which a migration can't use.

A migration asks for this by leaving a setting. It is safe to run again if it is cut short.
"""

import sys
from collections.abc import Iterator, Sequence

from tutorloop import events
from tutorloop.web import projections
from tutorloop.web.assignments import regrading
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Enrolment, Event, Progress, Setting


def finish() -> None:
    projections.rebuild(sql.ids(Enrolment.objects.order_by("id")), _told)
    _restore_part_marks()
    Setting.objects.filter(name=Setting.REBUILD).delete()


def _told(batches: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
    """Prints progress in whole lines, since a server's output is usually a log."""
    for at, batch in enumerate(batches):
        if at % 25 == 0:
            print(f"Upgrading stored marks: {at / len(batches):.0%}", file=sys.stderr, flush=True)
        yield batch


def _restore_part_marks() -> None:
    """Repeats each regrade, only ever raising a mark, since 0.1.0's gave no part marks."""
    rows = Event.objects.filter(kind="regraded", conversation__progress__assignment__isnull=False)
    latest = {}
    in_order = rows.order_by("id").values_list("conversation__progress__assignment", "data")
    for assignment, data in in_order:
        if isinstance(event := events.decode(data), events.Regraded):
            latest[assignment, event.question] = event
    for (assignment, address), event in latest.items():
        course = catalogue.load(event.course)
        section = course.sections.get(address)
        if section and section.question and (section.question.blanks or section.question.pairs):
            work = Progress.objects.filter(assignment=assignment)
            with sql.writing():
                regrading.apply(regrading.propose(work, course, section, by=event.by, lower=False))
