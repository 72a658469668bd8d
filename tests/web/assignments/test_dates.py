"""Who is set what, and when."""

from datetime import UTC, datetime

from school import hours, text_of

from tutorloop.web.classes import classrooms


def day(number, hour=9):
    return datetime(2099, 1, number, hour, tzinfo=UTC)


def edit(school, assignment, **fields):
    url = f"{school.url}assignments/{assignment.id}/edit"
    school.teacher.submit(url, title="T", lessons="lesson", counts="first", **fields)
    assignment.refresh_from_db()


def test_work_for_chosen_students_never_becomes_everyones_by_itself(school):
    chosen, other = school.student(), school.student()
    assignment = school.assign(everyone=False)
    assignment.students.add(chosen.seat)
    school.classroom.enrolments.filter(id=chosen.seat.id).update(active=False)
    edit(school, assignment, due="2099-01-15T09:00")
    assert (assignment.everyone, list(assignment.students.all())) == (False, [chosen.seat])
    assert "for 0 chosen" in school.teacher.read(school.url)
    assert other.get(school.task(assignment)).status_code == 404
    edit(school, assignment, everyone="on")
    assert other.get(school.task(assignment)).status_code == 200


def test_a_copy_of_work_for_chosen_students_is_for_nobody(school):
    school.assign(everyone=False).students.add(school.student().seat)
    new = classrooms.copy_class(school.classroom, school.teacher.user, "Next", 7)
    school.url, copied = f"/classes/{new.id}/", new.assignments.get()
    edit(school, copied, due="2099-01-15T09:00")
    assert "nobody is chosen" in school.teacher.read(f"{school.url}assignments/{copied.id}")


def test_an_extension_never_leaves_a_student_less_time_than_the_class(school):
    student, section = school.student("Extended"), school.classroom.sections.create(name="Late")
    assignment = school.assign(opens=day(3), due=day(5))
    url = f"{school.url}students/{student.seat.id}/extend/{assignment.id}"
    for early in ("2099-01-02T09:00", "2099-01-04T09:00"):
        assert "must be later than 5 Jan 2099" in text_of(school.teacher.post(url, {"due": early}))
    school.teacher.submit(url, due="2099-01-10T09:00")
    assert "Due 10 Jan 2099" in student.sees(school.task(assignment))
    edit(school, assignment, due="2099-01-15T09:00", **{f"section-{section.id}-due": day(20)})
    assert "Due 15 Jan 2099" in student.sees(school.task(assignment))
    page = school.teacher.sees(f"{school.url}assignments/{assignment.id}")
    assert "Section Late: due 20 Jan 2099, 09:00" in page
    assert "Extended: extension to 10 Jan 2099, 09:00 (no effect now" in page


def test_a_new_time_zone_keeps_the_clock_times_of_dates_to_come(school):
    student, past, soon = school.student(), hours(-30), hours(2)
    assignment, closing = school.assign(opens=past, due=day(5)), school.assign("quiz", due=soon)
    assignment.dates.create(student=student.seat, due=day(7))
    url = school.teacher.submit(school.url + "settings", name="9B", time_zone="Asia/Tokyo")
    assert "9:00 is still 9:00: 2. Dates that are past or too near" in school.teacher.read(url)
    assert "Due 7 Jan 2099, 09:00" in student.sees(school.task(assignment))
    assignment.refresh_from_db(), closing.refresh_from_db()
    assert (assignment.opens, assignment.due, closing.due) == (past, day(5, 0), soon)
