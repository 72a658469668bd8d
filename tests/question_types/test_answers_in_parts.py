"""Matching, ordering, blanks, exact spelling and part marks."""

import pytest
from helpers import Student, course_of

from tutorloop import grading
from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.course.posing import pose
from tutorloop.dialogue import view

MATCH = "- match: Peru -> Lima\n- match: Chile → Santiago\n- match: -> Quito"
ORDER = "- order: egg\n- order: larva\n- order: adult"
BLANKS = '- blank "Lima"\n  - wrong "Cusco": That was the Incas\'.\n- blank `1500` within 1%: Good.'


def course(branches):
    return course_of(f"## Question: q\n\nWell?\n\n{branches}\n- tell: So.")


@pytest.mark.parametrize(
    ("branches", "reply", "verdict"),
    [
        *(
            (MATCH, r, "correct")
            for r in (
                "A, B",
                "ab",
                "2B 1A",
                "1-a, 2-b",
                "1. lima\n2. santiago",
                "Lima and Santiago",
            )
        ),
        (MATCH, "B, A", "incorrect"),
        (MATCH, "A", "no_answer"),
        *((ORDER, r, "correct") for r in ("a b c", "egg, larva, adult", "A then B then C")),
        (ORDER, "ACB", "incorrect"),
        *((BLANKS, r, "correct") for r in ("lima; 1,500", "Lima, 1,510", "1) Lima 2) 1500")),
        (BLANKS, "1500; Lima", "no_answer"),
        (BLANKS, "Lima; 1600", "incorrect"),
        ('exact: case\n\n- right "CO"', "Co", "incorrect"),
        ('exact: case\n\n- right "CO"', "I think it is CO.", "correct"),
        ('exact: yes\n\n- right "C++"', "c", "incorrect"),
        ("pick: one\n\n- [x] 2\n- [x] 4\n- [ ] 5", "B", "correct"),
        ("pick: several\n\n- [x] 2\n- [ ] 5", "A, B", "incorrect"),
    ],
)
def test_replies(branches, reply, verdict):
    made = course(branches)
    assert check_course(made).errors == []
    assert pose(made.sections["lesson#q"], {}).mark(reply)[0].verdict == verdict


@pytest.mark.parametrize("seed", range(12))
def test_an_order_is_never_shown_solved_and_its_buttons_add_up(seed):
    student = Student(made := course(ORDER), seed)
    assert view(made, student.chat.state).wants == "sequence"
    assert student.chat.state.stack[-1].order != [0, 1, 2]
    student.answers()
    assert student.logged("closed")[0].unaided


@pytest.mark.parametrize(
    ("branches", "reply", "heard", "credit"),
    [
        (MATCH, "Lima, Quito", "Look again at (2)", 0.5),
        (BLANKS, "Cusco; 1500", "Incas", 0.5),
        ("- right `4`\n- wrong `5` worth 25% (near): Close.", "5", "Close.", 0.25),
    ],
)
def test_a_first_answer_that_is_partly_right_earns_its_share(branches, reply, heard, credit):
    student = Student(made := course(branches))
    assert heard in student.says(reply)
    student.answers()
    sheet = grading.rebuild(enumerate(student.chat.events), made)
    assert sheet.lines["lesson#q"].credit("first") == credit


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        ("- match: Peru Lima", "no arrow"),
        (f"{ORDER}\n- blank `1`", "mixes"),
        (f"{MATCH}\n- wrong `1`", "doesn't fit"),
    ],
)
def test_mistakes(branches, message):
    assert (
        message
        in build_course({"a.md": f"## Question: q\n\nWell?\n\n{branches}"}, {}).findings[0].message
    )
