"""A quiz's clock, its worked answers, and the ways round it that are closed."""

import re
from datetime import timedelta

import pytest
from school import QUIZ, Person, Talk, hours, later, plain, text_of, upload

from tutorloop.web import models
from tutorloop.web.assignments import deadlines
from tutorloop.web.classes import classrooms
from tutorloop.web.core import passwords
from tutorloop.web.students.views.joining import join_path


def wait(monkeypatch, seconds, *people):
    later(monkeypatch, seconds)
    for person in people:
        person.force_login(person.user)


def extend(school, student, quiz, **fields):
    url = f"{school.url}students/{student.seat.id}/extend/{quiz.id}"
    return school.teacher.post(url, {"due": "2099-01-01T09:00"} | fields)


@pytest.mark.parametrize("noticed", [False, True])
def test_a_quiz_left_open_is_finished_everywhere_when_its_time_is_up(school, monkeypatch, noticed):
    student, quiz = school.student(), school.assign("quiz", minutes=10)
    talk = school.begin(student, quiz)
    talk.say("2")
    active = talk.work.active
    wait(monkeypatch, 700, student, school.teacher)
    if noticed:
        while not talk.done:
            deadlines.hand_in_overdue()
        assert talk.work.active == active
    assert "Finished My quiz Score 25%" in student.sees("/")
    assert "50,25,finished" in school.teacher.read(school.url + "gradebook.csv")
    assert "1 of 1 1 50% 25%" in school.teacher.sees(school.url)
    assert "so it doesn't count" in school.begin(student, quiz).say("31329")
    assert talk.work.first == 0.25


@pytest.mark.parametrize("noticed", [False, True])
def test_an_extension_gives_back_the_time_that_the_close_cut_off(school, monkeypatch, noticed):
    student, quiz = school.student(), school.assign("quiz", minutes=30, due=hours(0.1))
    assert re.search(
        r"You have only (5 minutes 5\d seconds|6 minutes),", student.sees(school.task(quiz))
    )
    talk = school.begin(student, quiz)
    talk.say("2")
    wait(monkeypatch, 86400, student, school.teacher)
    if noticed:
        deadlines.hand_in(talk.id)
    assert extend(school, student, quiz).status_code == 302
    wait(monkeypatch, 7200, student, school.teacher)
    assert "50,25,started" in school.teacher.read(school.url + "gradebook.csv")
    assert re.search(r"You have 24 minutes from when", student.sees(school.task(quiz)))
    talk = school.begin(student, quiz)
    assert talk.fetch().json()["seconds_left"] == pytest.approx(24 * 60, abs=20)
    assert "That's 100%" in talk.say("31329")


def test_an_extension_says_when_it_can_do_nothing(school, monkeypatch):
    student, quiz = school.student(), school.assign("quiz", minutes=10)
    talk = school.begin(student, quiz)
    wait(monkeypatch, 700, student, school.teacher)
    deadlines.hand_in(talk.id)
    assert "used all of their minutes" in school.teacher.read(extend(school, student, quiz).url)
    assert "already taken" in school.begin(student, quiz).say("", lesson="quiz")


def test_a_quiz_reopens_for_one_who_has_read_its_answers_only_on_purpose(school, monkeypatch):
    student, quiz = school.student(), school.assign("quiz", due=hours(1))
    talk = school.begin(student, quiz)
    talk.say("2")
    wait(monkeypatch, 7200, student, school.teacher)
    assert "SECRET" in student.read(school.task(quiz))
    assert "have read the worked answers" in text_of(extend(school, student, quiz))
    fields = {"title": "T", "kind": "quiz", "due": "2098-01-01T09:00"}
    url = school.teacher.submit(f"{school.url}assignments/{quiz.id}/edit", **fields)
    assert "already read this quiz's worked answers: 1" in school.teacher.read(url)
    assert "already taken" in school.begin(student, quiz).say("", lesson="quiz")
    assert "have read the worked" in school.teacher.read(f"{school.url}work/{talk.id}/again")
    extend(school, student, quiz, despite_answers="on")
    assert not talk.done


def test_answers_wait_for_the_teachers_other_classes_or_for_their_word(school):
    student, monday = school.student(), school.assign("quiz")
    school.begin(student, monday).say("0", "0")
    models.Assignment.objects.filter(id=monday.id).update(due=hours(-1))
    copy = school.teacher.submit(f"/courses/{school.course.slug}/copy").split("/")[2]
    friday = classrooms.create_class(
        school.teacher.user, "Friday", models.StoredCourse(slug=copy), "UTC"
    )
    friday.assignments.create(title="Test", kind="quiz", lessons=["quiz"], due=hours(96))
    page = f"{school.url}assignments/{monday.id}"
    assert "not closed for everyone in: Friday: Test" in school.teacher.sees(page)
    for choice, shown in (("released", True), ("when closed", False)):
        school.teacher.submit(page + "/answers", answers=choice)
        assert ("SECRET" in student.read(school.task(monday))) == shown
    friday.assignments.update(due=hours(-1))
    assert "SECRET" in student.read(school.task(monday))
    school.teacher.submit(page + "/answers", answers="held")
    assert "SECRET" not in student.read(school.task(monday))


@pytest.mark.parametrize("begun", [False, True])
def test_a_guest_loses_a_quiz_as_soon_as_a_class_is_set_a_copy_of_it(school, begun):
    school.update("quiz.md", re.sub(r"\?", f" ({passwords.random_code(9)})?", QUIZ))
    school.teacher.submit(f"/courses/{school.course.slug}/guests", guests="on")

    def guest():
        body = {"course": school.course.slug}
        return Person().post("/api/conversations", body, "application/json").json()

    early = guest()
    talk = Talk(None, early["id"], early["token"])
    if begun:
        assert "1 + 1" in talk.say("", lesson="quiz")
    copy = school.teacher.submit(f"/courses/{school.course.slug}/copy").split("/")[2]
    room = classrooms.create_class(
        school.teacher.user, "Other", models.StoredCourse(slug=copy), "UTC"
    )
    room.assignments.create(title="Test", kind="quiz", lessons=["quiz"], due=hours(96))
    assert [lesson["id"] for lesson in guest()["lessons"]] == ["lesson"]
    assert "isn't open to guests" in (talk.say("0") if begun else talk.say("", lesson="quiz"))
    talk.say("", lesson="quiz"), talk.say("0", "0", "go to 2", "ready", "0")
    assert not re.search("SECRET|177", talk.said)


def test_lessons_and_practice_are_shut_during_a_timed_quiz(school):
    student, homework = school.student(), school.assign()
    school.begin(student, homework).finish()
    url = f"/my/{school.classroom.id}/practise"
    practice = Talk(student, student.submit(url, lesson="lesson"))
    quiz = school.begin(student, school.assign("quiz", minutes=20))
    body = {"turn": practice.stored.turn, "text": "example"}
    turn = Person().post(
        f"{practice.url}/turns", body, "application/json", headers=practice.headers
    )
    assert (turn.status_code, practice.fetch().status_code) == (403, 403)
    assert "until you hand in “My quiz”" in turn.json()["detail"]
    assert student.submit(url, lesson="lesson") == student.submit(school.task(homework)) == "/"
    assert "Lesson to practise" not in student.read("/")
    quiz.finish()
    assert practice.say("example")


def test_nothing_outside_the_chat_tells_how_a_running_quiz_is_going(school):
    words = '## Question: why\n\nWhy?\n- right "it has equal steps"\n'
    school.update("quiz.md", f"---\nkind: quiz\n---\n{words}## Question: b\n\n1+1?\n- right `2`")
    quiz, seen = school.assign("quiz", due=hours(24).replace(second=0)), set()
    for reply in ("it has equal steps", "the gaps all match up", "skip"):
        talk = school.begin(student := school.student(), quiz)
        talk.say(reply)
        school.teacher.submit(f"{school.url}work/{talk.id}/quiz/b", credit=50)
        news, awaiting = talk.fetch("/news").content, talk.fetch().json()["awaiting"]
        seen.add((student.sees("/"), student.sees(school.task(quiz)), news, awaiting))
    assert len(seen) == 1
    assert "That's 25%" in talk.say("2")


@pytest.mark.parametrize("because", ["roster", "quiz"])
def test_a_newcomer_needs_approval_before_a_quiz(school, because):
    def join(name):
        person = Person("student", name)
        person.submit(join_path(school.classroom.code))
        return person

    early = join("Sam Lee")
    if because == "roster":
        page = text_of(
            school.teacher.post(school.url + "roster", {"file": upload("r.csv", "Name\nAl")})
        )
        school.teacher.submit(
            school.url + "roster/apply", rows=re.search(r'"rows" value="(.*?)"', page)[1]
        )
        second, quiz = join("sam  lee"), school.assign("quiz")
    else:
        quiz, second = school.assign("quiz"), join("sam  lee")
    assert "/chat/" in early.submit(school.task(quiz))
    assert "/chat/" in second.submit(school.task(school.assign()))
    assert second.submit(school.task(quiz)) == "/"
    assert "needs to approve you" in second.read(school.task(quiz))
    assert "1 newcomer can't take a quiz" in school.teacher.read(school.url)
    assert "same name as another" in school.teacher.read(school.url + "students")
    seat = school.classroom.enrolments.get(user=second.user)
    school.teacher.submit(school.url + "students/approve", student=seat.id)
    assert "/chat/" in second.submit(school.task(quiz))


def test_the_teacher_is_told_whose_extra_time_the_close_would_cut_off(school):
    school.student("Usual"), school.student("Slower", extra_time=50)
    fields = {"title": "T", "lessons": "quiz", "kind": "quiz", "minutes": 30}
    fields |= {"opens": "2099-01-01T09:00", "due": "2099-01-01T09:40"}
    page = school.teacher.sees(school.teacher.submit(school.url + "set/quiz", **fields))
    assert "too soon for 1 student to have all of their time, with any extra time: Slower." in page


def test_the_last_minute_is_not_called_thirty(school):
    quiz = school.assign("quiz", minutes=30, due=hours(0) + timedelta(seconds=56))
    page = school.student().sees(school.task(quiz))
    assert re.search(r"You have only 5\d seconds", page) and "30 minutes" not in page


def test_a_quiz_has_the_same_limit_on_questions_as_lessons(school):
    questions = "".join(f"## Question: q{n}\n\n{n} + 1?\n- right `{n + 1}`\n" for n in range(301))
    school.update("quiz.md", f"---\nkind: quiz\n---\n{questions}")
    fields = {"title": "T", "lessons": "quiz", "kind": "quiz", "due": "2099-01-01T09:40"}
    page = plain(text_of(school.teacher.post(school.url + "set/quiz", fields)))
    assert "301 questions, which is over 300" in page
