"""Studies, from set-up to report."""

import re

import pytest
from sample_lessons import PACED, STEPS
from school import Person, Talk, later, run_jobs, text_of

from tutorloop.files.tables import parse_table
from tutorloop.web import models
from tutorloop.web.classes import classrooms
from tutorloop.web.ops import simulated_class


@pytest.fixture
def room(school):
    school.update("paced.md", PACED)
    school.update("steps.md", STEPS)
    return school


def fields(room, **changes):
    usual = {
        "title": "Pace",
        "consent": "We <b>study</b> pace.",
        "classrooms": room.classroom.id,
        "design": "student",
    }
    usual |= {"pretest": "quiz", "posttest": "quiz", "lessons": ["paced", "steps"]}
    for at, name in enumerate(("Full", "Random")):
        usual |= {
            f"name{at}": name,
            f"course{at}": room.course.slug,
            f"pacing{at}": ("fixed", "uniform")[at],
            f"tactics{at}": "fixed",
        }
    return usual | changes


def begun(room, **changes):
    url = room.teacher.submit(room.url + "studies/new", **fields(room, **changes))
    assert "of simulated studies" in room.teacher.read(url)
    room.teacher.submit(url + "/change", do="start")
    room.study, room.page = models.Study.objects.get(id=url.rpartition("/")[2]), url


class Taker:
    def __init__(self, room):
        self.person = room.student()
        self.url = f"/my/{room.classroom.id}/studies/{room.study.id}"

    @property
    def stage(self):
        return re.search(r'name="stage" value="(\w+)"', self.person.read(self.url))[1]

    def does(self, action, **more):
        return self.person.submit(self.url, stage=self.stage, do=action, **more)

    def chats(self, action="begin"):
        return Talk(self.person, self.does(action))


def test_a_whole_study(room, monkeypatch):
    survey = "agree: It suited me\nchoice: Best part? | Hints | Sums\nopen: More?"
    begun(room, guardian="on", screening="Seen it? | Yes | No*", delay_days=7, survey=survey)
    room.update("paced.md", PACED.replace("amounts", "CHANGED"))
    one = Taker(room)
    assert "<b>" not in one.person.get(one.url).content.decode()
    one.does("agree")
    assert "/guardian/" not in one.person.read(one.url)
    link = re.search(r"/guardian/\d+/\w+", room.teacher.read(room.page))[0]
    Person().submit(link, do="agree")
    one.does("send", q0="No")
    pretest = one.chats()
    pretest.say("0", "0")
    material = one.chats()
    assert (
        material.stored.version_id
        == room.study.version_id
        != models.StoredCourse.objects.get(slug=room.course.slug).version_id
    )
    assert material.stored.pretest == 0
    material.finish(), one.chats().finish()
    one.does("send", q0=5, q1="Sums", q2="=<script>")
    assert one.stage == "wait"
    later(monkeypatch, 8 * 86400)
    one.person.force_login(one.person.user), room.teacher.force_login(room.teacher.user)
    one.chats().finish()
    assert one.stage == "done"
    data = b"".join(room.teacher.get(room.page + "/study.csv"))
    table = parse_table("s.csv", data, [["posttest"]])
    assert [
        table.figures([name])
        for name in ("pretest", "posttest", "delayed", "dropped_out", "agree:It suited me")
    ] == [[0], [1], [1], [0], [5]]
    assert b"'=<script>" in data and b"Learner" not in data
    assert "<script" not in room.teacher.get(room.page + "/study.html").content.decode()
    Person().submit(link, do="decline")
    table = parse_table(
        "s.csv", b"".join(room.teacher.get(room.page + "/study.csv")), [["posttest"]]
    )
    assert (table.column(["posttest"]), len(table.column(["condition"]))) == ([""], 1)
    assert "started, so it can't" in text_of(room.teacher.post(room.page + "/edit", fields(room)))


def test_whoever_is_not_in_it_is_still_taught(room):
    begun(room, screening="Seen it? | Yes | No*", ceiling=100)
    declines, screened, expert, withdraws = (Taker(room) for _ in range(4))
    declines.does("decline")
    for taker in (screened, expert, withdraws):
        taker.does("agree")
        taker.does("send", q0="Yes" if taker is screened else "No")
    expert.chats().finish()
    withdraws.chats().say("0", "0")
    withdraws.does("withdraw")
    for taker in (declines, screened, expert, withdraws):
        assert taker.stage == "out"
        assert taker.chats("lessons").work.condition is None
    page = re.sub(r"<[^>]+>", " ", room.teacher.read(room.page + "/report"))
    assert re.search(
        r"Invited\s+4.*Declined\s+1.*Screened out\s+1.*pre-test\s+1.*withdrew later\s+1", page
    )


def test_both_conditions_in_random_order_with_outside_material(room):
    begun(room, design="both", link1="https://videos.test/a")
    orders, scales = [], set()
    for _ in range(8):
        taker = Taker(room)
        taker.does("agree"), taker.chats().finish()
        for _ in range(2):
            url = taker.does("begin")
            orders.append("/chat/" in url)
            Talk(taker.person, url).finish() if orders[-1] else taker.does("finish")
            taker.chats().finish()
        scales.add(tuple(re.findall(r'name="q0" value="([^"]+)"', taker.person.read(taker.url))))
        taker.does("send", q0="Full")
    assert sum(orders[::2]) == 4 and sum(orders) == 8 and len(scales) > 1
    assert "Which way of learning did you prefer?" in room.teacher.read(room.page + "/report")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"design": "class"}, "two classes for each condition"),
        ({"name1": "full"}, "a different name"),
        ({"screening": "Seen it? | Yes | No"}, "put a \\*"),
        ({"survey": "How was it?"}, "with agree:"),
        ({"link1": "javascript:alert(1)"}, "valid URL"),
    ],
)
def test_a_faulty_design_is_refused_and_what_was_typed_is_kept(room, change, message):
    page = text_of(room.teacher.post(room.url + "studies/new", fields(room, **change)))
    assert re.search(message, page) and "We <b>study</b> pace." in page


def test_a_simulated_study_by_class(room):
    rooms = [
        simulated_class.simulate_class(room.teacher.user, room.course, 6, seed) for seed in range(4)
    ]
    room.classroom, room.url = rooms[0], f"/classes/{rooms[0].id}/"
    begun(
        room,
        design="class",
        classrooms=[one.id for one in rooms],
        pacing1="default",
        tactics1="default",
    )
    assert simulated_class.simulate_study(room.study) == 24
    run_jobs()
    pairs = set(
        room.study.participants.exclude(condition=None).values_list(
            "student__classroom", "condition__name"
        )
    )
    assert sorted(name for _, name in pairs) == ["Full", "Full", "Random", "Random"]
    page = room.teacher.get(room.page + "/study.html").content.decode()
    assert all(words in page for words in ("Simulated", "each counts once", "F(1, 2)", "Codebook"))
    assert not classrooms.copy_class(rooms[0], room.teacher.user, "Real", 1).fitted.exists()


def test_a_study_waits_for_marks_before_it_excludes_or_reports(room):
    words = '## Question: why\nskills: why\ndifficulty: 3\n\nWhy?\n- right "it has equal steps"\n'
    room.update("quiz.md", f"---\nkind: quiz\n---\n## Question: b\n\n1+1?\n- right `2`\n{words}")
    begun(room, ceiling=80)
    taker, page = Taker(room), room.url + "answers/quiz/why"

    def label(talk, name):
        one = talk.work.answers.get().id
        room.teacher.submit(page, label=name, answer=one, latest=one)

    def scores():
        data = b"".join(room.teacher.get(room.page + "/study.csv"))
        table = parse_table("s.csv", data, [["posttest"]])
        return [table.column([name])[0] for name in ("pretest", "posttest", "posttest:why")]

    taker.does("agree")
    (pretest := taker.chats()).say("2", "the gaps all match up")
    assert taker.stage == "marking"
    label(pretest, "right")
    assert taker.stage == "out"
    room.teacher.submit(page, undo=1)
    assert taker.stage == "marking"
    label(pretest, "other")
    taker.chats().finish()
    (posttest := taker.chats()).say("2", "the gaps are all alike")
    assert scores() == ["0.25", "", ""]
    report = room.teacher.sees(room.page + "/report")
    assert "still to be marked: 1" in report
    assert re.search("Took the post-test (1 0|0 1) Waiting for marks (1 0|0 1)", report)
    room.teacher.submit(f"{room.url}work/{posttest.id}/quiz/why", credit=50)
    assert scores() == ["0.25", "0.625", "0.5"]


def test_a_study_is_only_for_a_teacher_of_all_its_classes(room):
    begun(room)
    other = classrooms.copy_class(room.classroom, room.teacher.user, "Other", 1)
    room.study.classrooms.add(other)
    assert room.teacher.get(room.page).status_code == 200
    other.staff.update(teaches=False)
    assert room.teacher.get(room.page).status_code == 403
