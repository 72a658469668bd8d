"""Lessons that take a student's own words, and a student's own questions."""

import pytest
from helpers import Student, course_of, files_of, write_course

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course, load_course
from tutorloop.dialogue import Plan, Tutor
from tutorloop.errors import InputError
from tutorloop.policies import uniform

LESSON = """
    ## Explain

    **Density** (rho) is how much mass a thing has for its size.

    **Buoyancy** is why ice, being less dense than water, stays up.

    Salt water freezes at a colder temperature, since the salt gets in the way.

    ## Question: floats

    Why does ice float on water?

    - right "ice is less dense than water" or "it has a lower density than water": Yes.
    - almost "because of its density" (incomplete): What about its density?
    - wrong "there is air trapped inside it" or "it is full of air bubbles" (air): Even clear ice.
    - wrong "it is magnetic", if it says "magnet*" or "compass" (magnets): No magnets here.
    - tell: Water expands as it freezes.

    ## Question: sum

    What is 2 + 2?

    - right `4`
"""


@pytest.fixture
def student():
    return Student(course_of(LESSON))


@pytest.mark.parametrize(
    ("reply", "heard", "verdict"),
    [
        ("becuase the ice is less dense than the watter", "Yes.", "correct"),
        ("air bubbles are trapped inside", "Even clear ice.", "incorrect"),
        ("the poles magnetise it", "No magnets here.", "incorrect"),
        ("Because of its density!", "What about its density?", "unfinished"),
        ("its molecules sit further apart", "Water expands as it freezes.", "unsure"),
        ("why ice does float on water", "That's my question", "ambiguous"),
    ],
)
def test_each_class_has_its_branch(student, reply, heard, verdict):
    assert heard in student.says(reply)
    assert student.logged("answered")[0].verdict == verdict


@pytest.mark.parametrize(
    "reply",
    [
        "ice is more dense than water",
        "ice is not less dense than water",
        "water is less dense than ice",
    ],
)
def test_the_opposite_is_not_confirmed(student, reply):
    student.says(reply)
    assert student.logged("answered")[0].verdict != "correct"


def test_an_unsure_reply_is_quoted_as_text(student):
    student.says("its *molecules* sit [further](x) <b>apart</b>")
    assert "its *molecules* sit [further](x) <b>apart</b>" in student.heard


def test_a_quiz_reveals_nothing_and_leaves_part_marks_to_the_teacher():
    for reply in ("its molecules sit further apart", "because of the density it has"):
        student = Student(course_of("\n    ---\n    kind: quiz\n    ---" + LESSON))
        assert "expands" not in student.says(reply)
        assert student.logged("answered")[0].verdict == "unsure"


@pytest.mark.parametrize("reply", ["it goes up", "It'll rise.", "increases"])
def test_a_change_can_be_named_in_any_usual_way(reply):
    course = course_of('## Question: q\nUp or down?\n- right "increase"\n- wrong "decrease": No.')
    student = Student(course)
    assert student.says("it will go down") == "No."
    student.says(reply)
    assert student.logged("answered")[-1].verdict == "correct"


@pytest.mark.parametrize(
    ("asked", "heard"),
    [
        ("what's rho?", "how much mass"),
        ("wait, wat does densty mean", "how much mass"),
        ("I don't know what density is", "how much mass"),
        ("Why does salt water freeze colder?", "gets in the way"),
        ("what is buoyancy", "giving this question away"),
        ("so why does ice float?", "giving this question away"),
        ("who is Archimedes?", "can't find that"),
    ],
)
def test_a_students_question_is_dealt_with_and_the_lesson_resumes(student, asked, heard):
    assert heard in student.says(asked)
    assert student.heard.endswith("Why does ice float on water?")
    assert "less dense" not in student.heard
    student.answers()
    assert student.logged("closed")[0].unaided


def test_what_was_held_back_is_told_once_the_question_is_over(student):
    student.answers()
    assert "less dense" in student.says("what is buoyancy")


def test_a_question_that_the_course_cannot_answer_goes_to_the_teacher():
    student = Student(course_of(LESSON), plan=Plan(teacher=True))
    assert "passed it to your teacher" in student.says("who is Archimedes?")
    assert [flag.text for flag in student.logged("flagged")] == ["who is Archimedes?"]


@pytest.mark.parametrize("reply", ["is it 4?", "how about 4?", "what about 4"])
def test_an_answer_put_as_a_question_is_an_answer(student, reply):
    student.answers()
    student.says(reply)
    assert student.logged("answered")[-1].verdict == "correct"


def test_as_a_choice_each_branch_keeps_its_feedback():
    student = Student(
        course_of(LESSON.replace("    Why does", "    format: choices\n\n    Why does"))
    )
    assert "Choose the best answer" in student.heard
    assert student.says("there is air trapped inside it") == "Even clear ice."
    assert "Yes." in student.answers()


def test_a_random_format_is_logged_with_its_propensity():
    class Halves:
        def odds(self, point, subject, allowed, context):
            return uniform(allowed)

    seen = set()
    for seed in range(12):
        student = Student(course_of(LESSON), seed, tutor=Tutor(Halves()))
        decision = student.logged("decided")[-1]
        seen.add((decision.action, decision.propensity, "Choose the best" in student.heard))
    assert seen == {("words", 0.5, False), ("choices", 0.5, True)}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('- right "a b c", if it says "b"', "must not make an answer right"),
        ('- right "a b c", must say "*"', "must start with a word"),
        ('format: choices\n- right "a b c"', "can't become a choice"),
    ],
)
def test_mistakes_in_patterns_and_formats(line, message):
    course = build_course(files_of(f"## Question: q\nWhy?\n{line}", {}), {})
    assert message in course.findings[0].message


def test_the_circulation_course():
    course = load_course("circulation")
    report = check_course(course)
    assert report.errors + report.warnings == []
    assert sum(s.question.is_open for s in course.sections.values() if s.question) >= 15
    assert "model-written" in " ".join(course.credits)
    student = Student(course)
    for asking in ("what's TPR?", "whats TPR mean"):
        assert "oppose the flow" in student.says(asking)
    while student.at:
        student.answers()
    assert all(event.unaided for event in student.logged("closed"))


@pytest.mark.parametrize(
    ("example", "fault"), [("it is @{", "not closed"), ("it is @{a}", "no value")]
)
def test_a_mistake_in_any_example_is_found_before_a_student_meets_it(tmp_path, example, fault):
    lesson = f'## Question: why\n\nWhy?\n\n- right "it is less dense" or "{example}"\n- tell: So.'
    (found,) = check_course(course_of(lesson)).errors
    assert (found.line, fault in found.message) == (5, True)
    with pytest.raises(InputError, match=fault):
        load_course(write_course(tmp_path, lesson))
