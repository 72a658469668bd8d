"""The gradebook and the class's exports. The screen and the files are made from the same rows."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from tutorloop.tables import csv_lines, to_bytes
from tutorloop.web import datashop, records
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.filters import percentage
from tutorloop.web.models import Assignment, Enrolment
from tutorloop.web.views.shared import chosen_students, download, page_of

STUDENTS_A_PAGE = 50
_BOM = "\ufeff"  # without it, Excel reads accented names in another encoding


class Cell(NamedTuple):
    status: str  # "not set", "not started", "missing", "started", "overdue", "finished" or "late"
    completion: int | None = None
    score: int | None = None
    conversation: str = ""

    @property
    def summary(self) -> str:
        return f"{self.completion}% · {self.score}%"


def _assignments(desk: Desk) -> list[Assignment]:
    return list(desk.classroom.assignments.prefetch_related("dates"))


def _rows(
    desk: Desk, students: Sequence[Enrolment], assignments: Sequence[Assignment]
) -> Iterator[tuple[Enrolment, list[Cell]]]:
    ids, now = [student.id for student in students], timezone.now()
    fields = (
        "student_id",
        "assignment_id",
        "pk",
        "finished",
        "completion",
        "first",
        "latest",
        "best",
    )
    found = desk.counted().filter(student__in=ids, assignment__isnull=False).values(*fields)
    work = {(row["student_id"], row["assignment_id"]): row for row in found}
    chosen = Assignment.students.through.objects.filter(enrolment__in=ids)
    picked = set(chosen.values_list("enrolment_id", "assignment_id"))
    for student in students:
        cells = []
        for assignment in assignments:
            due, row = assignment.window(student)[1], work.get((student.id, assignment.id))
            past = bool(due and due < now)
            if row is None:
                is_set = assignment.everyone or (student.id, assignment.id) in picked
                cells.append(
                    Cell("not set" if not is_set else "missing" if past else "not started")
                )
                continue
            if assignment.is_quiz:  # it closes, so it can't be late
                status = "finished" if row["finished"] or past else "started"
            elif row["finished"]:
                status = "late" if due and row["finished"] > due.timestamp() else "finished"
            else:
                status = "overdue" if past else "started"
            shares = (row["completion"], row[assignment.counting])
            cells.append(Cell(status, percentage(shares[0]), percentage(shares[1]), row["pk"]))
        yield student, cells


@at_desk()
def gradebook(request: HttpRequest, desk: Desk) -> HttpResponse:
    assignments = _assignments(desk)
    page = page_of(request, chosen_students(request, desk).filter(active=True), STUDENTS_A_PAGE)
    rows = list(_rows(desk, list(page), assignments))
    context = {"desk": desk, "page": page, "assignments": assignments, "rows": rows}
    return render(request, "gradebook.html", context)


def _file_name(desk: Desk, name: str) -> str:
    return f"simulated-{name}" if desk.classroom.simulated else name


@at_desk(teacher=True)
def export_grades(request: HttpRequest, desk: Desk, kind: str) -> HttpResponseBase:
    assignments, students = (
        _assignments(desk),
        list(chosen_students(request, desk).filter(active=True)),
    )
    header = ["Name", "ID", "Section"]
    header += [
        f"{a.title}: {part}" for a in assignments for part in ("completion %", "score %", "status")
    ]
    rows = (
        [
            desk.name(student),
            "" if desk.names_hidden else student.school_id,
            student.section.name if student.section else "",
            *(part for cell in cells for part in (cell.completion, cell.score, cell.status)),
        ]
        for student, cells in _rows(desk, students, assignments)
    )
    start = _BOM.encode() if kind == "csv" else b""
    return download(
        _file_name(desk, f"gradebook.{kind}"), start + to_bytes(header, rows, f".{kind}")
    )


@at_desk(teacher=True)
def export_log(request: HttpRequest, desk: Desk) -> HttpResponseBase:
    identified = request.GET.get("identified") == "on"
    if identified:
        desk.note("Exported the log with names and replies.")
    if "datashop" in request.GET:
        lines = datashop.lines(desk.classroom, typed=identified)
        return download(_file_name(desk, "datashop.txt"), lines)
    lines = csv_lines(records.log_rows(desk.classroom, identified=identified))
    return download(_file_name(desk, "log.csv"), chain([_BOM], lines))
