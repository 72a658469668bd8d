"""An unmarked answer waits, and a corrected mark reaches every screen."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from school import OPEN, QUIZ, Talk, run_jobs, text_of, upload

from tutorloop.course import find_course
from tutorloop.files.tables import parse_table
from tutorloop.web import models
from tutorloop.web.classes import classrooms
from tutorloop.web.courses import catalogue
from tutorloop.web.mastery import knowledge

OWN = "its molecules sit further apart"
BLANKS = (
    "---\nkind: quiz\n---\n## Question: run\n\n___, ___, ___\n- blank `3`\n- blank `7`\n- blank `5`"
)
PAIRS = "---\nkind: quiz\n---\n## Question: run\n\nMatch.\n" + "".join(
    f"- match: {pair}\n" for pair in ("Peru -> Lima", "Chile -> Quito", "Cuba -> Havana")
)


@pytest.fixture
def room(school):
    school.update("open.md", OPEN)
    school.homework = school.assign(lessons=["open"])
    return school


def label(school, talk, name, page="open/floats"):
    one = talk.work.answers.order_by("id")[0].id
    school.teacher.submit(f"{school.url}answers/{page}", label=name, answer=one, latest=one)


def mastery(talk, skill="open"):
    return knowledge.mastery_of(talk.work.student).value(skill)


def test_filler_in_a_quiz_is_not_full_marks(school, monkeypatch):
    monkeypatch.setattr(
        "tutorloop.web.labelling.markers.judge", lambda *_: None
    )  # as with no model
    school.course.version_id = catalogue.store(find_course("circulation"), "c", trusted=True)
    school.course.save()
    student, quiz = school.student("Filler"), school.assign("quiz")
    talk = school.begin(student, quiz)
    for is_sum in (False, True, False, True, False, False):
        heard = talk.answer() if is_sum else talk.say("asdf qwer zxcv")
    assert "Your score is 25% so far, with 4 to be marked." in heard
    for page in (student.sees("/"), student.sees(school.task(quiz))):
        assert "25% so far, 4 to be marked" in page
    for page in ("", "gradebook", f"students/{student.seat.id}", f"work/{talk.id}"):
        assert "25% so far, 4 to be marked" in school.teacher.sees(school.url + page)
    assert '33,25,"finished, 4 to be marked"' in school.teacher.read(school.url + "gradebook.csv")
    label(school, talk, "right", "quiz/missing-beats")
    assert talk.said.endswith("Your score is 38% so far, with 3 to be marked.")


def test_waiting_earns_no_praise_streak_or_mastery(room):
    student = room.student()
    talk = room.begin(student, room.homework)
    heard = talk.say(OWN)
    assert "still to be marked by your teacher: 1" in heard
    assert not re.search("first time|without a slip|look easy|👏", heard)
    assert "0% complete, 0% right on your own so far, 1 to be marked" in student.sees("/")
    practice = Talk(student, student.submit(f"/my/{room.classroom.id}/practise", lesson="open"))
    practice.answer(), practice.answer(), practice.say(OWN), practice.answer()
    assert not practice.done
    assert "mastered" not in practice.say(OWN, OWN)
    assert practice.done
    assert knowledge.mastery_of(student.seat).of("open").answers == 3


def test_a_student_hears_that_a_waiting_answer_was_right(room):
    student = room.student()
    talk = room.begin(student, room.homework)
    talk.say(OWN)
    assert talk.fetch("/news").json() == {"unread": False, "awaiting": True}
    label(room, talk, "right")
    assert "Your teacher has replied in “My lessons”" in student.read("/")
    assert talk.said.endswith(f"Your answer “{OWN}” is right. Yes.")
    assert talk.fetch("/news").json() == {"unread": False, "awaiting": False}


def test_a_correction_leaves_mastery_as_if_it_had_been_right_at_the_time(school):
    homework = school.assign()
    right, wronged = (school.begin(school.student(), homework) for _ in range(2))
    right.finish(), wronged.say("17", "I think I was right"), wronged.finish()
    assert mastery(wronged, "adding") < mastery(right, "adding")
    school.teacher.submit(f"{school.url}inbox/{wronged.work.flags.get().id}", mark="right")
    assert knowledge.mastery_of(wronged.work.student) == knowledge.mastery_of(right.work.student)
    assert "Learner" not in school.teacher.read(school.url + "skills/groups")
    cards = [talk.work.student.reviews.get().card["stability"] for talk in (right, wronged)]
    assert cards[0] == cards[1]
    rows = b"".join(school.teacher.get(school.url + "log.csv?datashop")).decode()
    assert "INCORRECT" not in rows


@pytest.mark.parametrize("then", [[], ["there is air trapped inside it"]])
def test_labelling_a_nearly_right_answer_right_reaches_mastery(room, then):
    room.update("open.md", OPEN.replace(" (incomplete)", ', if it says "compact" (incomplete)'))
    talk = room.begin(room.student(), room.homework)
    assert "What about its density?" in talk.say("because of how compact it is")
    then and talk.say(*then)
    label(room, talk, "right", "open/floats?check")
    assert (talk.work.first, mastery(talk) > 0.6) == (1, True)
    room.teacher.submit(room.url + "answers/open/floats", undo=1)
    assert (talk.work.first, mastery(talk) > 0.5) == (0, False)


@pytest.mark.parametrize("labelled_first", [False, True])
def test_an_upheld_dispute_is_not_left_to_mark_or_contradicted(room, labelled_first):
    talk = room.begin(room.student(), room.homework)
    talk.say(OWN, "I think I was right")
    if labelled_first:
        label(room, talk, "air")
    flag = talk.work.flags.get(reason="dispute")
    room.teacher.submit(f"{room.url}inbox/{flag.id}", mark="right")
    assert "Inbox Skills" in room.teacher.sees(room.url)
    label(room, talk, "air")
    assert ("You were right" in talk.said, "isn't right" in talk.said) == (True, False)
    assert talk.work.first == 1


def test_a_label_settles_a_dispute_until_it_is_undone(room):
    talk = room.begin(room.student(), room.homework)
    talk.say(OWN, "I think I was right")
    label(room, talk, "right")
    assert "Inbox Skills" in room.teacher.sees(room.url)
    room.teacher.submit(room.url + "answers/open/floats", undo=1)
    assert "Inbox 2 Skills" in room.teacher.sees(room.url)


def test_right_at_once_is_out_of_the_first_answers_that_are_marked(room):
    right, wrong = "ice is less dense than water", "there is air trapped inside it"
    for replies in [[right]] * 3 + [[wrong], [wrong], [wrong, right], [OWN]]:
        room.begin(room.student(), room.homework).say(*replies)
    for page in ("answers/open/floats/accuracy", f"assignments/{room.homework.id}"):
        assert "7 50% (3 of 6) 1 to be marked" in room.teacher.sees(room.url + page)


def test_a_question_is_said_to_be_passed_on_only_if_it_is(school):
    talk = school.begin(school.student(), school.assign())
    heard = [talk.say(f"ask the teacher: number {n}?") for n in range(22)]
    assert ["I've passed that on" in text for text in heard] == [True] * 20 + [False] * 2
    assert "I haven't passed that on" in talk.say("why do we even learn algebra?")
    for _ in range(21):
        talk.say("i want to die")
    assert talk.work.flags.filter(open=True).count() == 41


def test_regrading_blanks_gives_part_marks_and_names_other_assignments(school):
    school.update("quiz.md", BLANKS)
    quiz, _ = school.assign("pretest"), school.assign("posttest")
    talks = [school.begin(school.student(), quiz) for _ in range(3)]
    for talk, reply in zip(talks, ("3; 4; 6", "3; 7; 5", "3; 4; 5"), strict=True):
        talk.say(reply)
    school.update("quiz.md", BLANKS.replace("`7`", "`4`"))
    url = f"{school.url}assignments/{quiz.id}/quiz/run/regrade"
    preview = text_of(school.teacher.post(url))
    assert "worth 67%" in preview and "My posttest (9B)" in preview
    school.teacher.submit(url, apply="")
    assert [round(talk.work.first, 2) for talk in talks] == [0.67, 1, 1]
    school.teacher.submit(url, apply="", lower="on")
    assert [round(talk.work.first, 2) for talk in talks] == [0.67, 0.67, 1]
    assert mastery(talks[0], "quiz") == mastery(talks[1], "quiz") < mastery(talks[2], "quiz")
    assert talks[1].said.endswith("Your score is now 67%.")


def test_regrading_a_chemical_equation(school):
    text = "---\nkind: quiz\n---\n## Question: run\n\nBurn it.\n\n- right `{}`\n- tell: So."
    school.update("quiz.md", text.format("H2 + O2 -> H2O2"))
    quiz = school.assign("quiz")
    talk = school.begin(school.student(), quiz)
    assert talk.fetch().json()["view"]["wants"] == "notation"
    talk.say("O₂ + 2H₂ → 2H₂O")
    assert talk.work.first == 0
    school.update("quiz.md", text.format("2H2 + O2 -> 2H2O"))
    school.teacher.submit(f"{school.url}assignments/{quiz.id}/quiz/run/regrade", apply="")
    assert talk.work.first == 1


def test_regrading_a_matching_question_gives_part_marks(school):
    school.update("quiz.md", PAIRS + "- match: -> Santiago")
    quiz = school.assign("quiz")
    talk = school.begin(school.student(), quiz)
    talk.say("Lima; Santiago; Quito")
    school.update("quiz.md", PAIRS.replace("Quito", "Santiago") + "- match: -> Quito")
    school.teacher.submit(f"{school.url}assignments/{quiz.id}/quiz/run/regrade", apply="")
    assert round(talk.work.first, 2) == 0.67


def test_an_imported_label_overrules_an_authors_example(room):
    rows = "floats,it has a lower density,incorrect\nfloats,because of its density,correct"
    room.teacher.submit(room.url + "labels", file=upload("l.csv", f"id,answer,label\n{rows}"))
    run_jobs()
    replies = ("It has a lower density.", "because of its density", "ice is less dense than water")
    talks = [room.begin(room.student(), room.homework) for _ in replies]
    for talk, reply in zip(talks, replies, strict=True):
        talk.say(reply)
    assert [talk.work.first for talk in talks] == [0, 1, 1]


def test_labelling_reads_as_much_for_many_students_with_long_histories(room):
    counts = []
    for size in (2, 12):
        room.classroom = classrooms.create_class(room.teacher.user, "Class", room.course, "UTC")
        room.url, homework = f"/classes/{room.classroom.id}/", room.assign(lessons=["open"])
        for student in (room.student() for _ in range(size)):
            (talk := room.begin(student, homework)).say(OWN)
            room.begin(student, room.assign()).finish()
        ids = list(room.classroom.answers.values_list("id", flat=True))
        with CaptureQueriesContext(connection) as queries:
            page = room.url + "answers/open/floats"
            room.teacher.submit(page, label="right", answer=ids[0], latest=ids[-1])
        counts.append(len(queries))
        read = [q["sql"] for q in queries if re.match(r"SELECT .* web_ev(ent|idence)", q["sql"])]
        assert len(read) == 2 and all("'open#floats'" in query for query in read)
        assert talk.work.first == 1
    assert counts[0] == counts[1]


@pytest.mark.parametrize("typed", ["{}", "{}%", "0.{:02}"])
def test_forecasts_stay_within_the_exams_scale(school, typed):
    lessons = ["halves", "ratio"]
    text = "".join(f"## Question: {s}\nskills: {s}\n\n{s}?\n- right `1`\n" for s in lessons)
    school.update("quiz.md", f"---\nkind: quiz\n---\n{text}")
    pairs = [(a, b) for a in range(30, 71, 5) for b in range(30, 71, 5)]
    rows = [f"{a},{b},{typed.format(round(2 + (a + b - 60) * 1.2))}" for a, b in pairs]
    table = upload("e.csv", "\n".join(["halves,ratio,exam_score", *rows]))
    school.teacher.submit(school.url + "forecast/scores", file=table, source="diagnostic")
    run_jobs()
    quiz = school.assign("diagnostic")
    for name, reply in (("Top", "1"), ("Bottom", "0")):
        school.begin(school.student(name), quiz).say(reply, reply)
    run_jobs()
    page = school.teacher.sees(school.url + "forecast")
    assert re.search(r"Bottom 2\.0 2 to [2-9] .*Top 98\.0 9\d to 98", page)
    model = school.classroom.fitted.get(kind="exam").report
    for found in models.Forecast.objects.filter(student__classroom=school.classroom):
        assert found.predicted == pytest.approx(model["baseline"] + sum(p[2] for p in found.parts))


def test_marks_with_and_without_a_percent_sign_are_on_one_scale():
    table = parse_table("e.csv", b"exam\n72%\n65\nabsent\n100 %", [["exam"]])
    assert str(table.marks(["exam"])) == "[72.0, 65.0, nan, 100.0]"


def test_upholding_a_second_attempt_earns_completion_and_moves_the_student_on(school):
    talk = school.begin(school.student(), school.assign())
    talk.say("17", "18", "I think I was right")
    assert "earns only completion" in school.teacher.read(school.url + "inbox")
    school.teacher.submit(f"{school.url}inbox/{talk.work.flags.get().id}", mark="right")
    assert (talk.work.completion, talk.work.first) == (0.5, 0)
    assert talk.say("ok").endswith("so let's go on. What is 6 × 7?")


def test_the_end_of_a_lesson_counts_only_what_is_still_to_be_marked(room):
    room.update("open.md", OPEN + "\n    ## Question: b\n\n    1 + 1?\n\n    - right `2`")
    talk = room.begin(room.student(), room.homework)
    talk.say(OWN)
    label(room, talk, "air")
    assert not re.search("to be marked|first time|without a slip|look easy", talk.say("2"))


def test_worked_answers_and_the_change_page_show_a_fixed_key(school):
    school.update("quiz.md", QUIZ.replace("31329", "31328"))
    student, quiz = school.student(), school.assign("quiz", answers="released")
    (talk := school.begin(student, quiz)).say("2", "5")
    school.update("quiz.md", QUIZ.replace("SECRET", "MENDED"))
    change = school.teacher.read(f"{school.url}work/{talk.id}/quiz/hard")
    assert "MENDED" in student.read(school.task(quiz)) and "MENDED" in change
    assert 'value="0"' in change and "Marked wrong: 5." in change
    assert "passed that on" in talk.say("my answer was right")


@pytest.mark.parametrize(("replies", "advised"), [("skip skip skip", True), ("", False)])
def test_a_retry_is_advised_only_where_it_could_count(school, replies, advised):
    student, homework = school.student(), school.assign()
    talk = school.begin(student, homework)
    talk.say(*replies.split()) if replies else talk.answer()
    talk.say("skip")
    assert ("choose the lesson on its map" in student.read(school.task(homework))) == advised
