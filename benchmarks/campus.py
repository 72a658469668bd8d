"""A real server with a simulated class on it, and students who use it as a browser would."""

import asyncio
import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers import Server

from tutorloop.course.folder import BUNDLED
from tutorloop.dialogue import State
from tutorloop.simulation import SimulatedStudent
from tutorloop.web.ops.storage import prepare

PASSWORD = "a few plain words"
# Around a reply in a student's own words, so that hardly any two are the same.
OPENINGS = ("", "i think", "probably", "well", "maybe it's that", "um", "is it that", "basically")
CLOSINGS = ("", "i guess", "or something", "right", "as far as i know", "like in class", "mostly")


class Campus:
    """One class, linked to an LMS, with maths homework and homework in words."""

    def __init__(self, data, size, lms_details=None):
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
        prepare(data)
        from django.contrib.auth.hashers import make_password
        from django.db import connections

        from tutorloop.web import models
        from tutorloop.web.classes import classrooms
        from tutorloop.web.courses import catalogue
        from tutorloop.web.lms import members

        self.database = connections.create_connection("default")  # or each task would have one
        folder = data.parent / "both"
        for name in ("sequences", "circulation"):
            shutil.copytree(BUNDLED / name, folder, dirs_exist_ok=True)
        (folder / "course.md").unlink()
        version = catalogue.store(folder, "both", trusted=True)
        self.data, self.course, hashed = data, catalogue.load(version), make_password(PASSWORD)
        users = models.User.objects
        teacher = users.create(username="teacher", name="Teacher", role="teacher", password=hashed)
        offered = models.StoredCourse.objects.create(slug="both", version_id=version)
        self.room = room = classrooms.create_class(teacher, "Simulated class", offered, "UTC")
        self.url, self.tasks = f"/classes/{room.id}/", {}
        for name in ("sequences", "circulation"):
            lessons = [n for n in self.course.order if (BUNDLED / name / f"{n}.md").exists()]
            lessons = [n for n in lessons if not self.course.lessons[n].quiz]
            self.tasks[name] = room.assignments.create(title=name, kind="lessons", lessons=lessons)
        people = users.bulk_create(
            models.User(username=f"s{n}", name=f"Simulated{n}", role="student", password=hashed)
            for n in range(size)
        )
        room.enrolments.bulk_create(
            models.Enrolment(classroom=room, user=user, name=user.name) for user in people
        )
        if lms_details:
            platform = models.Platform.objects.create(**lms_details)
            context = models.Context.objects.create(classroom=room, platform=platform)
            for name, task in self.tasks.items():
                item = f"{platform.issuer}/items/{name}?type=1"
                context.links.create(assignment=task, key=name, line_item=item, sends_score=False)
            provider = members.provider_of(platform.id)
            models.Identity.objects.bulk_create(
                models.Identity(user=user, provider=provider, subject=user.username)
                for user in people
            )

    def server(self, *arguments, program=None, **env):
        env = {"TUTORLOOP_DATABASE_URL": os.environ.get("TUTORLOOP_DATABASE_URL", ""), **env}
        program = [program] if program else [sys.executable, "-m", "tutorloop"]
        return Server(self.data, "serve", *arguments, program=program, env=env)


class Failed(Exception):
    pass


class Browser:
    """One kept-alive connection. As a browser does, it opens another if that has been closed."""

    def __init__(self, port):
        self.port, self.stream, self.cookies, self.times = port, None, {}, []
        self.cached = set()

    async def fetch(self, path, body=None, **headers):
        if self.stream is None or self.stream[0].at_eof():
            self.stream = await asyncio.open_connection("127.0.0.1", self.port)
            return await self._exchange(path, body, headers)
        try:
            return await self._exchange(path, body, headers)
        except (ConnectionResetError, asyncio.IncompleteReadError):
            self.stream = await asyncio.open_connection("127.0.0.1", self.port)
            return await self._exchange(path, body, headers)

    async def _exchange(self, path, body, headers):
        (reader, writer), self.stream = self.stream, None
        headers |= {"Host": "localhost", "Content-Length": len(body or "")}
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1"]
        lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
        writer.write("\r\n".join([*lines, "", body or ""]).encode())
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if length := re.search(r"(?i)content-length: (\d+)", head):
            content = await reader.readexactly(int(length[1]))
        else:
            content = b""
            while size := int(await reader.readline(), 16):
                content += (await reader.readexactly(size + 2))[:-2]
            await reader.readline()
        self.stream = reader, writer
        self.cookies |= dict(re.findall(r"(?i)set-cookie: *(\w+)=([^;]*)", head))
        if head[9] not in "23":
            raise Failed(f"{head[9:12]} {content[:200].decode()}")
        moved = re.search(r"(?i)location: (\S+)", head)
        return moved[1] if moved else content.decode()

    async def timed(self, path, body=None, **headers):
        began = time.perf_counter()
        content = await self.fetch(path, body, **headers)
        self.times.append(time.perf_counter() - began)
        return content

    async def submit(self, path, **fields):
        body = urlencode({"csrfmiddlewaretoken": self.cookies["csrftoken"], **fields})
        return await self.timed(path, body, Content_Type="application/x-www-form-urlencoded")

    async def sign_in(self, username):
        await self.load("/sign-in")
        await self.load(await self.submit("/sign-in", username=username, password=PASSWORD))

    async def load(self, path):
        """With the files that it needs and that are not in the cache yet."""
        page = await self.timed(path)
        for name in set(re.findall(r'"(?:/static|\.)/([\w.]+)"', page)):
            if name not in self.cached:
                self.cached.add(name)
                await self.load(f"/static/{name}")
        return page


class Student(Browser):
    def __init__(self, campus, port, number, task):
        super().__init__(port)
        self.campus, self.name, self.task = campus, f"s{number}", campus.tasks[task]
        self.mind, self.said, self.done = SimulatedStudent(number), [], False

    async def arrive(self):
        await self.sign_in(self.name)
        await self.load(page := f"/my/{self.campus.room.id}/{self.task.id}")
        await self.load(chat := await self.submit(page))
        self.id = chat.rpartition("/")[2]
        self.api = f"/api/conversations/{self.id}"
        given = await self.timed(f"{self.api}/token", "{}", X_CSRFToken=self.cookies["csrftoken"])
        self.key = {"Authorization": f"Bearer {json.loads(given)['token']}"}
        self.turn = json.loads(await self.timed(self.api, **self.key))["turn"]
        return self.turn

    def think(self):
        """The next reply, and whether it is in their own words. It looks at the stored state."""
        with self.campus.database.cursor() as cursor:
            cursor.execute("SELECT state FROM web_conversation WHERE id = %s", [self.id])
            stored = cursor.fetchone()
        course, state = self.campus.course, State.loads(stored[0])
        reply, section = self.mind.reply(course, state), course.sections.get(state.stack[-1].at)
        if not (section and section.question and section.question.is_open):
            return reply, False
        if reply in ("hint", "I don't know"):
            return reply, False
        choose = self.mind.random.choice
        return f"{choose(OPENINGS)} {reply} {choose(CLOSINGS)}".strip(), True

    async def say(self, text):
        body = json.dumps({"turn": self.turn, "text": text})
        response = json.loads(await self.fetch(f"{self.api}/turns", body, **self.key))
        self.turn, self.done = response["turn"], response["done"]
        self.said.append(text)
        return response
