"""A class to test with, driven through its pages and its API."""

import re
import time
from datetime import timedelta
from html import unescape
from textwrap import dedent

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from django_tasks_db.models import DBTaskResult
from helpers import right_reply, write_course

from tutorloop.dialogue import State
from tutorloop.web import models
from tutorloop.web.classes import classrooms
from tutorloop.web.core import jobs, passwords
from tutorloop.web.courses import catalogue

LESSON = """
    ---
    skills: adding
    ---

    ## Question: drawn

    let: a = 1000..900000

    What is @{a} + 1?

    - right `a + 1`
    - wrong `a - 1` (subtracts): You went down.
    - hint: Count on.

    ## Question: fixed

    What is 6 × 7?

    - right `42`
"""
QUIZ = """
    ---
    kind: quiz
    ---

    ## Question: easy

    skills: adding

    1 + 1?

    - right `2`

    ## Question: hard

    skills: powers
    difficulty: 3

    What is 177 squared?

    - right `31329`
    - tell: SECRET working
"""
OPEN = """
    ## Explain

    **Density** is how much mass a thing has for its size.

    ## Question: floats

    Why does ice float on water?

    - right "ice is less dense than water" or "it has a lower density": Yes.
    - almost "because of its density" (incomplete): What about its density?
    - wrong "there is air trapped inside it" or "it is full of air bubbles" (air): Clear ice floats.
    - tell: Water expands as it freezes, so ice is the less dense.
"""

PASSWORD = "several plain words"
_LINE_BREAK = r"(?s)(<textarea.*?</textarea>)|\s*\n\s*"


def hours(count):
    return timezone.now() + timedelta(hours=count)


def text_of(response):
    """Without a template's line breaks, or the random tokens that could spell what is sought."""
    text = re.sub(r'(?<=csrfmiddlewaretoken" value=")\w+', "", response.content.decode())
    return unescape(
        re.sub(_LINE_BREAK, lambda m: m[1] or " ", text)
        if "html" in response["Content-Type"]
        else text
    )


def plain(html):
    """What a reader sees."""
    inline = re.sub(r"</?(a|strong|small|span)\b[^>]*>", "", html)
    return " ".join(re.sub(r"<[^>]+>", " ", inline).split())


def upload(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


class Person(Client):
    def __init__(self, role=None, name="", **options):
        super().__init__(HTTP_HOST="localhost", **options)
        if role:
            username = passwords.random_code(10)
            self.user = models.User.objects.create(username=username, name=name or role, role=role)
            self.force_login(self.user)

    def read(self, url):
        response = self.get(url)
        assert response.status_code == 200, url
        return text_of(response)

    def sees(self, url):
        return plain(self.read(url))

    def submit(self, url, **fields):
        response = self.post(url, fields)
        assert response.status_code == 302, text_of(response)
        return response.url


class Talk:
    def __init__(self, person, url, token=None):
        self.person, self.id = person, url.rpartition("/")[2]
        self.url = f"/api/conversations/{self.id}"
        token = token or person.post(f"{self.url}/token").json()["token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def fetch(self, part=""):
        return Person().get(self.url + part, headers=self.headers)

    @property
    def stored(self):
        return models.Conversation.objects.get(id=self.id)

    @property
    def work(self):
        return models.Progress.objects.get(pk=self.id)

    @property
    def done(self):
        return State.loads(self.stored.state).done

    def say(self, *replies, **more):
        for reply in replies:
            body = {"turn": self.stored.turn, "text": reply, **more}
            response = Person().post(
                f"{self.url}/turns", body, "application/json", headers=self.headers
            )
            assert response.status_code == 200, response.content
        return " ".join(message["text"] for message in response.json()["messages"])

    @property
    def said(self):
        """The whole chat, as its student now has it."""
        return " ".join(message["text"] for message in self.fetch().json()["messages"])

    def answer(self):
        stored = self.stored
        return self.say(right_reply(catalogue.load(stored.version_id), State.loads(stored.state)))

    def finish(self):
        while not self.done:
            self.answer()
        return self


class School:
    def __init__(self, folder):
        self.folder, self.teacher = folder / "course", Person("teacher")
        version = catalogue.store(write_course(self.folder, LESSON, quiz=QUIZ), "course")
        self.course = models.StoredCourse.objects.create(
            slug=passwords.random_code(9), version_id=version, owner=self.teacher.user
        )
        self.classroom = classrooms.create_class(
            self.teacher.user, "9B", self.course, "Europe/London"
        )
        self.url = f"/classes/{self.classroom.id}/"

    def update(self, name, text):
        self.teacher.submit(f"/courses/{self.course.slug}/update", file=upload(name, dedent(text)))

    def student(self, name="Learner", **fields):
        person = Person("student", name)
        person.seat = self.classroom.enrolments.create(user=person.user, name=name, **fields)
        return person

    def assign(self, kind="lessons", **fields):
        fields.setdefault("lessons", ["lesson" if kind == "lessons" else "quiz"])
        fields.setdefault("due", hours(24))
        return self.classroom.assignments.create(title=f"My {kind}", kind=kind, **fields)

    def task(self, assignment):
        return f"/my/{self.classroom.id}/{assignment.id}"

    def begin(self, student, assignment):
        return Talk(student, student.submit(self.task(assignment)))


def run_jobs():
    """Every waiting job, however far off it is due, and those that it leads to."""
    while job := DBTaskResult.objects.filter(status="READY").order_by("enqueued_at").first():
        arguments = job.args_kwargs["args"]
        job.delete()
        jobs.run.call(*arguments)


def later(monkeypatch, seconds):
    """Moves the clock that turns and sign-ins read."""
    now, moment = time.time, timezone.now
    monkeypatch.setattr(time, "time", lambda: now() + seconds)
    monkeypatch.setattr(timezone, "now", lambda: moment() + timedelta(seconds=seconds))


def account(**more):
    return {"name": "Newcomer", "username": passwords.random_code(9), "password": PASSWORD} | more


def shown(page, name):
    return re.search(rf'id="{name}">([^<]+)', page)[1].removeprefix("http://localhost")


def signs_in(username, password, **options):
    person = Person(**options)
    return person.post("/sign-in", {"username": username, "password": password}).status_code == 302
