"""A class's pacing and tactics."""

import pytest
from installing import installed
from sample_lessons import PACED, STEPS
from samples.plugins import PACING_PLUGIN
from school import later, run_jobs

from tutorloop import events
from tutorloop.files.tables import parse_table
from tutorloop.policies import FORMATS, PACING, PACING_POLICIES, PacingBandit
from tutorloop.policies.bandit import Decision
from tutorloop.web.courses import catalogue
from tutorloop.web.teaching import decisions, policy, training, views


@pytest.fixture
def room(school):
    school.update("paced.md", PACED)
    school.update("steps.md", STEPS)
    return school


def decided(talk):
    return [
        events.decode(row.data)
        for row in talk.stored.event_set.filter(kind="decided").order_by("id")
    ]


def test_a_class_learns_its_pacing_from_the_log_and_the_teacher_has_the_last_word(
    room, monkeypatch
):
    homework = room.assign(lessons=["paced"])
    room.teacher.submit(room.url + "teaching", pacing="uniform", worth=150)
    take(room, homework, 40)
    room.teacher.submit(room.url + "teaching", pacing="default", worth=150)
    run_jobs()
    first = room.classroom.fitted.get(kind="pacing").report
    made = decided(room.begin(room.student(), homework))[0]
    assert sum(made.chances[2:]) > 0.95 and made.propensity in made.chances
    training.refit_pacing(room.classroom.id, None)
    assert room.classroom.fitted.get(kind="pacing").report == first
    assert "What it has learned" in room.teacher.read(room.url + "teaching")
    page = room.teacher.read(room.url + "teaching/rewards")
    assert "Doubly robust" in page and "<td>40</td>" in page
    monkeypatch.setattr("tutorloop.web.teaching.views.REWARDS_OF", 3)
    page = room.teacher.read(room.url + "teaching/rewards")
    assert ("latest 3 conversations" in page, "<td>40</td>" in page) == (True, False)
    for fields, action in (
        ({"pacing": "fixed"}, "explain+practice"),
        ({"pacing": "default", "pin-paced": "explain"}, "explain"),
    ):
        room.teacher.submit(room.url + "teaching", worth=150, **fields)
        made = decided(room.begin(room.student(), homework))[0]
        assert (made.action, made.propensity) == (action, 1)


def test_skipping_and_dropping_out_are_never_quicker_than_trying(room, monkeypatch):
    room.teacher.submit(
        room.url + "teaching", pacing="default", worth=150, **{"pin-paced": "neither"}
    )
    homework = room.assign(lessons=["paced"])
    skips, tries, leaves = (room.begin(room.student(), homework) for _ in range(3))
    skips.say("skip")
    later(monkeypatch, 100)
    tries.answer()

    def rewards():
        taken = decisions.lessons_taken(
            decisions.class_work(room.classroom), catalogue.load(leaves.stored.version_id)
        )
        return [round(row.reward(150), -1) for row in taken]

    assert rewards() == [-100, 50]
    later(monkeypatch, 2 * 86400)
    assert rewards() == [-100, 50, -100]


def test_steps_are_told_only_where_that_can_be_learned_from(room):
    homework = room.assign(lessons=["steps"])
    assert {e.propensity for e in decided(room.begin(room.student(), homework).finish())} == {1}
    tests, student = [room.assign(kind) for kind in ("pretest", "posttest")], room.student()
    talks = [room.begin(student, item).finish() for item in (tests[0], homework, tests[1])]
    assert {(e.propensity, "mastery" in e.context) for e in decided(talks[1])} == {(0.5, True)}
    assert talks[1].work.first == 1
    run_jobs()
    assert "needs both tests from 20" in room.teacher.read(room.url + "teaching/tactics")
    table = parse_table(
        "s.csv", b"".join(room.teacher.get(room.url + "teaching/steps.csv")), [["posttest"]]
    )
    assert table.figures(["posttest"]) == [1] * 8
    rule = {"when": [{"feature": "step", "above": True, "threshold": 4}], "action": "tell"}
    tactic = {"adopted": True, "rules": [rule], "students": 99, "evidence": ""}
    room.classroom.fitted.filter(kind="tactic").update(
        id=10**6 + room.classroom.id, report={"learned": {"adding": tactic}}
    )
    assert "If the step's number is over 4, tell." in room.teacher.read(
        room.url + "teaching/tactics"
    )
    made = decided(room.begin(room.student(), homework).finish())
    assert [e.chances[0] for e in made] == pytest.approx([0.5] * 4 + [0.1] * 4)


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


def take(room, homework, students):
    """Only those who are given no explanation get it right."""
    talks = [room.begin(room.student(), homework) for _ in range(students)]
    for talk in talks:
        while not talk.done:
            talk.say("1") if "explain" in decided(talk)[0].action else talk.answer()
    return talks


def test_the_same_outcomes_give_the_same_chances_as_in_a_pacing_bandit(room):
    room.teacher.submit(room.url + "teaching", pacing="uniform", worth=150)
    talks = take(room, room.assign(lessons=["paced"]), 35)
    course = catalogue.load(talks[0].stored.version_id)
    taken = decisions.lessons_taken(decisions.class_work(room.classroom), course)
    with installed(PACING_POLICIES, PACING_PLUGIN, most_often_right="POLICY"):
        assert len(PACING_POLICIES) == 5
        for method in PACING_POLICIES:
            room.teacher.submit(room.url + "teaching", pacing=method, worth=90)
            training.refit_pacing(room.classroom.id, None)
            bandit = PacingBandit(
                ["paced", "lesson"], seed=0, method=method, worth=90, warm_start=0
            )
            for who, made, correct, seconds in taken:
                parts = ("explain" in made.action, "practice" in made.action, made.propensity)
                same = Decision(*parts, who, "paced", made.context["level"])
                bandit.observe(same, correct=correct, seconds=seconds)
            settings = policy.StudentSettings(
                0, room.classroom.id, None, None, method, "", "", 90, None
            )
            for pretest in (0, 0.5, 1):
                context = {"run": 1, "pretest": pretest}
                served = policy.odds(settings, course, "pacing", "paced", PACING, context).chances
                drawn = {bandit.choose("new", "paced", pretest)[:3] for _ in range(6000)}
                own = {3 - 2 * explain - practice: chance for explain, practice, chance in drawn}
                assert [own.get(action, 0) for action in range(4)] == pytest.approx(
                    served, abs=1e-12
                )


def test_a_class_learns_by_an_installed_policy_and_teaches_in_full_once_it_is_gone(room, caplog):
    homework, url = room.assign(lessons=["paced"]), room.url + "teaching"
    with installed(
        PACING_POLICIES, PACING_PLUGIN, most_often_right="POLICY", **{"x" * 41: "POLICY"}
    ):
        assert room.teacher.sees(url).count("Repeat what went well") == 1
        assert "Repeat what went well" in room.teacher.sees(room.url + "studies/new")
        room.teacher.submit(url, pacing="most_often_right", worth=150)
        take(room, homework, 20)
        run_jobs()
        made = decided(room.begin(room.student(), homework))[0]
        assert sum(made.chances[2:]) > 0.8 and made.policy.startswith("most_often_right/")
        assert "Repeat what went well" in room.teacher.sees(url + "/rewards")
    (talk,) = take(room, homework, 1)
    run_jobs()
    assert (decided(talk)[0].action, decided(talk)[0].policy) == ("explain+practice", "fixed/1")
    assert "'most_often_right' is not known" in caplog.text
    assert "most_often_right is not available" in room.teacher.sees(url)
    assert "most_often_right" in room.teacher.sees(url + "/rewards")


def test_a_policy_that_fails_does_not_stop_a_lesson(room):
    source = "from tutorloop.policies import *\nP = PacingPolicy(title='', fit=lambda *_: 1 / 0)"
    with installed(PACING_POLICIES, source, explain="P"):  # an action's name, but it is no pin
        room.teacher.submit(room.url + "teaching", pacing="explain", worth=150)
        made = decided(room.begin(room.student(), room.assign(lessons=["paced"])))[0]
        assert (made.action, made.policy) == ("explain+practice", "fixed/1")
        assert "Explain and practise" in room.teacher.sees(room.url + "teaching")


def test_every_built_in_policys_title_can_be_translated():
    assert tuple(one.title for one in PACING_POLICIES.values()) == views.TRANSLATED_TITLES


@pytest.mark.parametrize(
    ("pin", "chances"), [(None, [1, 0]), ("choices", [0, 1]), ("uniform", [0.5, 0.5])]
)
def test_an_open_questions_format_follows_its_pin(room, pin, chances):
    if pin:
        room.classroom.pins.create(point="format", subject="q", action=pin)
    settings = policy.StudentSettings(0, room.classroom.id, None, None, "", "", None, 150, None)
    assert policy.odds(settings, None, "format", "q", FORMATS, {}).chances == chances
