"""Simulated students work on while things break, and then everything is checked.

    python benchmarks/faults.py [kills | failover | disk | services]

`failover` needs PostgreSQL's programs, and `disk` needs the right to mount a small tmpfs.
"""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from campus import Campus, Failed, Student
from helpers import free_port
from lms import Lms
from model_server import ModelServer
from postgres import Postgres


class Class:
    """Each student sends a reply again until it is acknowledged, as the chat page does."""

    def __init__(self, campus, ports, gap):
        from tutorloop.web import models
        from tutorloop.web.core import jobs

        self.campus, self.ports, self.gap, self.models, self.jobs = campus, ports, gap, models, jobs
        self.troubles, self.stopping, self.slowest = Counter(), False, 0
        self.students = [
            Student(campus, ports[n % len(ports)], n, ("sequences", "circulation")[n % 2])
            for n in range(campus.room.enrolments.count())
        ]

    @property
    def replies(self):
        return sum(len(student.said) for student in self.students)

    async def talk(self, student):
        from django.db import Error

        while not (self.stopping or student.done):
            await asyncio.sleep(random.expovariate(1 / self.gap))
            try:
                text = student.think()[0]
            except Error:  # our own look at the state
                self.campus.database.close()
                text = "hint"
            began = time.perf_counter()
            while True:
                try:
                    await student.say(text)
                    break
                except (Failed, OSError, EOFError) as error:
                    self.troubles[str(error) if isinstance(error, Failed) else "no connection"] += 1
                    student.port, student.stream = random.choice(self.ports), None
                    await asyncio.sleep(0.2)
            self.slowest = max(self.slowest, time.perf_counter() - began)

    def work_during(self, trouble):
        async def run():
            for student in self.students:
                await student.arrive()
            talking = asyncio.gather(*map(self.talk, self.students))
            await asyncio.to_thread(trouble)
            self.stopping = True
            await asyncio.wait_for(talking, 120)

        asyncio.run(run())
        print(f"  {self.replies:,} replies acknowledged; the longest wait was {self.slowest:.1f} s")
        for message, count in self.troubles.items():
            print(f"  sent again {count:,} times after: {message}")
        assert all(message.startswith(("503", "no connection")) for message in self.troubles)
        self.audit()

    def audit(self):
        from django.db import connection

        from tutorloop import events, grading
        from tutorloop.web.core import sql

        connection.close()
        for student in self.students:
            stored = self.models.Conversation.objects.get(id=student.id)
            turns = stored.turns.filter(number__gt=0).order_by("number")
            assert list(turns.values_list("text", flat=True)) == student.said, student.name
            rows = stored.event_set.order_by("id").values_list("turn", "data")
            assert len(set(rows)) == len(rows), "an event is doubled"
            log = [(turn, events.decode(data)) for turn, data in rows]
            rebuilt = grading.rebuild(log, self.campus.course)
            assert rebuilt.lines == grading.Sheet.loads(stored.sheet).lines, "the marks differ"
        assert sql.IS_POSTGRESQL or sql.one_row("PRAGMA integrity_check") == ("ok",)
        print("  each is stored once, in order, and the marks follow from the log")

    def grades_arrive(self, lms):
        """Those of unfinished work are made due now, rather than in five minutes."""
        self.models.UnsentGrade.objects.filter(tries=0).update(due=0)
        wait_until(lambda: not self.models.UnsentGrade.objects.exists())
        for student in self.students:
            share = self.models.Progress.objects.get(pk=student.id).completion
            given = lms.scores[student.task.title, student.name]["scoreGiven"]
            assert given == round(100 * share, 2), student.name
        print(f"  all {len(self.students)} grades at the LMS are the same as ours")


def with_lms(folder, size):
    lms = Lms("unused")
    campus = Campus(folder / "data", size, lms.details)
    from tutorloop.web.lms.services import public_keys

    lms.registration.set_tool_key_set(public_keys())
    return campus, lms


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not recover"
        time.sleep(0.1)


def carry_on(room, replies=100):
    target = room.replies + replies
    wait_until(lambda: room.replies >= target)


def kills(folder, stack):
    campus = Campus(folder / "data", 120)
    server = stack.enter_context(campus.server("--workers", 2))
    room, killed = Class(campus, [server.port], gap=1.5), Counter()
    from tutorloop.web.mastery.training import refit_tracer
    from tutorloop.web.teaching.training import refit_pacing

    def trouble():
        while killed.total() < 100:
            carry_on(room, 10)
            room.jobs.soon(refit_pacing, campus.room.id, None)
            room.jobs.soon(refit_tracer, campus.room.id, queue="slow")
            time.sleep(random.uniform(0, 0.4))
            with suppress(psutil.Error):
                if killed.total() % 10 == 9:
                    server.kill()
                    server.start()
                    killed["everything"] += 1
                    continue
                children = psutil.Process(server.process.pid).children()
                victim = random.choice([p for p in children if "spawn_main" in str(p.cmdline())])
                kind = "job" if victim.nice() else "web"
                victim.kill()
                killed[kind] += 1
        print(f"  killed: {dict(killed)}")
        carry_on(room)

    room.work_during(trouble)
    unfinished = room.jobs.DBTaskResult.objects.filter(status="RUNNING")
    wait_until(lambda: not (unfinished.exists() or room.jobs.waiting_seconds()))
    print(f"  no job is left; given up after three starts: {room.jobs.failures()}")


def failover(folder, stack):
    stack.callback((postgres := Postgres(free_port())).remove)
    os.environ["TUTORLOOP_DATABASE_URL"] = postgres.url_for(folder / "data")
    campus, lms = with_lms(folder, 100)
    servers = [stack.enter_context(campus.server()) for _ in range(2)]
    room = Class(campus, [server.port for server in servers], gap=1)

    def trouble():
        carry_on(room, 500)
        servers[0].kill()
        carry_on(room, 500)
        postgres.crash()
        time.sleep(5)
        assert servers[1].client().get("/health").status_code == 503
        assert "can't save just now" in servers[1].client().get("/").text.replace("&#x27;", "'")
        postgres.start()
        carry_on(room, 500)

    room.work_during(trouble)
    room.grades_arrive(lms)


def disk(folder, stack):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs", folder], check=True)
    stack.callback(subprocess.run, ["umount", "-l", folder])
    campus = Campus(folder / "data", 40)
    server = stack.enter_context(campus.server())
    room = Class(campus, [server.port], gap=1)

    def trouble():
        carry_on(room)
        teacher = server.browser()
        with suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        wait_until(lambda: room.troubles.total() > 300)
        assert server.client().get("/health").json() == {"database": True, "disk": False}
        with suppress(AssertionError):
            teacher.client.event_hooks["response"] = [lambda page: pages.append(page.read())]
            teacher.post("/sign-in", username="teacher", password="a few plain words")
        assert b"Its disk is full" in pages[-1]
        (folder / "filler").unlink()
        carry_on(room, 300)
        teacher.post("/sign-in", username="teacher", password="a few plain words")

    pages = []
    room.work_during(trouble)


def services(folder, stack):
    campus, lms = with_lms(folder, 40)
    model = stack.enter_context(ModelServer("Have another look, and take it a step at a time."))
    env = {"TUTORLOOP_LLM_URL": model.url, "TUTORLOOP_LLM_MODEL": "stand-in"}
    server = stack.enter_context(campus.server(**env))
    room, teacher = Class(campus, [server.port], gap=1), server.browser()
    teacher.post("/sign-in", username="teacher", password="a few plain words")
    worded = room.models.Event.objects.filter(kind="worded", data__contains='"objection":""')

    def trouble():
        wait_until(worded.exists)
        lms.down, model.status = True, 500
        room.models.UnsentGrade.objects.update(due=0)
        carry_on(room, 200)
        model.delay = 60
        carry_on(room, 200)
        assert "not reached the LMS" in teacher.client.get(campus.url).text
        lms.down, model.status, model.delay, before = False, 200, 0, worded.count()
        wait_until(lambda: worded.count() > before)
        print("  the teacher was told of the LMS, and the model words turns again")

    room.work_during(trouble)
    room.grades_arrive(lms)


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (kills, failover, disk, services)}
    if len(sys.argv) < 2:  # each needs its own Django
        sys.exit(max(subprocess.run([sys.executable, __file__, n]).returncode for n in trials))
    print(sys.argv[1], flush=True)
    with ExitStack() as stack:
        trials[sys.argv[1]](Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
