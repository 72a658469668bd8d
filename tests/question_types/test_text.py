"""Terms and own words, typed or put as a choice."""

import pytest
from helpers import Student, course_of, files_of, write_course
from sample_lessons import OPEN

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course, load_course
from tutorloop.dialogue import Tutor
from tutorloop.errors import InputError
from tutorloop.policies import uniform


@pytest.mark.parametrize("reply", ["it goes up", "It'll rise.", "increases"])
def test_a_change_can_be_named_in_any_usual_way(reply):
    course = course_of('## Question: q\nUp or down?\n- right "increase"\n- wrong "decrease": No.')
    student = Student(course)
    assert student.says("it will go down") == "No."
    student.says(reply)
    assert student.logged("answered")[-1].verdict == "correct"


def test_as_a_choice_each_branch_keeps_its_feedback():
    student = Student(
        course_of(OPEN.replace("    Why does", "    format: choices\n\n    Why does"))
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
        student = Student(course_of(OPEN), seed, tutor=Tutor(Halves()))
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


@pytest.mark.parametrize(
    ("example", "fault"), [("it is @{", "not closed"), ("it is @{a}", "no value")]
)
def test_a_mistake_in_any_example_is_found_before_a_student_meets_it(tmp_path, example, fault):
    lesson = f'## Question: why\n\nWhy?\n\n- right "it is less dense" or "{example}"\n- tell: So.'
    (found,) = check_course(course_of(lesson)).errors
    assert (found.line, fault in found.message) == (5, True)
    with pytest.raises(InputError, match=fault):
        load_course(write_course(tmp_path, lesson))


def test_own_words_are_not_guessed_at():
    lesson = '## Question: q\nHow?\n- right "count their pulse for a minute"\n- tell: Count it.'
    student = Student(course_of(lesson))
    assert "And here is mine:\nCount it." in student.says("help them sit and feel the wrist")
    assert (student.logged("finished")[0].right, "first time" in student.heard) == (0, False)
