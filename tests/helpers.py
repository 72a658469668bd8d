"""Small scripts and their transcripts."""

import atexit
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from textwrap import dedent

import httpx
from postgres import Postgres

from tutorloop import events
from tutorloop.course import build_course
from tutorloop.course.posing import pose
from tutorloop.dialogue import Chat, State


def files_of(lesson, others):
    files = {"lesson": lesson} | others
    return {f"{name}.md": dedent(text).lstrip("\n") for name, text in files.items() if text}


def course_of(lesson="", **others):
    course = build_course(files_of(lesson, others), {})
    assert not [finding for finding in course.findings if finding.level == "error"]
    return course


def write_course(folder, lesson="", **others):
    folder.mkdir(exist_ok=True)
    for name, text in files_of(lesson, others).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def right_reply(course, state):
    frame = state.stack[-1]
    section = course.sections.get(frame.at)
    if section is None or section.question is None:
        return "ready"
    return pose(section, frame.values, frame.order).right_reply


class Student:
    """Talks to the engine, saving and loading the state between turns as a server would."""

    def __init__(self, course, seed=1, **options):
        self.chat = Chat(course, seed=seed, **options)
        self.heard = self._hear(self.chat.start())

    def _hear(self, messages):
        self.chat.state = State.loads(self.chat.state.dumps())
        self.messages = messages
        self.heard = "\n".join(message.text for message in messages)
        return self.heard

    def says(self, *replies):
        return [self._hear(self.chat.reply(reply)) for reply in replies][-1]

    def jumps(self, lesson):
        return self._hear(self.chat.jump(lesson))

    def answers(self):
        return self.says(right_reply(self.chat.course, self.chat.state))

    @property
    def at(self):
        return self.chat.state.stack[-1].at if self.chat.state.stack else None

    def logged(self, kind):
        return [event for event in self.chat.events if events.kind_of(event) == kind]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


POSTGRES = Postgres(free_port()) if os.environ.get("TUTORLOOP_TEST_POSTGRES") else None
if POSTGRES:
    atexit.register(POSTGRES.remove)


def environment(data, env=None):
    url = POSTGRES.url_for(data) if POSTGRES and data else ""
    # Without Django's variables, which the web tests set for this process and no user has.
    own = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
    return own | {"TUTORLOOP_DATABASE_URL": url} | (env or {})


def run(*arguments, stdin="", env=None):
    command = [sys.executable, "-m", "tutorloop", *map(str, arguments)]
    env = environment("--data" in arguments and arguments[arguments.index("--data") + 1], env)
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, env=env
    )


class Browser:
    """Fills in a real server's forms."""

    def __init__(self, client):
        self.client = client

    def post(self, url, form=None, **fields):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', self.client.get(form or url).text)
        response = self.client.post(url, data={"csrfmiddlewaretoken": token[1], **fields})
        assert response.status_code < 400, response.text
        return response


class Server:
    """The real command, on a loopback port."""

    patience = 60  # seconds, for it to start
    migrated = None  # an empty data folder, for a new server to start from

    def __init__(self, data, *arguments, program=(sys.executable, "-m", "tutorloop"), env=None):
        self.data, self.port, self.env = data, free_port(), environment(data, env)
        self.command = [*program, *arguments, "--data", data, "--port", self.port]
        self.url, self.verify = f"http://127.0.0.1:{self.port}", False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        if self.migrated and not self.data.exists():
            shutil.copytree(self.migrated, self.data)
        self.output = self.data.with_suffix(".log")
        with self.output.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                cwd=self.data.parent,
                stdout=log,
                env=self.env,
                start_new_session=True,  # so that its children can be found even once it has died
            )
        try:
            self._wait_until_it_answers()
        except BaseException:
            self.kill()
            raise

    def _wait_until_it_answers(self):
        with httpx.Client(trust_env=False, verify=self.verify) as client:
            for _ in range(self.patience * 20):
                assert self.process.poll() is None, "the server stopped"
                try:
                    client.get(f"{self.url}/static/icon.svg")
                    return
                except httpx.TransportError:
                    time.sleep(0.05)
        raise AssertionError("the server did not start")

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)):
                    return
            time.sleep(0.02)

    def client(self):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=30)

    def browser(self):
        return Browser(self.client())

    def admin(self):
        link, admin = re.search(r"/setup/\w+", self.output.read_text("utf-8"))[0], self.browser()
        admin.post(link, name="Admin", username="admin", password="four plain words here")
        return admin
