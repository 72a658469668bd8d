"""Nothing tells a student whether a value is right, unless that costs them the attempt."""

import pytest
from helpers import Student, course_of
from hypothesis import given
from hypothesis import strategies as st

from tutorloop import grading
from tutorloop.authoring.check import check_course
from tutorloop.dialogue import Plan, view

NUMBERS = st.sampled_from([42, 43, 44, -42, 420, 7])
TERMS = st.sampled_from(
    ["nitrate", "nitrite", "increase", "decrease", "right", "left", "right atrium", "left atrium"]
)
WRAPPINGS = st.sampled_from(
    "{0}|why not {0}?|is it {0}?|what about {0}?|why is it {0}?|what if it's {0}?|how is it {0}?"
    "|when it is {0}?|{0}+0|{0}%|{0}.00|{0}/1|2x = 2*{0}|x = {0}|{0} J|{0} kg|{0}x|{0}n + 1"
    "|{0} or 1|not {0}|no, {0}|ok {0}|wait {0}|it will {0}|it is the {0}|{0}s|{0}e|{0}; 5|{0}+0; 5"
    "|5; {0}|{0} 5 repeat|repeat {0}|{0}\n{0}|{0} × 1 = {0}|{0}/3".split("|")
)
REQUESTS = st.sampled_from(["back", "skip", "hint", "idk", "I was right", "A", "B", "yes", "ok"])
KINDS = {
    "number": "What is it?\n- right `{n}`",
    "fraction": "What is it?\n- right `{n}/101`",
    "units": "What is it?\n- right `{n}` in J",
    "rounded": "What is it?\n- right `{n}` to 2 decimal places",
    "formula": "What is it?\n- right `{n}n + 1`",
    "term": 'What is it?\n- right "{term}"',
    "blanks": "It is ___ and ___.\n- blank `{n}`\n- blank `5`",
    "word blanks": 'It is ___ and ___.\n- blank "{term}"\n- blank `5`',
    "choice": "Which?\n- [{a}] this\n- [{b}] that",
}
KEYS = st.tuples(NUMBERS, TERMS)
REPLIES = st.one_of(REQUESTS, st.builds(str.format, WRAPPINGS, NUMBERS | TERMS))


def question(kind, key, name="q"):
    (n, term), ticks = key, ("x", " ") if key[0] % 2 else (" ", "x")
    return (
        f"## Question: {name}\n\n{KINDS[kind].format(n=n, term=term, a=ticks[0], b=ticks[1])}\n\n"
    )


@given(
    st.lists(st.sampled_from([*KINDS]), min_size=2, max_size=3),
    KEYS,
    KEYS,
    st.lists(REPLIES, min_size=3),
)
def test_two_quizzes_that_differ_only_in_the_key_are_alike(kinds, one, other, replies):
    students = []
    for key in (one, other):
        questions = [question(kind, key, f"q{at}") for at, kind in enumerate(kinds)]
        extra = "## Question: extra\nwhen: missed q0\n\nAnd this?\n- right `1`\n"
        course = course_of("---\nkind: quiz\nback: yes\n---\n" + "".join(questions) + extra)
        students.append(Student(course, plan=Plan(("lesson",), graded=True, teacher=True)))
    for reply in replies:
        heard = [student.says(reply) for student in students]
        assert len({student.chat.state.done for student in students}) == 1
        if students[0].chat.state.done:
            break
        assert heard[0] == heard[1]
        assert view(students[0].chat.course, students[0].chat.state) == view(
            students[1].chat.course, students[1].chat.state
        )


@pytest.mark.parametrize("kind", ["number", "term", "blanks", "word blanks"])
@given(WRAPPINGS, st.sampled_from([((42, "oxygen"), (57, "carbon")), ((7, "right"), (9, "left"))]))
def test_in_a_lesson_a_wrong_guess_is_never_free_where_the_right_one_would_earn(
    kind, wrapping, keys
):
    for guessed, other in (keys, keys[::-1]):
        reply = wrapping.format(guessed["term" in kind or "word" in kind])
        lucky, unlucky = (Student(course_of(question(kind, key))) for key in (guessed, other))
        lucky.says(reply), unlucky.says(reply)
        if unlucky.at:
            unlucky.answers()
        assert not (first_mark(lucky) == first_mark(unlucky) == 1)


def first_mark(student):
    sheet = grading.rebuild(enumerate(student.chat.events), student.chat.course)
    return sheet.lines["lesson#q"].first


def quiz(body):
    return Student(course_of(f"---\nkind: quiz\n---\n## Question: q\n\n{body}"))


@pytest.mark.parametrize(
    ("key", "first", "second", "mark"),
    [
        ("`42`", "42+0", "42", 1),
        ("`42`", "42+0", "42+0", 0),
        ("`42`", "42%", "42", 1),
        ("`98` in J", "98", "98 J", 1),
        ("`1/3`", "0.333", "1/3", 1),
        ("`1/2`", "50%", "50%", 1),
        ("`2n + 1`", "2x + 1", "2n + 1", 1),
    ],
)
def test_a_quiz_asks_once_about_how_an_answer_is_written(key, first, second, mark):
    student = quiz(f"What is it?\n- right {key}")
    assert "Give me" in student.says(first)
    assert f"You got {mark} out of 1" in student.says(second)


def test_a_misspelt_term_in_a_quiz_waits_for_a_person():
    heard = quiz('Which ion?\n- right "nitrate"').says("nitrite")
    assert "Your score is 0%. I couldn't mark 1 of your answers" in heard


def test_a_quiz_gives_part_marks_and_weights_in_the_chat():
    student = quiz("difficulty: 3\n\n___, ___, ___\n- blank `3`\n- blank `4`\n- blank `5`")
    assert "You got 2 out of 3. That's 67%." in student.says("3; 4; 6")


def test_check_says_when_a_quiz_must_leave_a_section_out():
    text = "---\nkind: quiz\n---\n" + question("number", (1, "")) + "## Say\nwhen: missed q\n\nOh."
    assert any("never plays" in w.message for w in check_course(course_of(text)).warnings)


def test_it_will_go_down_is_no_free_guess_at_increase():
    student = Student(course_of(question("term", (0, "increase"))))
    student.says("it will go down", "it will go up")
    assert first_mark(student) == 0


@pytest.mark.parametrize(
    "answers", ['- right "osmosis"', "- [x] osmosis\n- [ ] respiration", '- blank "osmosis"']
)
def test_asking_what_each_candidate_means_does_not_pick_out_the_right_one(answers):
    terms = "**Osmosis** moves water.\n\n**Respiration** frees energy.\n\nA **beaker** is a glass."
    prompt = "What swells a chip in a beaker?" + " ___" * ("blank" in answers)
    student = Student(
        course_of(f"## Explain\n\n{terms}\n\n## Question: q\n\n{prompt}\n\n{answers}")
    )
    while student.at != "lesson#q":
        student.says("ready")
    for term in ("osmosis", "respiration"):
        assert "without giving this question away" in student.says(f"what is {term}?")
    assert "is a glass" in student.says("what is a beaker?")


def test_a_changed_quiz_answer_is_no_longer_a_mistake():
    student = Student(course_of("---\nkind: quiz\nback: yes\n---\n" + question("number", (7, ""))))
    student.says("1", "back", "7")
    sheet = grading.rebuild(enumerate(student.chat.events), student.chat.course)
    assert sheet.lines["lesson#q"].mistakes == []


def test_a_quiz_gives_nothing_away_until_the_end():
    quiz = (
        "---\nkind: quiz\n---\n## Question: a\n1 + 1?\n- right `2`\n- wrong `3`: No!\n- hint: Two"
    )
    student = Student(course_of(quiz + "\n## Question: b\n2 + 2?\n- right `4`"))
    assert "can't help during the quiz" in student.says("hint")
    assert [message.kind for message in student.chat.reply("3")] == ["say", "question"]
    assert (
        "You got 1 out of 2. That's 50%.\nLet's go over the others.\n1 + 1?\nThe answer is 2."
        in student.says("4")
    )
