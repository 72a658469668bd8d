"""A class's next term, and hiding its names."""

import re
from datetime import UTC, datetime

from school import hours

from tutorloop.web import models


def test_names_can_be_hidden(school):
    student, assignment = school.student("Zebedee", school_id="S77"), school.assign()
    talk = school.begin(student, assignment)
    talk.say("1", "2", "3", "my dad hits me")
    school.teacher.submit("/names", next="/")
    pages = ["", "inbox", "gradebook", "gradebook.csv", "students", f"students/{student.seat.id}"]
    for page in (*pages, f"work/{talk.id}", "set/lessons", "settings"):
        shown = school.teacher.read(school.url + page)
        assert not re.search(f"Zebedee|S77|{student.user.username}|hits me", shown), page


def test_copying_a_class_shifts_its_dates_and_leaves_the_students(school):
    student, section = school.student(), school.classroom.sections.create(name="A")
    winter = datetime(2031, 1, 6, 9, tzinfo=UTC)
    assignment = school.assign(due=winter)
    assignment.dates.create(section=section, due=winter)
    assignment.dates.create(student=student.seat, due=hours(5))
    talk = school.begin(student, assignment)
    url = school.teacher.submit(school.url + "copy", name="Next", weeks=26, archive="on")
    copy = models.Classroom.objects.get(id=url.split("/")[2])
    summer = datetime(2031, 7, 7, 8, tzinfo=UTC)  # still 09:00 in London
    copied = copy.assignments.get()
    assert (copied.due, copied.dates.get().due, copy.enrolments.count()) == (summer, summer, 0)
    assert (talk.fetch().status_code, student.get(f"/chat/{talk.id}").status_code) == (401, 404)
    assert school.teacher.post(school.url + "code").status_code == 403
    assert "Learner" in school.teacher.read(school.url + "gradebook")
