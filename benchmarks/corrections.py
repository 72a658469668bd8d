"""The CPU time of changing one mark for each of 1,800 simulated students, and of a rebuild.

    python benchmarks/corrections.py [--history 60 600]

Each student has answered the question, and then that many others, through the real engine. Each
figure is one request from the teacher's page, in this process.
"""

import argparse
import tempfile
import time
from pathlib import Path
from random import Random

from tutorloop.web.ops.storage import prepare

WORK = """---
skills: adding
---
## Question: floats
Why does ice float on water?
- right "ice is less dense than water"

## Question: sum
let: a = 100..9000
What is @{a} + 1?
- right `a + 2`
- tell: Count on.
"""
MORE = "".join(
    f"## Question: q{n}\nskills: {('adding', 'other')[n % 2]}\n\n{n} + 1?\n- right `{n + 1}`\n"
    for n in range(60)
)


def take(assignment, student, replies):
    from tutorloop.dialogue import State
    from tutorloop.web import models
    from tutorloop.web.assignments import homework
    from tutorloop.web.chat import conversations

    stored = models.Conversation.objects.get(id=homework.start(assignment, student, time.time()))
    state = State.loads(stored.state)
    for reply in replies:
        snapshot = conversations.Snapshot(
            stored.id, stored.version_id, state.turn, state.dumps(), user=stored.user_id
        )
        text = reply or str(int(state.stack[-1].values["a"]) + 1)
        state = conversations.play(snapshot, text, "", time.time())[1]


def timed(label, act):
    began = time.process_time()
    act()
    print(f"  {label:22} {time.process_time() - began:6.2f} CPU-seconds", flush=True)


def measure(client, room, homework, publish):
    from tutorloop.web import projections

    def post(path, **fields):
        assert client.post(f"/classes/{room.id}/{path}", fields).status_code == 302

    def mean():
        return round(sum(work.first for work in homework.work.all()) / homework.work.count(), 2)

    ids = list(room.answers.order_by("id").values_list("id", flat=True))
    page, regrade = "answers/work/floats", f"assignments/{homework.id}/work/sum/regrade"
    timed("label", lambda: post(page, label="right", answer=ids[0], latest=ids[-1]))
    assert mean() == 0.5
    publish(WORK.replace("a + 2", "a + 1"))
    timed("regrade", lambda: post(regrade, apply=""))
    assert mean() == 1
    timed("the heat map after it", lambda: client.get(f"/classes/{room.id}/skills"))
    timed("undo the label", lambda: post(page, undo=1))
    publish(WORK + "\n")
    timed("regrade downwards", lambda: post(regrade, apply="", lower="on"))
    assert mean() == 0
    students = list(room.enrolments.values_list("id", flat=True))
    timed("rebuild", lambda: projections.rebuild(students))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1800)
    parser.add_argument("--history", type=int, nargs="+", default=[60, 600])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch, "data"))
        from django.test import Client

        from tutorloop.web import models
        from tutorloop.web.accounts import users
        from tutorloop.web.classes import classrooms
        from tutorloop.web.core import sql
        from tutorloop.web.courses import catalogue
        from tutorloop.web.students import roster

        def publish(text):
            (folder := Path(scratch, "course")).mkdir(exist_ok=True)
            (folder / "work.md").write_text(text)
            (folder / "more.md").write_text(MORE)
            version = catalogue.store(folder, "course", trusted=True)
            return models.StoredCourse.objects.update_or_create({"version_id": version}, slug="c")[
                0
            ]

        teacher, client = users.demo_teacher(), Client(HTTP_HOST="localhost")
        room = classrooms.create_class(teacher, "Simulated", publish(WORK), "UTC")
        roster.enrol(
            room, [roster.RosterRow(f"Simulated {n}", "", "", "") for n in range(given.students)]
        )
        students, draw = list(room.enrolments.select_related("classroom__course")), Random(1)
        homework = room.assignments.create(title="Work", kind="lessons", lessons=["work"])
        with sql.writing():
            for student in students:
                take(
                    homework,
                    student,
                    ["its molecules sit further apart", "", "skip", "skip", "skip"],
                )
        done = 0
        for history in given.history:
            while done < history:
                more = room.assignments.create(title="More", kind="lessons", lessons=["more"])
                with sql.writing():
                    for student in students:
                        replies = (str(n + 1) if draw.random() < 0.7 else "skip" for n in range(60))
                        take(more, student, replies)
                done += 60
            print(f"{given.students:,} students, with {done} later answers each", flush=True)
            client.force_login(teacher)
            measure(client, room, homework, publish)


if __name__ == "__main__":
    main()
