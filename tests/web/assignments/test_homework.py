"""Assignments, quizzes, review and grades."""

import re
from datetime import UTC, datetime

import pytest
from school import LESSON, QUIZ, Person, Talk, hours, later, text_of

from tutorloop import events, grading
from tutorloop.files.tables import parse_table
from tutorloop.policies import FixedPolicy, certain
from tutorloop.web import models
from tutorloop.web.courses import catalogue


def marks(talk):
    work = talk.work
    return work.completion, work.score(work.assignment)


def test_completion_and_the_unaided_score_are_separate(school):
    talk = school.begin(school.student(), school.assign())
    talk.say("hint")
    assert marks(talk.finish()) == (1, 0.5)
    assert "100% · 50%" in school.teacher.read(school.url + "gradebook")


def test_a_student_who_only_asks_for_hints_earns_nothing(school):
    talk = school.begin(school.student(), school.assign())
    for _ in range(40):
        talk.say("hint")
    assert (talk.done, marks(talk)) == (True, (0, 0))


@pytest.mark.parametrize("giving_up", ["skip", "show me the answer"])
def test_a_shown_answer_earns_nothing_until_a_fresh_draw_is_solved(school, giving_up):
    talk = school.begin(school.student(), school.assign(counts="best"))
    shown = re.search(r"answer is (\d+)", talk.say(giving_up))[1]
    talk.say(shown)
    assert marks(talk) == (0, 0)
    talk.answer()
    assert marks(talk) == (0.5, 0)
    talk.say(giving_up)  # this one has no other draw
    talk.say("", lesson="lesson")
    assert marks(talk.finish()) == (0.5, 0.5)


def test_the_first_run_counts_unless_the_teacher_says_otherwise(school):
    assignment = school.assign()
    talk = school.begin(school.student(), assignment)
    talk.say("1")
    talk.finish().say("", lesson="lesson")
    assert marks(talk.finish()) == (1, 0.5)
    school.teacher.submit(
        f"{school.url}assignments/{assignment.id}/edit", title="T", counts="latest"
    )
    assert marks(talk) == (1, 1)


def test_a_step_that_the_tutor_tells_never_lowers_a_grade(school, monkeypatch):
    steps = "## Problem: p\nSums.\n### Step: a\n1+1?\n- right `2`\n### Step: b\n2+2?\n- right `4`"
    school.update("lesson.md", steps)

    def odds(self, point, subject, allowed, context):
        return certain("tell" if subject.endswith("#a") else allowed[0], allowed, "test")

    monkeypatch.setattr(FixedPolicy, "odds", odds)
    assert marks(school.begin(school.student(), school.assign()).finish()) == (1, 1)


def test_dates_are_in_the_classes_time_zone_and_are_checked(school):
    fields = {"title": "T", "lessons": "lesson", "counts": "first", "due": "2031-07-01T09:00"}
    school.teacher.submit(school.url + "set/lessons", **fields)
    assert school.classroom.assignments.get().due == datetime(2031, 7, 1, 8, tzinfo=UTC)
    assert "1 Jul 2031, 09:00" in school.student().read("/")
    for change, message in (
        ({"opens": "2031-07-02T09:00"}, "later than when it opens"),
        ({"due": "2031-03-30T01:30"}, "couldn’t be interpreted"),  # the clocks skip that hour
    ):
        assert message in text_of(school.teacher.post(school.url + "set/lessons", fields | change))


def test_who_may_start_and_when(school):
    section = school.classroom.sections.create(name="Early")
    early, other = school.student(section=section), school.student()
    assignment = school.assign(opens=hours(2))
    assignment.dates.create(section=section, opens=hours(-1))
    assert "Coming up" in other.read("/")
    assert other.submit(school.task(assignment)) == "/"
    talk = school.begin(early, assignment)
    assert "Carry on" in early.read("/")
    assert school.begin(early, assignment).id == talk.id
    chosen = school.assign(everyone=False)
    chosen.students.add(early.seat)
    assert other.post(school.task(chosen)).status_code == 404
    assert "not set" in school.teacher.read(school.url + "gradebook")


def test_an_extension_lifts_lateness(school):
    student, assignment = school.student(), school.assign(due=hours(-1))
    school.begin(student, assignment).finish()
    assert ">late<" in school.teacher.read(school.url + "gradebook")
    extend = f"{school.url}students/{student.seat.id}/extend/{assignment.id}"
    school.teacher.submit(extend, due="2099-01-01T09:00")
    assert ">late<" not in school.teacher.read(school.url + "gradebook")


def test_a_quiz_is_weighted_scored_by_skill_and_taken_once(school):
    student, quiz = school.student(), school.assign("diagnostic")
    talk = school.begin(student, quiz)
    assert "no going back" in talk.say("3", "back")
    school.begin(student, quiz).say("31329")  # resumed, as on another device
    assert marks(talk) == (0.5, 0.75)
    assert re.search(r"Adding.*>0%.*Powers.*100%", student.read(school.task(quiz)), re.S)
    assert "already taken" in talk.say("", lesson="quiz")


def test_keys_stay_hidden_until_the_quiz_has_closed_for_everyone(school):
    student, slow, quiz = school.student(), school.student(), school.assign("pretest")
    talk = school.begin(student, quiz)
    talk.say("hint", "example", "show me the answer", "1")

    def leaks():
        seen = student.read(school.task(quiz)) + talk.fetch().content.decode()
        return "SECRET" in seen or "31329" in seen

    assert not leaks()
    extension = quiz.dates.create(student=slow.seat, due=hours(1))
    models.Assignment.objects.filter(id=quiz.id).update(due=hours(-1))
    assert not leaks()
    extension.delete()
    again = school.assign("posttest")
    assert not leaks()
    again.delete()
    assert leaks()
    assert slow.submit(school.task(quiz)) == "/"


def test_guests_are_not_given_a_quiz_that_a_class_has_been_set(school):
    school.teacher.submit(f"/courses/{school.course.slug}/guests", guests="on")
    school.assign("quiz")
    begun = Person().post("/api/conversations", {"course": school.course.slug}, "application/json")
    assert [lesson["id"] for lesson in begun.json()["lessons"]] == ["lesson"]


@pytest.mark.parametrize(("extra", "score"), [(0, 0.25), (50, 1)])
def test_a_time_limit_with_extra_time(school, monkeypatch, extra, score):
    talk = school.begin(school.student(extra_time=extra), school.assign("quiz", minutes=10))
    assert talk.fetch().json()["seconds_left"] == pytest.approx(600 + 6 * extra, abs=30)
    talk.say("2")
    later(monkeypatch, 12 * 60)
    assert ("Time's up" in talk.say("31329")) == (score < 1)
    assert (talk.done, marks(talk)[1]) == (True, score)


def test_an_author_can_allow_going_back_or_feedback(school):
    school.update("quiz.md", QUIZ.replace("kind: quiz", "kind: quiz\n    back: yes"))
    talk = school.begin(school.student(), school.assign("quiz"))
    assert "hand in" in talk.say("3", "31329")
    assert talk.say("back", "back").endswith("1 + 1?")
    assert "You got 4 out of 4. That's 100%." in talk.say("2", "skip", "ready")
    assert marks(talk) == (1, 1)
    school.update("quiz.md", QUIZ.replace("kind: quiz", "kind: quiz\n    feedback: yes"))
    heard = school.begin(school.student(), school.assign("quiz")).say("2", "1")
    assert ("Not " in heard, "SECRET" in heard) == (True, False)


def test_the_pretest_score_reaches_later_decisions(school):
    school.update("lesson.md", "## Explain\nHi\n" + LESSON.split("---")[2].replace("    ", ""))
    student = school.student()
    school.begin(student, school.assign("pretest")).say("2", "1")
    talk = school.begin(student, school.assign())
    decided = events.decode(talk.stored.event_set.get(kind="decided").data)
    assert decided.context["pretest"] == 0.25


def test_review_comes_due_with_fresh_draws_and_then_spaces_out(school, monkeypatch):
    student, assignment = school.student(), school.assign()
    assert student.submit(f"/my/{school.classroom.id}/practise", lesson="lesson") == "/"
    school.begin(student, assignment).finish()
    assert "to keep fresh" not in student.read("/")
    first = student.seat.reviews.get().due - hours(0)
    later(monkeypatch, first.total_seconds() + 60)
    student.force_login(student.user)
    assert "1 lesson to keep fresh" in student.read("/")
    talk = Talk(student, student.submit(f"/my/{school.classroom.id}/review"))
    assert "+ 1?" in talk.fetch().json()["messages"][-1]["text"]
    talk.answer()
    assert talk.done
    assert student.seat.reviews.get().due - hours(0) > first


def test_practice_goes_on_until_three_in_a_row(school):
    student = school.student()
    graded = school.begin(student, school.assign()).finish()
    talk = Talk(student, student.submit(f"/my/{school.classroom.id}/practise", lesson="lesson"))
    talk.answer(), talk.answer(), talk.say("skip"), talk.answer(), talk.answer()
    assert not talk.done
    assert "mastered" in talk.answer()
    assert marks(graded) == (1, 1)


def test_the_teacher_sees_who_is_stuck_and_the_wrong_answers(school):
    assignment = school.assign()
    talk = school.begin(school.student("Struggler"), assignment)
    drawn = int(re.search(r"is (\d+)", talk.fetch().json()["messages"][-1]["text"])[1])
    talk.say(str(drawn - 1), "idk")
    assert "Struggler" not in school.teacher.read(school.url)
    talk.say("5")
    assert "Struggler" in school.teacher.read(school.url)
    page = school.teacher.read(f"{school.url}assignments/{assignment.id}/lesson/drawn")
    assert all(
        part in page for part in ("Subtracts: 1 student", f">{drawn - 1}<", "Shown the answer")
    )
    talk.answer()
    assert "Struggler" not in school.teacher.read(school.url)


def test_a_disputed_mark_is_answered_in_the_chat_and_overridden(school):
    student = school.student()
    talk = school.begin(student, school.assign())
    talk.say("17")
    assert "asked your teacher" in talk.say("I think I was right")
    assert "“17”" in school.teacher.read(school.url + "inbox")
    turn = talk.stored.turn
    school.teacher.submit(
        f"{school.url}inbox/{talk.work.flags.get().id}", answer="<b>Fair</b>", mark="right"
    )
    assert talk.fetch("/news").json()["unread"]
    assert "Your teacher has replied" in student.read("/")
    transcript = talk.fetch().json()
    assert transcript["messages"][-1]["html"] == "<p>&lt;b&gt;Fair&lt;/b&gt;</p>"
    assert (transcript["turn"], marks(talk)) == (turn, (0.5, 0.5))
    assert "Set the mark for lesson#drawn to 100%" in school.teacher.read(school.url + "settings")
    school.teacher.submit(f"{school.url}work/{talk.id}/lesson/drawn", credit="")
    assert marks(talk) == (0, 0)


def test_questions_and_distress_reach_the_teacher_and_cost_nothing(school):
    talk = school.begin(school.student(), school.assign())
    assert "What would you like to ask" in talk.say("Ask the teacher")
    assert "passed that on" in talk.say("is it 5?")
    assert "nobody is watching this chat live" in talk.say("i want to die")
    assert marks(talk.finish()) == (1, 1)
    inbox = school.teacher.read(school.url + "inbox")
    assert inbox.index("i want to die") < inbox.index("is it 5?")
    assert "may show that a student is in distress" in school.teacher.read(school.url)


def test_own_words_earn_nothing_until_they_are_marked(school):
    words = (
        '## Question: why\nWhy?\n- right "it has equal steps"\n## Question: b\n1+1?\n- right `2`'
    )
    school.update("lesson.md", words)
    talk = school.begin(school.student(), school.assign())
    talk.say("the gaps all match up", "2")
    assert (marks(talk), talk.work.waiting) == ((0.5, 0.5), 1)
    one = talk.work.answers.get().id
    school.teacher.submit(f"{school.url}answers/lesson/why", label="right", answer=one, latest=one)
    assert (marks(talk), talk.work.waiting) == ((1, 1), 0)


def test_regrading_previews_then_applies_and_only_lowers_if_asked(school):
    school.update("lesson.md", LESSON.replace("`42`", "`24`"))
    assignment = school.assign()
    wronged, lucky = (
        school.begin(school.student(name), assignment) for name in ("Wronged", "Lucky")
    )
    wronged.answer(), wronged.say("42", "skip"), lucky.finish()
    before = list(wronged.stored.event_set.values_list("id", "data"))
    school.update("lesson.md", LESSON)
    url = f"{school.url}assignments/{assignment.id}/lesson/fixed/regrade"
    preview = text_of(school.teacher.post(url))
    assert re.search(r"Wronged.*50%.*100%", preview, re.S)
    assert ("Lucky" in preview, marks(wronged)) == (False, (0.5, 0.5))
    school.teacher.submit(url, apply="")
    assert (marks(wronged), marks(lucky)) == ((1, 1), (1, 1))
    assert "No mark would change" in text_of(school.teacher.post(url))
    school.teacher.submit(url, apply="", lower="on")
    assert marks(lucky) == (0.5, 0.5)
    assert set(before) < set(wronged.stored.event_set.values_list("id", "data"))
    assert "Regraded lesson#fixed" in school.teacher.read(school.url + "settings")
    for talk in (wronged, lucky):  # the log alone gives the same marks
        log = [(e.turn, events.decode(e.data)) for e in talk.stored.event_set.order_by("id")]
        rebuilt = grading.rebuild(log, catalogue.load(talk.stored.version_id))
        assert rebuilt.lines == grading.Sheet.loads(talk.stored.sheet).lines


def test_another_go_sets_the_first_aside(school):
    student, quiz = school.student(), school.assign("quiz")
    first = school.begin(student, quiz)
    first.say("0", "0")
    school.teacher.submit(f"{school.url}work/{first.id}/again")
    assert first.fetch().status_code == 401
    school.begin(student, quiz).finish()
    assert "100% · 100%" in school.teacher.read(school.url + "gradebook")
    school.teacher.submit(f"{school.url}work/{first.id}/count")
    assert "0% · 0%" in school.teacher.read(school.url + "gradebook")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_exports_match_the_screen_and_hold_no_formulas(school, kind):
    assignment = school.assign()
    talk = school.begin(school.student('=HYPERLINK("x")', school_id="+1+1"), assignment)
    talk.say("hint"), talk.finish(), school.student("Émile")
    assert "100% · 50%" in school.teacher.read(school.url + "gradebook")
    data = school.teacher.get(f"{school.url}gradebook.{kind}").content
    table = parse_table(f"grades.{kind}", data, [["name"]])
    guard = "'" if kind == "csv" else ""  # in XLSX, a formula would read back as its result
    assert list(zip(*table.columns, strict=True)) == [
        (f'{guard}=HYPERLINK("x")', f"{guard}+1+1", "", "100", "50", "finished"),
        ("Émile", "", "", "", "", "not started"),
    ]
