"""A class with a language model, and students' profiles."""

import json
import threading

import pytest
from django.db import connection
from model_server import Scripted
from sample_lessons import PROBLEM

from tutorloop.web import models
from tutorloop.web.chat import language_model
from tutorloop.web.students import records

FAIR = "What does each part of the story tell you?"


@pytest.fixture
def model(monkeypatch):
    scripted = Scripted(FAIR)
    setup = language_model.ModelSetup(scripted, threading.BoundedSemaphore(1), 3, 4)
    monkeypatch.setattr(language_model, "setup", lambda: setup)
    monkeypatch.setenv("TUTORLOOP_LLM_CAPABLE", "yes")
    return scripted


@pytest.fixture
def task(school):
    school.update("pens.md", PROBLEM)
    return school.assign(lessons=["pens"])


def test_a_profile_from_questions_changes_the_lesson_and_can_be_cleared(school, task):
    student = school.student()
    student.submit("/my/profile", interests="bees", understanding="global")
    assert "Show the whole plan" in student.read("/my/profile")
    assert "whole plan" in school.begin(student, task).fetch().content.decode()
    exported = records.export_student(student.user, student.user.enrolment_set.all())
    assert json.loads(exported)["account"]["profile"]["interests"] == "bees"
    student.submit("/my/profile", delete="")
    assert not models.StoredProfile.objects.filter(user=student.user).exists()


def test_a_model_infers_the_style_and_writes_the_strategy(school, task, model):
    model.text = lambda sent: "sensory, active, global" if "Felder" in str(sent) else "Use hives."
    student = school.student("Zebedee Quill")
    student.submit("/my/profile", about="I'm zebedee. I like doing.", processing="reflective")
    assert "zebedee" not in str(model.asked).lower()
    assert language_model.profile_of(student.seat.id).styles == ("sensory", "reflective", "global")
    school.begin(student, task).say("16")
    assert "Use hives." in model.asked[-1][0]["content"]


def test_a_description_is_not_lost_when_the_model_is_down(school, model):
    model.text = None
    page = school.student().post("/my/profile", {"about": "I like puzzles"}).content.decode()
    assert ("read just now" in page, "I like puzzles" in page) == (True, True)


def test_no_name_or_private_note_reaches_the_model_and_the_teacher_reads_it_all(
    school, task, model
):
    school.student("Ottoline Marsh", school_id="7712345")
    talk = school.begin(school.student("Zebedee"), task)
    talk.say("ask the teacher: things are bad at home")
    model.text = lambda _: "In a transaction." if connection.in_atomic_block else FAIR
    assert FAIR in talk.say("Ottoline 7712345 told Zebedee to say this")
    sent = str(model.asked).lower()
    assert [word for word in ("ottoline", "zebedee", "7712345", "at home") if word in sent] == []
    page = school.teacher.read(f"{school.url}work/{talk.id}")
    assert (FAIR in page, "Worded by" in page) == (True, True)


def test_caps_for_a_student_and_a_class(school, task, model):
    talks = [school.begin(school.student(), task) for _ in range(2)]
    worded = [[FAIR in talk.say("hmm well then") for _ in range(4)] for talk in talks]
    assert worded == [[True, True, True, False], [True, False, False, False]]


def test_with_no_free_slot_a_turn_is_plain_at_once(school, task, model):
    talk = school.begin(school.student(), task)
    with language_model.setup().slots:
        assert talk.say("16") == "That adds boxes to pens."


def test_a_teacher_can_turn_it_off(school, task, model):
    school.teacher.submit(f"{school.url}settings", name="9B", time_zone="UTC")
    school.begin(school.student(), task).say("16")
    assert model.asked == []
