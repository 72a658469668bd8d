"""A simulated class signs in, and then works, while a teacher browses and models refit.

    python benchmarks/load.py [--students 1800] [--program PATH/TO/A/BASE/INSTALL/tutorloop]

Every student keeps to their own timetable, and a reply's time counts from when it was due. The
students, the LMS and the server share the machine's cores.
"""

import argparse
import asyncio
import multiprocessing
import os
import random
import re
import resource
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from campus import Browser, Campus, Student
from helpers import free_port
from lms import Lms
from model_server import ModelServer
from postgres import Postgres

IN_WORDS = 0.55  # of students have the homework in words, which makes a fifth of replies free text
PAGES = ("", "gradebook", "inbox", "skills", "students", "teaching", "skills/groups")


def report(name, times):
    middle, high, worst = np.percentile(times, (50, 99, 100)) * 1000 if times else (0, 0, 0)
    print(
        f"{name}: {len(times):,}; median {middle:.0f} ms, p99 {high:.0f} ms, worst {worst:.0f} ms"
    )


class Trial:
    def __init__(self, campus, server, options):
        self.campus, self.server, self.options = campus, server, options
        self.errors, self.turns, self.labels = Counter(), [], 0
        self.students = [
            Student(
                campus, server.port, n, "circulation" if n % 100 < 100 * IN_WORDS else "sequences"
            )
            for n in range(options.students)
        ]

    async def counted(self, step):
        try:
            return await asyncio.wait_for(step, 60)
        except Exception as error:
            self.errors[repr(error)[:100]] += 1

    async def study(self, student):
        draw = random.Random(student.name)
        due = self.began + draw.uniform(0, self.options.rush)
        await asyncio.sleep(due - time.perf_counter())
        if not await self.counted(student.arrive()):
            return
        if self.options.together:
            due = self.began + self.options.rush + draw.uniform(-10, 10)
        while (
            due := due + self.options.gap * draw.uniform(0.5, 1.5)
        ) < self.ends and not student.done:
            text, free = student.think()
            await asyncio.sleep(due - time.perf_counter())
            turn = student.id, student.turn
            if await self.counted(student.say(text)):
                self.turns.append((due - self.began, time.perf_counter() - due, free, turn))

    async def teach(self):
        self.teacher = teacher = Browser(self.server.port)
        await teacher.sign_in("teacher")
        while time.perf_counter() < self.ends:
            for page in (*PAGES, f"assignments/{self.campus.tasks['sequences'].id}"):
                await asyncio.sleep(2)
                await self.counted(teacher.timed(self.campus.url + page))
            await self.counted(self.label(teacher))
            print(f"  {time.perf_counter() - self.began:.0f} s: {len(self.turns):,} replies")
            await asyncio.to_thread(self.refit)

    async def label(self, teacher):
        inbox = await teacher.timed(self.campus.url + "inbox")
        for url in re.findall(r'href="(/classes/\d+/answers/[^"]+)"', inbox)[:1]:
            for group in (await teacher.timed(url)).split("data-group")[1:2]:
                fields = dict(re.findall(r'name="(answer|latest)" value="(\d+)"', group))
                await teacher.submit(url, **fields, label="right")
                self.labels += 1

    def refit(self):
        """Now, rather than ten minutes after a lesson ends."""
        from tutorloop.web.core import jobs
        from tutorloop.web.labelling.training import refit_shared
        from tutorloop.web.mastery.training import refit_tracer

        for job in (refit_tracer, refit_shared):
            jobs.soon(job, self.campus.room.id, queue=jobs.SLOW)

    async def run(self):
        self.began = time.perf_counter() + 1
        self.ends = self.began + self.options.rush + self.options.seconds
        await asyncio.gather(self.teach(), *map(self.study, self.students))


def stand_ins(pipe):
    """In a process of their own, so that they don't delay the students' clocks."""
    lms = Lms("unused")
    with ModelServer("Have another look, and take it a step at a time.", delay=2) as model:
        pipe.send((lms.details, model.url))
        lms.registration.set_tool_key_set_url(pipe.recv())
        pipe.recv()
        pipe.send(len(lms.scores))


def main(options, stack):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    data = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "data"
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=stand_ins, args=[theirs], daemon=True).start()
    lms, model = pipe.recv()
    if options.postgresql:
        stack.callback((postgres := Postgres(free_port())).remove)
        os.environ["TUTORLOOP_DATABASE_URL"] = postgres.url_for(data)
    campus = Campus(data, options.students, lms)
    env = {"TUTORLOOP_METRICS_TOKEN": "key", "TUTORLOOP_KEEP_DAYS": "365"}
    env |= {"TUTORLOOP_LLM_URL": model, "TUTORLOOP_LLM_MODEL": "stand-in"} if options.model else {}
    server = campus.server("--workers", options.workers, program=options.program, **env)
    stack.enter_context(server)
    pipe.send(f"{server.url}/lti/keys")
    print(f"{options.students:,} simulated students, for {options.rush + options.seconds} s…")
    asyncio.run((trial := Trial(campus, server, options)).run())

    from tutorloop.web.models import Event

    worded = set(Event.objects.filter(kind="worded").values_list("conversation", "turn"))
    trial.turns = [(*turn[:3], turn[3] in worded) for turn in trial.turns]
    report("Requests to sign in and start", [t for s in trial.students for t in s.times])
    report("Each student's slowest of those", [max(s.times) for s in trial.students if s.times])
    report("Replies meanwhile", [t[1] for t in trial.turns if t[0] < options.rush and not t[3]])
    steady = [turn for turn in trial.turns if turn[0] > options.rush + 5]
    report("Replies afterwards", [turn[1] for turn in steady if not turn[3]])
    report("  in free text", [turn[1] for turn in steady if turn[2] and not turn[3]])
    report("  and besides, those that asked for the 2 s model", [t[1] for t in steady if t[3]])
    report(f"The teacher's requests, with {trial.labels} labels", trial.teacher.times)
    pipe.send("done")
    print(f"Errors: {dict(trial.errors) or 0}. Grades at the LMS: {pipe.recv():,}.")
    print(
        f"Models fitted: {campus.room.fitted.count()}. Finished:"
        f" {sum(s.done for s in trial.students)}."
    )
    family = [own := psutil.Process(server.process.pid), *own.children(recursive=True)]
    sizes = [f"{p.memory_info().rss / 1e6:.0f} MB, {sum(p.cpu_times()):.0f} s" for p in family]
    print(f"Processes: {'; '.join(sizes)}. The students' own CPU: {time.process_time():.0f} s.")
    if not options.postgresql:
        size = sum(path.stat().st_size for path in data.glob("*.sqlite3*"))
        print(f"Stored: {size / len(trial.turns):,.0f} bytes a reply.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1800)
    parser.add_argument("--rush", type=int, default=120, help="seconds in which all sign in")
    parser.add_argument("--seconds", type=int, default=240, help="of work after that")
    parser.add_argument("--gap", type=float, default=20, help="seconds between replies")
    parser.add_argument("--together", action="store_true", help="nobody works until all are in")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--program", help="the tutorloop command of another environment")
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--model", action="store_true", help="with a language model that takes 2 s")
    with ExitStack() as stack:
        main(parser.parse_args(), stack)
