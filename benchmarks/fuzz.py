"""Schemathesis on the API, and seeded mutations of lessons and maths replies.

python benchmarks/fuzz.py [SECONDS for each parser]
"""

import itertools
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from random import Random

from campus import Server

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.course.folder import BUNDLED
from tutorloop.course.rehearsal import rehearse
from tutorloop.errors import InputError
from tutorloop.marking import check_maths
from tutorloop.marking.preview import preview

LESSONS = [path.read_text("utf-8") for path in sorted(BUNDLED.glob("*/*.md"))]
MATHS = [key for text in LESSONS for key in re.findall(r"`([^`]+)`", text)]
MATHS += [r"\frac{1}{2}", "√2", "x²", "|x|", "2 1/2", "50%", "[1, 2)", "{1, 2}", "5 m/s", "x < 3"]
PIECES = [*"`@{}[]()#$*^-+=/\\|:,.\"'<>!_%\n\t 019xei∞±", "..", "@{", "## ", "- right ", "let: "]
PIECES += [
    "9" * 30,
    "^9^9",
    "---\n",
    "\\sqrt",
    "\0",
    "\ud7ff",
    "](#a)",
    " by ",
    " or ",
    "log",
    "sin(",
    "f(",
    "\\frac{1}{",
    "/0",
]


def mutate(text, others, random):
    for _ in range(random.choice((1, 1, 2, 3, 8))):
        at, other = random.randint(0, len(text)), random.choice(others)
        start, piece = random.randint(0, len(other)), random.choice(PIECES)
        new = random.choice(("", piece, piece, piece * 40, other[start : start + 80]))
        text = text[:at] + new + text[at + random.choice((0, 0, 1, 5, 40)) :]
    return text


def lesson(random):
    text = mutate(random.choice(LESSONS), LESSONS, random)
    whole = random.random() < 0.1  # the whole check makes a hundred draws

    def run():
        course = build_course({"lesson.md": text}, {})
        return check_course(course) if whole else list(rehearse(course, 1))

    return text, run


def maths(random):
    pair = random.choice(MATHS), mutate(random.choice(MATHS), MATHS, random)
    units = random.random() < 0.2

    def run():
        preview(pair[1])
        with suppress(InputError):  # which is how an unreadable key is reported
            check_maths(*pair, units=units)

    return pair, run


class Hang(BaseException):
    pass


def interrupt(*_):
    raise Hang


def fuzz(make, seconds):
    signal.signal(signal.SIGALRM, interrupt)
    crashes, slowest, deadline = {}, 0, time.monotonic() + seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
        given, run = make(Random(seed))
        began = time.perf_counter()
        try:
            signal.alarm(5)
            run()
        except (Exception, Hang) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            crashes.setdefault((place.filename, place.lineno), (seed, error, str(given)[:160]))
        signal.alarm(0)
        slowest = max(slowest, time.perf_counter() - began)
    print(
        f"{make.__name__}: {seed + 1:,} inputs, {len(crashes)} crashes or hangs, slowest"
        f" {slowest:.2f} s"
    )
    for place, example in crashes.items():
        print(" ", *place, *map(repr, example))
    return bool(crashes)


def api():
    """With a real conversation's id and token, so that requests get past the door."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data"), "demo") as server:
        begun = server.client().post("/api/conversations", json={"course": "sequences"}).json()
        Path(folder, "schemathesis.toml").write_text(f'[parameters]\nid = "{begun["id"]}"')
        command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()"]
        command += ["run", f"{server.url}/api/openapi.json", "--max-examples", "500", "--seed", "1"]
        command += ["-H", f"Authorization: Bearer {begun['token']}", "--checks"]
        command += ["not_a_server_error,status_code_conformance,response_schema_conformance"]
        return subprocess.run(command, cwd=folder).returncode


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 60
    sys.exit(max(api(), fuzz(lesson, seconds), fuzz(maths, seconds)))
