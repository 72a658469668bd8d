"""Random histories of a class. After each step, every screen agrees with a model and a rebuild."""

import csv
import json
import re
import tempfile
import time
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from pathlib import Path
from statistics import fmean
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from marks_model import KEYS, REPLIES, WEIGHTS, Go, percent, so_far, text_of_lesson, worth
from pylti1p3.assignments_grades import AssignmentsGradesService
from school import School, Talk, hours, later, plain

from tutorloop.files.tables import parse_table
from tutorloop.tracing.mastery import Mastery
from tutorloop.web import models, projections
from tutorloop.web.assignments import deadlines
from tutorloop.web.core import passwords
from tutorloop.web.lms import grades, members, services
from tutorloop.web.mastery import knowledge

ANY = st.integers(0, 1000)
DAY = 24  # hours


def pick(options, number):
    return options[number % len(options)]


def projected_rows(seats):
    """All that a rebuild writes, in order, without the ids that it gives afresh."""
    sheets = models.Conversation.objects.filter(progress__student__in=seats).order_by("pk")
    rows = [list(sheets.values_list("sheet"))]
    for table in (models.Progress, models.Answer, models.Flag, models.Knowledge):
        rows.append(list(table.objects.filter(student__in=seats).order_by("pk").values()))
    for table in (models.Evidence, models.Review):
        own = table.objects.filter(student__in=seats).order_by("student", "pk")
        rows.append([row | {"id": None} for row in own.values()])
    return rows


@dataclass(eq=False)
class Pupil:
    person: object
    due: float  # of the quiz
    goes: list = field(default_factory=list)

    def go(self, quiz):
        return next((go for go in self.goes if go.quiz == quiz and go.counts), None)

    def is_over(self, go):
        return not go.left or (go.quiz and time.time() > self.due)


class Class(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.patch, self.folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
        self.school = school = School(Path(self.folder.name))
        self.teacher, self.url, self.clock = school.teacher, school.url, count(1)
        self.keys, self.batches = {name: keys[0] for name, keys in KEYS.items()}, []
        self.publish()
        self.set = {
            False: school.assign(lessons=["work"], due=None),
            True: school.assign("quiz", lessons=["test"], due=hours(DAY), answers="held"),
        }
        self.connect_lms()
        self.pupils = [self.enrol(name) for name in ("Ada", "Ben", "Cai", "Dee")]

    def publish(self):
        for name, quiz in (("work", False), ("test", True)):
            self.school.update(f"{name}.md", text_of_lesson(self.keys, quiz=quiz))

    def connect_lms(self):
        self.platform = models.Platform.objects.create(issuer=passwords.random_code(9))
        context = models.Context.objects.create(
            classroom=self.school.classroom, platform=self.platform
        )
        for quiz, assignment in self.set.items():
            context.links.create(assignment=assignment, key=quiz, line_item=quiz, sends_score=True)
        self.sent = {}

        def put_grade(service, grade):
            quiz = service._service_data["lineitem"] == "True"
            self.sent[int(grade.get_user_id()), quiz] = grade

        self.patch.setattr(services, "Connector", lambda platform: object())
        self.patch.setattr(AssignmentsGradesService, "put_grade", put_grade)

    def enrol(self, name):
        person = self.school.student(name)
        provider = members.provider_of(self.platform.id)
        person.user.identities.create(provider=provider, subject=person.seat.id)
        return Pupil(person, self.set[True].due.timestamp())

    def teardown(self):
        models.Platform.objects.filter(id=self.platform.id).update(enabled=False)
        models.Classroom.objects.filter(id=self.school.classroom.id).update(archived=True)
        self.patch.undo()
        self.folder.cleanup()

    def goes(self, quiz=None):
        return [go for pupil in self.pupils for go in pupil.goes if quiz in (None, go.quiz)]

    # What students do

    def open_go(self, who, quiz):
        pupil = pick(self.pupils, who)
        if not (go := pupil.go(quiz)):
            if quiz and time.time() > pupil.due:
                return None
            pupil.goes.append(go := Go(quiz, dict(self.keys), next(self.clock)))
        if pupil.is_over(go):
            return None
        go.talk = self.school.begin(pupil.person, self.set[quiz])
        return go

    @initialize(steps=st.lists(st.tuples(ANY, st.booleans(), ANY), min_size=8, max_size=16))
    def begin(self, steps):
        for step in steps:
            self.answer(*step)

    @rule(who=ANY, quiz=st.booleans(), which=ANY)
    def answer(self, who, quiz, which):
        if go := self.open_go(who, quiz):
            reply = pick(REPLIES[go.left[0]], which)
            heard = go.talk.say(reply)
            go.answer(reply, next(self.clock))
            if quiz and not go.left:
                assert percent(go.score) in heard
                assert ("to be marked" in heard) == bool(go.waiting)

    @rule(who=ANY)
    def hint(self, who):
        if (go := self.open_go(who, False)) and not go.questions[go.left[0]].hinted:
            go.talk.say("hint")
            go.hint(next(self.clock))

    @rule(noticed=st.booleans())
    def time_out(self, noticed):
        later(self.patch, 3600 * (DAY + 1))
        for person in (self.teacher, *(pupil.person for pupil in self.pupils)):
            person.force_login(person.user)
        if noticed:
            for go in self.goes(quiz=True):
                deadlines.hand_in(go.talk.id)

    # What teachers do

    def unmarked(self, quiz):
        return [a for go in self.goes(quiz) for a in go.questions["why"].unmarked]

    @precondition(lambda self: self.unmarked(None))
    @rule(quiz=st.booleans(), which=ANY, name=st.sampled_from(["right", "vague", "other"]))
    def label(self, quiz, which, name):
        quiz = quiz if self.unmarked(quiz) else not quiz
        reply, page = pick(self.unmarked(quiz), which).reply, self.answers_page(quiz)
        rows = self.school.classroom.answers.filter(models.Answer.WAITING, text=reply)
        ids = list(rows.values_list("id", flat=True))
        self.teacher.submit(page, label=name, answer=ids, latest=max(ids))
        self.batches.append((quiz, batch := self.school.classroom.labels.latest("id").batch))
        for attempt in self.unmarked(quiz):
            if attempt.reply == reply:
                attempt.credit = {"right": 1, "vague": 0.5 * quiz, "other": 0}[name]
                attempt.label = batch

    def answers_page(self, quiz):
        return f"{self.url}answers/{'test' if quiz else 'work'}/why"

    @precondition(lambda self: self.batches)
    @rule(which=ANY)
    def undo(self, which):
        quiz, batch = self.batches.pop(which % len(self.batches))
        self.teacher.submit(self.answers_page(quiz), undo=batch)
        for go in self.goes(quiz):
            for attempt in go.questions["why"].attempts:
                if attempt.label == batch:
                    attempt.credit = attempt.label = None

    @precondition(lambda self: self.goes())
    @rule(which=ANY, name=st.sampled_from([*WEIGHTS]), mark=st.sampled_from([100, 40, 0, None]))
    def override(self, which, name, mark):
        go = pick(self.goes(), which)
        url = f"{self.url}work/{go.talk.id}/{'test' if go.quiz else 'work'}/{name}"
        self.teacher.submit(url, credit="" if mark is None else mark)
        question = go.questions[name]
        question.override, question.overridden_at = mark and mark / 100, next(self.clock)

    @rule(which=ANY)
    def uphold_a_dispute(self, which):
        if not (go := self.open_go(which, False)) or go.left[0] == "why":
            return
        name, reply = go.left[0], REPLIES[go.left[0]][-1]
        question, tries = go.questions[name], len(go.questions[name].attempts)
        go.talk.say(reply)
        go.answer(reply, next(self.clock))
        if len(question.attempts) == tries:
            return
        go.talk.say("I think I was right")
        flag = go.talk.work.flags.filter(reason="dispute").latest("id")
        self.teacher.submit(f"{self.url}inbox/{flag.id}", mark="right")
        if question.override == 1:
            assert not flag.open
        elif tries or question.hinted:
            question.attempts[-1].credit, question.attempts[-1].upheld = 1, True
        else:
            question.override, question.overridden_at = 1, next(self.clock)

    @rule(quiz=st.booleans(), name=st.sampled_from([*KEYS]), which=ANY, lower=st.booleans())
    def regrade(self, quiz, name, which, lower):
        self.keys[name] = pick(KEYS[name], which)
        self.publish()
        url = f"{self.url}assignments/{self.set[quiz].id}/{'test' if quiz else 'work'}/{name}"
        self.teacher.submit(f"{url}/regrade", apply="", **{"lower": "on"} if lower else {})
        for go in self.goes(quiz):
            for attempt in go.questions[name].attempts:
                new = 1 if attempt.upheld else worth(name, attempt.reply, self.keys)
                attempt.credit = new if lower else max(new, attempt.credit)

    @rule(who=ANY)
    def extend(self, who):
        pupil = pick(self.pupils, who)
        due = (hours(DAY) + timedelta(minutes=2)).replace(second=0, microsecond=0)
        local = due.astimezone(ZoneInfo(self.school.classroom.time_zone))
        url = f"{self.url}students/{pupil.person.seat.id}/extend/{self.set[True].id}"
        self.teacher.submit(url, due=local.isoformat())
        pupil.due = due.timestamp()

    @precondition(lambda self: len(self.pupils) > 2)
    @rule(who=ANY, whom=ANY)
    def merge(self, who, whom):
        duplicate = self.pupils.pop(whom % len(self.pupils))
        kept = pick(self.pupils, who)
        url = f"{self.url}students/{kept.person.seat.id}/merge"
        self.teacher.submit(url, duplicate=duplicate.person.user.username)
        for quiz in (False, True):
            if kept.go(quiz) and duplicate.go(quiz):
                max(kept.go(quiz), duplicate.go(quiz), key=lambda go: go.began).counts = False
        kept.goes, kept.due = kept.goes + duplicate.goes, max(kept.due, duplicate.due)

    @precondition(lambda self: len(self.pupils) > 2)
    @rule(who=ANY)
    def erase(self, who):
        pupil = self.pupils.pop(who % len(self.pupils))
        self.teacher.submit(f"{self.url}students/{pupil.person.seat.id}/erase", sure="on")
        left = set(self.school.classroom.labels.values_list("batch", flat=True))
        self.batches = [(quiz, batch) for quiz, batch in self.batches if batch in left]

    # What must hold

    def screens(self):
        paths = ["", "gradebook", "gradebook.csv", "inbox", "inbox?handled", "skills"]
        paths += [f"assignments/{assignment.id}" for assignment in self.set.values()]
        paths += [f"work/{go.talk.id}" for go in self.goes()]
        for pupil in self.pupils:
            paths += [f"students/{pupil.person.seat.id}{end}" for end in ("", "/export")]
        screens = {path: self.teacher.read(self.url + path) for path in paths}
        return screens | {pupil: pupil.person.read("/") for pupil in self.pupils}

    @invariant()
    def agrees(self):
        self.teacher.read("/")  # which takes the messages that are shown only once
        screens = self.screens()
        self.check_class(screens)
        for pupil in self.pupils:
            self.check_files(pupil, screens)
            self.check_mastery(pupil, screens)
            for quiz in (False, True):
                if go := pupil.go(quiz):
                    self.check_go(pupil, go, screens)
        seats = [pupil.person.seat.id for pupil in self.pupils]
        rows = projected_rows(seats)
        models.Progress.objects.filter(student__in=seats).update(first=0.123, waiting=9)
        models.Conversation.objects.filter(progress__student__in=seats).update(sheet="")
        models.Answer.objects.filter(student__in=seats).update(batch=None, settled=True)
        models.Flag.objects.filter(student__in=seats).update(open=True, answer="", unread=True)
        projections.rebuild(seats)
        # Or the rebuild's own would hide a grade that the next step fails to queue.
        models.UnsentGrade.objects.filter(student__in=seats).delete()
        if projected_rows(seats) != rows:  # which they may be, in ways that no screen shows
            for name, screen in self.screens().items():
                assert screen == screens[name], name

    def check_class(self, screens):
        overview = plain(screens[""])
        assert f"Inbox {len(self.unmarked(None)) or 'Skills'}" in overview
        for quiz, assignment in self.set.items():
            if not (goes := {pupil: pupil.go(quiz) for pupil in self.pupils if pupil.go(quiz)}):
                continue
            over = sum(pupil.is_over(go) for pupil, go in goes.items())
            completion = percent(fmean(go.completion for go in goes.values()))
            waiting = sum(go.waiting for go in goes.values())
            score = so_far(fmean(go.score for go in goes.values()), waiting)
            assert f"{len(goes)} of {len(self.pupils)} {over} {completion} {score}" in overview
            page = plain(screens[f"assignments/{assignment.id}"])
            for name in WEIGHTS:
                asked = [go.questions[name] for go in goes.values()]
                firsts = [
                    q.credit
                    for q in asked
                    if q.override is not None or (q.attempts and q.first is not None)
                ]
                tally = f"({firsts.count(1)} of {len(firsts)})" if firsts else "–"
                assert re.search(rf"{name.title()} (Work )?\d (\d+% )?{re.escape(tally)}", page)
        models.UnsentGrade.objects.filter(link__context=self.school.classroom.id).update(due=0)
        grades.send_due()

    def check_files(self, pupil, screens):
        name, expected = pupil.person.seat.name, []
        for quiz in (True, False):  # in order of their due dates
            if not (go := pupil.go(quiz)):
                expected += [
                    "",
                    "",
                    "missing" if quiz and time.time() > pupil.due else "not started",
                ]
                continue
            status = "finished" if pupil.is_over(go) else "started"
            expected += [percent(go.completion)[:-1], percent(go.score)[:-1]]
            expected.append(status + f", {go.waiting} to be marked" * bool(go.waiting))
        assert [name, "", "", *expected] in csv.reader(screens["gradebook.csv"].splitlines())
        if pupil is self.pupils[0]:
            data = self.teacher.get(self.url + "gradebook.xlsx").content
            rows = zip(*parse_table("grades.xlsx", data, [["name"]]).columns, strict=True)
            assert (name, "", "", *expected) in rows
        record = json.loads(screens[f"students/{pupil.person.seat.id}/export"])["classes"][0]
        goes = sorted(pupil.goes, key=lambda go: go.began)
        assert [(c["score"], c["to_be_marked"], c["counts"]) for c in record["conversations"]] == [
            (pytest.approx(go.score), go.waiting, go.counts) for go in goes
        ]
        ratings = {go.talk.id: go.review_rating for go in goes if not (go.quiz or go.left)}
        finishes = pupil.person.seat.reviews.values_list("finishes", flat=True).first() or ()
        assert {name: rating for _, name, rating in finishes} == ratings

    def check_mastery(self, pupil, screens):
        mastery = Mastery()
        for moment, skill, credit in sorted(
            (item for go in pupil.goes for item in go.evidence()), key=lambda item: item[0]
        ):
            places = mastery.next_places([skill]) if moment else [0]
            if credit is not None:
                mastery.observe([skill], credit, 0, places)
        assert knowledge.mastery_of(pupil.person.seat) == mastery
        row = plain(screens["skills"]).partition(pupil.person.seat.name)[2][:30]
        for skill in mastery.skills:
            assert f"{mastery.value(skill):.0%}" in row
            assert f"{mastery.value(skill):.0%} (" in screens[f"students/{pupil.person.seat.id}"]

    def check_go(self, pupil, go, screens):
        seat, over = pupil.person.seat, pupil.is_over(go)
        completion, score = percent(go.completion), so_far(go.score, go.waiting)
        assert re.search(f"{seat.name} [^A-Z]*{completion} · {score}", plain(screens["gradebook"]))
        assert re.search(f"{completion} (started )?{score}", plain(screens[f"students/{seat.id}"]))
        transcript = plain(screens[f"work/{go.talk.id}"])
        assert f"Completion {completion}, unaided score {score}." in transcript
        home = plain(screens[pupil])
        if go.quiz:
            assert (f"Score {score}" in home) == over
            assert over or not re.search(r"My quiz[^A-Z]*%", home)
        elif over:
            assert f"{completion} complete, {score.replace('%', '% right on your own')}" in home
        if go.quiz and go.talk.done:  # the last that the chat says of it is still so
            said = re.findall(r"(?:That's|score is(?: now)?) (\d+%)( so far)?", transcript)[-1]
            assert said == (percent(go.score), " so far" * bool(go.waiting))
        if go.quiz and over and not go.talk.done:
            return  # the LMS hears once the server has noticed
        sent = self.sent.get((seat.id, go.quiz))
        if over or not go.quiz:
            assert sent.get_score_given() == pytest.approx(100 * go.score, abs=0.01)
            assert sent.get_grading_progress() == ("PendingManual" if go.waiting else "FullyGraded")
            assert sent.get_activity_progress() == ("Completed" if over else "InProgress")

    @rule(which=ANY)
    def read_the_chat(self, which):
        pupil = pick(self.pupils, which)
        for go in filter(None, map(pupil.go, (False, True))):
            assert Talk(pupil.person, go.talk.id).said


TestClass = Class.TestCase
# Each step reads dozens of pages, so shrinking a failure would take many minutes.
TestClass.settings = settings(
    max_examples=6,
    stateful_step_count=20,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
