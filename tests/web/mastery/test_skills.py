"""Who knows what, on the teacher's pages and the student's."""

import re
from random import Random

import pytest
from school import OPEN, Person, Talk, hours, run_jobs, upload

from tutorloop.web import models, projections
from tutorloop.web.classes import classrooms
from tutorloop.web.mastery import knowledge


def lesson(skill, needs=""):
    head = f"---\nskills: {skill}\n" + (f"needs: {needs}\n" if needs else "") + "---\n"
    return (
        head + "## Question: q\nlet: a = 100..900\nWhat is @{a} + 1?\n- right `a + 1`\n- hint: Up."
    )


DIAGNOSTIC = "---\nkind: quiz\n---\n" + "".join(
    f"## Question: {skill}-{n}\nskills: {skill}\nWhat is {n} + 40?\n- right `{n + 40}`\n"
    for skill in ("halves", "ratio")
    for n in range(2)
)


@pytest.fixture
def room(school):
    for name, text in (
        ("first", lesson("halves")),
        ("second", lesson("ratio", "first")),
        ("check", DIAGNOSTIC),
    ):
        school.update(f"{name}.md", text)
    school.diagnostic = school.assign("diagnostic", lessons=["check"])
    return school


def diagnosed(room, results, name="Learner"):
    student = room.student(name)
    talk = room.begin(student, room.diagnostic)
    for right in results:
        talk.answer() if right else talk.say("0")
    return student


def test_mastery_follows_each_answer_and_only_the_first_try(room):
    student = room.student()
    talk, seen = room.begin(student, room.assign(lessons=["first", "second"])), []
    for reply in ("1", "2", None, "ready", None):
        talk.say(reply) if reply else talk.answer()
        seen.append(knowledge.mastery_of(student.seat).value("halves"))
    assert seen[0] == seen[1] == seen[2] == seen[3] < 0.5
    assert seen[4] > seen[3]
    stored = knowledge.mastery_of(student.seat)
    projections.rebuild([student.seat.id])
    assert knowledge.mastery_of(student.seat) == stored


def test_a_label_counts_towards_mastery(room):
    room.update("open.md", OPEN)
    student = room.student()
    talk = room.begin(student, room.assign(lessons=["open"]))
    talk.say("its molecules sit further apart")
    assert knowledge.mastery_of(student.seat).skills == {}
    one = talk.work.answers.get().id
    room.teacher.submit(room.url + "answers/open/floats", label="right", answer=one, latest=one)
    assert knowledge.mastery_of(student.seat).value("open") > 0.5


def test_the_heat_map_and_groups(room):
    diagnosed(room, [1, 1, 1, 1], "Able")
    weak, both = diagnosed(room, [1, 1, 0, 0], "<b>Weak"), diagnosed(room, [1, 0, 0, 0], "Both")
    page = room.teacher.get(room.url + "skills").content.decode()
    assert "&lt;b&gt;Weak" in page and re.search(r"Able.*?>[78]\d%\?<", page)
    groups = room.teacher.read(room.url + "skills/groups")
    assert "Able" not in groups
    for _ in range(2):
        room.teacher.submit(room.url + "skills/assign", skill="halves")
    made = room.classroom.assignments.get(title="Practice: halves")
    assert (made.lessons, list(made.students.all())) == (
        ["first"],
        [both.seat],
    )  # ratio builds on it
    assert "After each answer: wrong" in room.teacher.read(f"{room.url}students/{weak.seat.id}")


def test_a_student_is_pointed_to_what_they_need_but_not_past_a_deadline_or_quiz(room):
    student = diagnosed(room, [1, 1, 0])
    assert "Best next step" not in student.read("/")
    room.begin(student, room.diagnostic).say("0")
    assert "stronger at ratio" in student.read(room.task(room.diagnostic))
    talk = Talk(student, student.submit(f"/my/{room.classroom.id}/next"))
    assert (talk.stored.lessons, talk.work.assignment) == (("second",), None)
    homework = room.assign(lessons=["second"], opens=hours(5))
    assert "Best next step" not in student.read("/")
    homework.opens = None
    homework.save()
    assert (
        Talk(student, student.submit(f"/my/{room.classroom.id}/next")).work.assignment == homework
    )


def test_last_years_class_forecasts_this_years(room):
    random, rows = Random(0), ["Name,Exam score", "Nobody,50"]
    for number in range(60):
        results = [random.random() < 0.6 for _ in range(4)]
        diagnosed(room, results, f"Pupil N{number}")
        score = 30 + 4 * sum(results[:2]) + 20 * sum(results[2:]) + random.gauss(0, 3)
        rows.append(f'"N{number}, Pupil",{score:.0f}')
    new = classrooms.create_class(room.teacher.user, "Next", room.course, "UTC")
    room.teacher.submit(
        room.url + "forecast/scores", file=upload("e.csv", "\n".join(rows)), source="diagnostic"
    )
    assert "match no one student: 1 (Nobody)" in room.teacher.read(room.url + "forecast")
    run_jobs()
    assert "answers by 60 students" in room.teacher.read(room.url + "skills/map")
    model = room.classroom.fitted.get(kind="exam")
    assert not room.classroom.fitted.filter(kind="exam scores").exists()
    stranger = Person("teacher")
    theirs = classrooms.create_class(stranger.user, "Theirs", room.course, "UTC")
    assert (
        stranger.post(f"/classes/{theirs.id}/forecast/choose", {"model": model.id}).status_code
        == 404
    )

    room.classroom, room.url = new, f"/classes/{new.id}/"
    room.teacher.submit(room.url + "forecast/choose", model=model.id)
    room.diagnostic = room.assign("diagnostic", lessons=["check"])
    student = diagnosed(room, [0, 0, 0, 0])
    run_jobs()
    found = models.Forecast.objects.get(student=student.seat)
    assert found.predicted == pytest.approx(
        model.report["baseline"] + sum(p[2] for p in found.parts)
    )
    assert found.predicted == pytest.approx(30, abs=7)
    page = re.sub(r"<[^>]+>", "", room.teacher.read(f"{room.url}students/{student.seat.id}"))
    assert "should practise ratio first, then halves." in page
    home = student.read("/")
    assert "stronger at ratio" in home and "orecast" not in home
    room.teacher.submit(
        room.url + "skills/assign", skill=["ratio", "halves"], student=student.seat.id
    )
    assert student.seat.chosen_for.get().lessons == ["second", "first"]


def test_too_few_scores_give_a_reason_and_no_forecast(room):
    table = "halves,ratio,exam_score\n" + "\n".join(f"{n}0,50%,{n}" for n in range(10)).replace(
        "50%", "80"
    )
    room.teacher.submit(
        room.url + "forecast/scores", file=upload("e.csv", table), source="diagnostic"
    )
    run_jobs()
    assert "at least 30 students, and there are 10" in room.teacher.read(room.url + "forecast")
