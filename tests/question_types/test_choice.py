"""Choices."""

from helpers import Student, course_of

from tutorloop.dialogue import view


def test_choices_are_shuffled_with_their_feedback():
    course = course_of(
        "## Question: q\nshuffle: yes\nWhich is even?\n- [x] 4\n- [ ] 5\n  - wrong: Odd.\n- [ ] 7"
    )
    assert len({Student(course, seed).heard for seed in range(20)}) > 3
    for seed in range(5):
        student = Student(course, seed)
        five = next(b for b in view(course, student.chat.state).answers if b.endswith("5"))
        assert student.says(five) == "Odd."
