"""The inbox of answers in students' own words."""

import re
import threading
from itertools import product

import pytest
from school import OPEN, Person, Talk, run_jobs, text_of, upload

from tutorloop import events, grading
from tutorloop.web import models
from tutorloop.web.chat import tutors
from tutorloop.web.classes import classrooms
from tutorloop.web.courses import catalogue

OWN = "its molecules sit further apart"
LIKE_IT = [
    f"{its} {parts} {verb} further apart"
    for its, parts, verb in product(
        ("all its", "the"), ("molecules", "particles"), ("are", "lie", "sit")
    )
]


@pytest.fixture
def room(school):
    school.update("open.md", OPEN)
    school.update("test.md", "\n    ---\n    kind: quiz\n    ---" + OPEN)
    school.homework = school.assign(lessons=["open"])
    school.page = school.url + "answers/open/floats"
    return school


def answer(room, reply, assignment=None):
    talk = room.begin(room.student("Zebedee"), assignment or room.homework)
    talk.heard = talk.say(reply)
    return talk


def label(room, page=None, who=None, **fields):
    """Labels the first group on the page."""
    who, page = who or room.teacher, page or room.page
    first = who.read(page).split("data-group")[1]
    ticked = re.findall(r'name="answer" value="(\d+)"', first)
    latest = re.search(r'name="latest" value="(\d+)"', first)[1]
    who.submit(page, **{"answer": ticked, "latest": latest} | fields)


def test_one_label_marks_a_group_and_undo_takes_it_back(room):
    talks = [
        answer(room, reply) for reply in (OWN, OWN.upper() + "!", "the molecules sit further apart")
    ]
    odd = answer(room, "frozen things are lighter")
    assert "your teacher will mark it" in odd.heard
    assert "Floats" in room.teacher.read(room.url + "inbox")
    assert "Zebedee" not in room.teacher.read(room.page)
    label(room, label="right")
    assert [talk.work.first for talk in (*talks, odd)] == [1, 1, 1, 0]
    room.teacher.submit(room.page, undo=1)
    lines = [grading.Sheet.loads(talk.stored.sheet).lines["open#floats"] for talk in talks]
    assert [(line.waiting, line.first) for line in lines] == [(True, None)] * 3
    assert not room.classroom.labels.exists()


def test_a_wrong_label_tells_the_student_why(room):
    talk = answer(room, OWN)
    label(room, label="air")
    assert talk.work.completion == 0
    assert "Clear ice floats." in talk.fetch().json()["messages"][-1]["text"]
    log = [(e.turn, events.decode(e.data)) for e in talk.stored.event_set.order_by("id")]
    rebuilt = grading.rebuild(log, catalogue.load(talk.stored.version_id))
    assert rebuilt.lines == grading.Sheet.loads(talk.stored.sheet).lines


def test_the_tutor_learns_from_labels_and_unlearns_on_undo(room):
    for reply in LIKE_IT:
        answer(room, reply)
    while room.classroom.answers.filter(batch=None).exists():
        label(room, label="right")
    run_jobs()
    assert "Yes." in answer(room, "the molecules stay further apart").heard
    assert "Its best guess" in room.teacher.read(room.page + "/accuracy")
    for batch in set(room.classroom.labels.values_list("batch", flat=True)):
        room.teacher.submit(room.page, undo=batch)
    run_jobs()
    assert "can't be sure" in answer(room, OWN).heard


def test_a_group_becomes_a_class_with_its_own_feedback(room):
    answer(room, "frozen things are lighter")
    label(room, new="", name="Cold is light", kind="wrong", feedback="Is <b>frozen</b> @{iron}?")
    run_jobs()
    talk = answer(room, "Frozen things are lighter.")
    assert talk.heard == "Is <b>frozen</b> @{iron}?"
    assert talk.work.answers.get().tag == "cold-is-light"


def test_the_tutors_own_marks_can_be_corrected(room):
    talk = answer(room, "because the ice is less dense than the water")
    assert talk.work.first == 1
    label(room, room.page + "?check", label="other")
    assert talk.work.first == 0


def test_a_quiz_answer_gets_partial_credit_and_no_feedback(room):
    quiz, page = room.assign("quiz", lessons=["test"]), room.url + "answers/test/floats"
    talk = answer(room, OWN, quiz)
    assert "expands" not in talk.heard
    label(room, page, label="incomplete")
    assert talk.work.first == 0.5
    room.teacher.submit(page, undo=1)
    label(room, page, label="air", credit=25)
    assert talk.work.first == 0.25
    assert "Clear ice" not in talk.fetch().content.decode()


def test_two_people_cannot_label_the_same_answers(room):
    answer(room, OWN)
    one = room.classroom.answers.get().id
    for name in ("right", "air"):
        room.teacher.submit(room.page, label=name, answer=one, latest=one)
    assert "already labelled" in room.teacher.read(room.page)
    assert room.classroom.labels.get().name == "right"


def test_an_assistant_labels_only_their_sections(room):
    talk, assistant = answer(room, OWN), Person("assistant")
    room.classroom.staff.create(user=assistant.user, teaches=False, whole_class=False)
    one = room.classroom.answers.get().id
    assert OWN not in assistant.read(room.page)
    assistant.submit(room.page, label="right", answer=one, latest=one)
    assert talk.work.first == 0


def test_labels_travel_as_a_table(room):
    answer(room, "=frozen things are lighter")
    label(room, new="", name="cold", kind="almost", feedback="And iron?")
    table = b"".join(room.teacher.get(room.url + "labels.csv"))
    assert b"'=frozen" in table
    other = classrooms.create_class(room.teacher.user, "Other", room.course, "UTC")
    for _ in range(2):
        room.teacher.submit(f"/classes/{other.id}/labels", file=upload("labels.csv", table))
    assert list(other.labels.values_list("text", "name")) == [
        ("=frozen things are lighter", "cold")
    ]
    assert other.added_classes.get().feedback == "And iron?"
    bad = upload("more.csv", "Question ID;Answer;Label\nopen#floats;a;Correct\nopen#floats;b;huh")
    assert "more.csv, row 3" in text_of(
        room.teacher.post(f"/classes/{other.id}/labels", {"file": bad})
    )
    assert other.labels.count() == 1


def test_next_term_keeps_what_was_learned_but_not_an_erased_students_words(room):
    talk = answer(room, OWN)
    label(room, label="right")
    run_jobs()
    new = classrooms.copy_class(room.classroom, room.teacher.user, "Next", 100)
    student = Person("student")
    new.enrolments.create(user=student.user, name="New")
    again = Talk(student, student.submit(f"/my/{new.id}/{new.assignments.get().id}"))
    assert "Yes." in again.say(OWN)
    room.teacher.submit(f"{room.url}students/{talk.work.student_id}/erase", sure="on")
    both = {"classroom__in": [room.classroom, new]}
    assert not models.Label.objects.filter(**both).exists()
    run_jobs()
    assert not any(
        b"further apart" in row.data for row in models.FittedModel.objects.filter(**both)
    )


def test_the_shared_model_is_fitted_once_there_are_enough_labels(room):
    things = "molecules particles atoms crystals bits pieces parts units".split()
    rows = [
        f"open#floats,{t} sit {w} apart,right"
        for t in things
        for w in ("well", "far", "wide", "more")
    ]
    rows += [
        f"test#floats,{t} are {w},incorrect" for t in things for w in ("cold", "blue", "wet", "odd")
    ]
    room.teacher.submit(
        room.url + "labels", file=upload("l.csv", "\n".join(["id,answer,label", *rows]))
    )
    run_jobs()
    assert room.classroom.fitted.filter(kind="text shared").exists()
    assert "Yes." in answer(room, "the molecules sit well apart in it").heard


def test_a_teacher_compares_formats(room):
    room.teacher.submit(room.page + "/format", format="choices")
    talk = room.begin(room.student(), room.homework)
    assert talk.fetch().json()["view"]["wants"] == "choice"
    talk.answer()
    room.teacher.submit(room.page + "/format", format="words")
    answer(room, "there is air trapped inside it").say("skip")
    page = re.sub(r"<[^>]+>", " ", room.teacher.read(room.page + "/accuracy"))
    assert re.search(r"Multiple choice\s+1\s+100%.*Own words\s+1\s+0%", page, re.S)


def test_with_no_free_slot_the_reply_waits_for_the_teacher_instead(room, monkeypatch):
    monkeypatch.setattr(tutors, "_SLOTS", threading.Semaphore(0))
    monkeypatch.setattr(tutors, "_PATIENCE", 0)
    assert "can't be sure" in answer(room, "because the ice is less dense than the water").heard
