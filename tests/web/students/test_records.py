"""Removing, merging, exporting and erasing a student's record."""

import json
import re

from django.conf import settings
from school import hours

from tutorloop.web import models
from tutorloop.web.core import passwords


def test_removing_a_student_keeps_their_work(school):
    student = school.student()
    talk = school.begin(student, school.assign()).finish()
    url = f"{school.url}students/{student.seat.id}/edit"
    school.teacher.submit(url, name="Learner", extra_time=0)
    assert (talk.fetch().status_code, "9B" in student.read("/")) == (401, False)
    assert "Learner" not in school.teacher.read(school.url + "gradebook")
    school.teacher.submit(url, name="Learner", extra_time=0, active="on")
    assert "100% · 100%" in school.teacher.read(school.url + "gradebook")


def test_merging_keeps_all_the_work_and_counts_the_first(school):
    kept, duplicate, homework = school.student(), school.student(school_id="9"), school.assign()
    first = school.begin(duplicate, homework)
    first.say("skip")
    second, quiz = (
        school.begin(kept, homework).finish(),
        school.begin(duplicate, school.assign("quiz")),
    )
    school.teacher.submit(
        f"{school.url}students/{kept.seat.id}/merge", duplicate=duplicate.user.username
    )
    seat = school.classroom.enrolments.get()
    assert dict(seat.work.values_list("pk", "counts")) == {
        first.id: True,
        second.id: False,
        quiz.id: True,
    }
    assert (seat.school_id, kept.get(f"/chat/{quiz.id}").status_code) == ("9", 200)
    assert not models.User.objects.filter(id=duplicate.user.id).exists()


def test_the_log_is_pseudonymised_and_without_free_text_by_default(school):
    talk = school.begin(school.student("Zebedee"), school.assign())
    talk.say("I am Zebedee and I say 8675309", "ask the teacher: banana?", "i hate myself")

    def log(query=""):
        return b"".join(school.teacher.get(f"{school.url}log.csv{query}")).decode()

    assert "answered" in log()
    assert not re.search(f"Zebedee|8675309|banana|distress|{talk.id}", log())
    assert all(word in log("?identified=on") for word in ("Zebedee", "8675309", "banana"))


def test_a_student_can_be_exported_and_then_erased_without_trace(school):
    name, words = f"Name{passwords.random_code(8)}", f"words{passwords.random_code(8)}"
    student, other, assignment = school.student(name), school.student(), school.assign(due=hours(1))
    talk, kept = school.begin(student, assignment), school.begin(other, assignment).finish()
    talk.say(f"ask the teacher: {words}"), talk.finish()
    school.teacher.submit(f"{school.url}work/{talk.id}/lesson/fixed", credit=50, reason=words)
    url = f"{school.url}students/{student.seat.id}"
    exported = json.loads(school.teacher.get(f"{url}/export").content)
    (conversation,) = exported["classes"][0]["conversations"]
    assert (exported["account"]["name"], conversation["score"]) == (name, 0.75)
    assert words in str(conversation["transcript"])
    school.teacher.submit(f"{url}/erase", sure="on")
    on_disk = b"".join(path.read_bytes() for path in settings.DATA.glob("*.sqlite3*"))
    assert not re.search(f"{name}|{words}|{talk.id}|{student.user.username}".encode(), on_disk)
    assert kept.work.completion == 1
