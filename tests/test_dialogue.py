"""The engine: each test is a tiny lesson and its transcript."""

import pytest
from helpers import Student, course_of

from tutorloop import events
from tutorloop.dialogue import Plan, Reply, Start, State, Tutor, step, view
from tutorloop.errors import InputError
from tutorloop.policies import certain

SUM = """
    ## Explain

    Adding puts amounts together.

    ## Check: sum

    let: a = 2..9, b = 10..19
    first: a = 3, b = 14

    What is @{a} + @{b}?

    - right `a + b`: Yes.
    - wrong `b - a` (subtracts): You subtracted.
      - again: Still subtracting.
    - almost `a`: That's one of them.
    - hint: Start at @{b}.
    - hint: Count on @{a}.
    - tell: It is @{a + b}.
"""
ROCK = """
    ## Problem: rock

    let: mass = 0.5..3 by 0.5, height = 2..9, energy = mass * 9.8 * height
    first: mass = 2, height = 5

    A @{mass} kg rock falls @{height} m.

    ### Step: start

    skills: potential-energy

    What is its energy?

    - right `energy` in J, within 2%
    - tell: It has @{energy, 3 figures} J.

    ### Step: speed

    How fast does it land?

    - right `sqrt(2energy / mass)` in m/s, within 2%
    - tell: At @{sqrt(2energy / mass), 2 places} m/s.
"""


class Always:
    def __init__(self, *actions):
        self.actions = actions

    def odds(self, point, subject, allowed, context):
        return certain(next(a for a in self.actions if a in allowed), allowed, "test/1")


def test_feedback_depends_on_the_attempt_and_ends_with_the_worked_answer():
    student = Student(course_of(SUM))
    assert student.says("11") == "You subtracted."
    assert student.says("11") == "Still subtracting."
    assert "It is 17." in student.says("11")
    closed = student.logged("closed")[0]
    assert (closed.outcome, closed.attempts, closed.unaided) == ("told", 3, False)


def test_replies_that_are_not_answers_cost_no_attempt():
    student = Student(course_of(SUM))
    assert student.says("3") == "That's one of them."
    assert "a closing “)” is missing" in student.says("(17")
    assert "more than one answer" in student.says("17 or 18")
    assert "what the question gives you" in student.says("3 + 14")
    assert student.says("17").startswith("Yes.")
    assert student.logged("closed")[0].unaided


def test_hints_climb_and_a_hinted_answer_is_not_unaided():
    student = Student(course_of(SUM))
    assert student.says("hnit pls") == "Start at 14."
    assert student.says("can I have hint 2") == "Count on 3."
    assert "another hint" in student.says("hint")
    student.says("thanks for the hint, it's 17")
    closed = student.logged("closed")[0]
    assert (closed.outcome, closed.unaided) == ("solved", False)


def test_slips_are_diagnosed_without_a_branch():
    assert Student(course_of(SUM)).says("-17") == "Close! Check the sign."


def test_explain_again_returns_to_the_question():
    heard = Student(course_of(SUM)).says("i dont get it")
    assert "Adding puts amounts together." in heard
    assert heard.endswith("What is 3 + 14?")


@pytest.mark.parametrize("seed", range(20))
def test_an_example_never_shares_the_open_answer(seed):
    heard = Student(course_of(SUM), seed).says("another example")
    assert "It is " in heard
    assert "It is 17." not in heard


def test_an_authors_example_comes_first():
    student = Student(course_of(SUM + "\n    ## Example\n\n    1 + 1 = 2\n"))
    assert "1 + 1 = 2" not in student.heard
    assert "1 + 1 = 2" in student.says("example")
    assert "It is " in student.says("example")


@pytest.mark.parametrize(("reply", "outcome"), [("skip", "skipped"), ("just tell me", "told")])
def test_giving_up_shows_the_worked_answer(reply, outcome):
    student = Student(course_of(SUM))
    assert "It is 17." in student.says(reply)
    assert student.logged("closed")[0].outcome == outcome


@pytest.mark.parametrize("seed", range(20))
def test_practice_is_the_check_with_another_draw(seed):
    student = Student(course_of(SUM), seed)
    student.says("17")
    practice, check = student.logged("asked")
    assert (practice.role, check.role) == ("practice", "main")
    assert sum(map(int, check.values.values())) != 17


@pytest.mark.parametrize("seed", range(10))
def test_graded_work_never_offers_a_draw_whose_answer_was_shown(seed):
    course = course_of("## Check: c\nlet: a = 1..3\nDouble @{a}\n- right `2a`")
    student = Student(course, seed, plan=Plan(graded=True))
    student.says("skip", "skip", "skip")
    assert sorted(event.values["a"] for event in student.logged("asked")) == ["1", "2", "3"]
    assert student.chat.state.done


def test_a_draw_in_which_branches_coincide_is_drawn_again():
    course = course_of("## Question: q\nlet: a = 1..3\nDouble @{a}\n- right `2a`\n- wrong `a^2`")
    assert {Student(course, seed).logged("asked")[0].values["a"] for seed in range(40)} == {
        "1",
        "3",
    }


def test_decisions_are_logged_with_a_fixed_policy():
    student = Student(course_of(SUM + ROCK))
    student.answers(), student.answers()
    pacing, tactic = student.logged("decided")
    assert pacing.allowed == ["explain+practice", "explain", "practice", "neither"]
    assert (pacing.action, pacing.propensity, pacing.policy) == ("explain+practice", 1, "fixed/1")
    assert (tactic.subject, tactic.allowed, tactic.action) == (
        "lesson#start",
        ["ask", "tell"],
        "ask",
    )
    for event in student.chat.events:
        assert events.decode(events.encode(event)) == event
        assert event.course == student.chat.course.version


def test_a_policy_can_leave_out_the_explanation_and_practice_and_tell_steps():
    student = Student(course_of(SUM + ROCK), tutor=Tutor(Always("neither", "tell")))
    assert "Adding puts" not in student.heard
    assert "Adding puts" in student.says("explain")
    assert "It has 98.0 J." in student.says("17")
    assert [event.outcome for event in student.logged("closed")] == ["solved", "taught", "taught"]
    assert student.logged("finished")[0].asked == 1


def test_an_error_carried_forward_is_recognised_and_costs_nothing():
    student = Student(course_of(ROCK))
    student.says("49 J", "skip")
    assert "Your method is right" in student.says("7 m/s")
    assert "What are its units?" in student.says("9.9")
    student.says("35.6 km/h")
    assert student.logged("closed")[-1].unaided


def test_in_a_quiz_an_error_carried_forward_earns_the_mark():
    student = Student(course_of("    ---\n    kind: quiz\n    ---\n" + ROCK))
    assert "You got 1 out of 2." in student.says("49 J", "7 m/s")


def test_working_is_pointed_at():
    student = Student(course_of("## Question: q\nSolve $2x + 3 = 11$.\n- right `4`"))
    assert "Check line 2" in student.says("2x = 8\nx = 16")


def test_a_pause_waits():
    student = Student(course_of("## Explain\nOne.\n\n---\n\nTwo.\n\n---\n\nThree."))
    assert "Two." not in student.says("not yet")
    assert "One." in student.says("explain again")
    assert "Two." in student.says("yse")
    assert "One." not in student.says("huh?")


HELPED = """
    ## Question: q

    attempts: 5

    What is 6 × 7?

    - right `42`
    - else: Try [a smaller one](other.md#small).
"""
SMALL = "## Help: small\nWhat is 6 × 1?\n- right `6`"


def test_shared_help_returns_and_is_not_repeated():
    student = Student(course_of(HELPED, other=SMALL))
    assert student.chat.course.order == ("lesson",)
    assert student.says("1").endswith("What is 6 × 1?")
    assert student.says("6").endswith("\nWhat is 6 × 7?")
    assert "smaller" not in student.says("2")
    assert student.at == "lesson#q"


def test_a_whole_lesson_can_be_reviewed():
    other = "## Explain\nTimes is repeated adding.\n\n## Check: c\nWhat is 2 × 2?\n- right `4`"
    student = Student(course_of(HELPED.replace("#small", ""), other=other))
    assert "Times is repeated adding.\nWhat is 2 × 2?" in student.says("idk")
    assert student.says("4").endswith("What is 6 × 7?")
    assert not student.logged("finished")


def test_detours_that_link_to_each_other_end():
    other = SMALL + "\n- else: [b](#b)\n\n## Help: b\nAnd 6 × 2?\n- right `12`\n- else: [a](#small)"
    student = Student(course_of(HELPED, other=other))
    student.says(*["0"] * 12)
    assert student.chat.state.done


BRANCHING = """
    ## Question: q

    What is 2 − 5?

    - right `-3`
    - wrong `3` (sign-flip)

    ## Say

    when: score < 100%

    Low.

    ## Say

    when: made sign-flip and solved q

    Flipped.

    ## Say

    when: not missed q or finished lesson

    Clean.
"""


@pytest.mark.parametrize(
    ("replies", "said"),
    [(["-3"], ["Clean."]), (["3", "-3"], ["Low.", "Flipped."]), (["3", "skip"], ["Low."])],
)
def test_branches_on_score_and_history(replies, said):
    heard = Student(course_of(BRANCHING)).says(*replies)
    assert [word for word in ("Low.", "Flipped.", "Clean.") if word in heard] == said


def test_choices_are_shuffled_with_their_feedback():
    course = course_of(
        "## Question: q\nshuffle: yes\nWhich is even?\n- [x] 4\n- [ ] 5\n  - wrong: Odd.\n- [ ] 7"
    )
    assert len({Student(course, seed).heard for seed in range(20)}) > 3
    for seed in range(5):
        student = Student(course, seed)
        five = next(b for b in view(course, student.chat.state).answers if b.endswith("5"))
        assert student.says(five) == "Odd."


def test_with_two_options_there_is_one_attempt_and_ok_is_not_yes():
    student = Student(course_of("## Question: q\nIs 4 odd?\n- right no\n- wrong yes: Halve it."))
    assert student.says("ok") == "Is that a yes or a no?"
    assert "Halve it." in student.says("yeah")
    assert "The answer is no." in student.heard


def test_own_words_are_not_guessed_at():
    lesson = '## Question: q\nHow?\n- right "count their pulse for a minute"\n- tell: Count it.'
    student = Student(course_of(lesson))
    assert "And here is mine:\nCount it." in student.says("help them sit and feel the wrist")
    assert (student.logged("finished")[0].right, "first time" in student.heard) == (0, False)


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


def test_jumping_away_and_back_keeps_the_place_and_the_numbers():
    student = Student(course_of(SUM, other="## Say\nElsewhere.\n\n---"))
    student.says("17", "0")
    before = student.chat.state.stack[-1]
    assert "Elsewhere." in student.says("go to 2")
    assert "1. Lesson\n2. Other" in student.says("map")
    student.jumps("lesson")
    assert student.chat.state.stack[-1] == before


def test_every_button_is_understood():
    course = course_of(SUM)
    for button in view(course, Student(course).chat.state).requests:
        student = Student(course)
        student.says(button)
        assert not student.logged("answered")
        assert student.logged("helped") or student.logged("closed")


def test_the_tone_varies():
    lesson = "".join(f"## Question: q{n}\nType {n}\n- right `{n}`\n" for n in range(4))
    student = Student(course_of(lesson))
    assert len({student.says(str(n)).split("\n")[0] for n in range(4)}) == 4


def test_step_is_pure_and_guards_its_inputs():
    course = course_of(SUM)
    state, _, _ = step(course, State(seed=7), Start(time=0))
    before = state.dumps()
    assert step(course, state, Reply("17", time=5)) == step(course, state, Reply("17", time=5))
    assert state.dumps() == before
    with pytest.raises(InputError, match="another version"):
        step(course_of(SUM + "\n    ## Say\n\n    New."), state, Reply("17", time=5))
    with pytest.raises(InputError, match="at most 2,000"):
        step(course, state, Reply("1" * 2001, time=5))


def test_the_state_does_not_grow_with_the_turns():
    lesson = "".join(f"## Question: q{n}\nType {n}\n- right `{n}`\n" for n in range(300))
    student, sizes = Student(course_of(lesson)), []
    for _ in range(299):
        student.answers()
        sizes.append(len(student.chat.state.dumps()))
    assert max(sizes) < sizes[0] + 50
