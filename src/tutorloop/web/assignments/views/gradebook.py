"""The gradebook and the class's exports. The screen and the files are made from the same rows."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from tutorloop.files.tables import to_bytes
from tutorloop.grading import percentage
from tutorloop.web.access import StaffAccess, chosen_students, for_staff
from tutorloop.web.core.pages import BOM, download, page_of
from tutorloop.web.models import Assignment, Enrolment, Progress

STUDENTS_A_PAGE = 50


class Cell(NamedTuple):
    status: str  # "not set", "not started", "missing", "started", "overdue", "finished" or "late"
    completion: int | None = None
    score: int | None = None
    waiting: int = 0
    conversation: str = ""

    @property
    def summary(self) -> str:
        return f"{self.completion}% · {self.score}%"

    @property
    def in_a_file(self) -> tuple[object, ...]:
        """Its columns in a download. Figures stay plain, so the status says if they may rise."""
        status = f"{self.status}, {self.waiting} to be marked" if self.waiting else self.status
        return self.completion, self.score, status


def cell_for(assignment: Assignment, student: Enrolment, work: Progress | None) -> Cell:
    """Sums up a student's work on an assignment that they have been set."""
    due = assignment.window(student)[1]
    past = bool(due and due < timezone.now())
    if work is None:
        return Cell("missing" if past else "not started")
    if assignment.is_quiz:  # it closes, so it can't be late
        status = "finished" if work.is_over(assignment, student, time.time()) else "started"
    elif work.finished:
        status = "late" if due and work.finished > due.timestamp() else "finished"
    else:
        status = "overdue" if past else "started"
    share, waiting = work.result(assignment)
    return Cell(status, percentage(work.completion), percentage(share), waiting, work.pk)


def _assignments(access: StaffAccess) -> list[Assignment]:
    return list(access.classroom.assignments.prefetch_related("dates"))


def _rows(
    access: StaffAccess, students: Sequence[Enrolment], assignments: Sequence[Assignment]
) -> Iterator[tuple[Enrolment, list[Cell]]]:
    ids = [student.id for student in students]
    found = access.counted_work().filter(student__in=ids, assignment__isnull=False)
    work = {(item.student_id, item.assignment_id): item for item in found}
    chosen = Assignment.students.through.objects.filter(enrolment__in=ids)
    picked = set(chosen.values_list("enrolment_id", "assignment_id"))
    for student in students:
        cells = []
        for assignment in assignments:
            key = (student.id, assignment.id)
            is_set = assignment.everyone or key in picked or key in work
            cell = cell_for(assignment, student, work.get(key)) if is_set else Cell("not set")
            cells.append(cell)
        yield student, cells


@for_staff()
def gradebook(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    assignments = _assignments(access)
    page = page_of(request, chosen_students(request, access).filter(active=True), STUDENTS_A_PAGE)
    rows = list(_rows(access, list(page), assignments))
    context = {"page": page, "assignments": assignments, "rows": rows}
    return render(request, "assignments/gradebook.html", context)


@for_staff(teacher=True)
def export_grades(request: HttpRequest, access: StaffAccess, kind: str) -> HttpResponseBase:
    assignments = _assignments(access)
    students = list(chosen_students(request, access).filter(active=True))
    header = ["Name", "ID", "Section"]
    parts = ("completion %", "score %", "status")
    header += [f"{assignment.title}: {part}" for assignment in assignments for part in parts]
    rows = (
        [
            access.name_of(student),
            "" if access.names_hidden else student.school_id,
            student.section.name if student.section else "",
            *(part for cell in cells for part in cell.in_a_file),
        ]
        for student, cells in _rows(access, students, assignments)
    )
    start = BOM.encode() if kind == "csv" else b""
    content = start + to_bytes(header, rows, f".{kind}")
    return download(access.file_name(f"gradebook.{kind}"), content)
