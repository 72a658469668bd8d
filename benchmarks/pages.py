"""How long each teacher's page takes with a simulated class of 1,800, then with ten times the log.

    python benchmarks/pages.py

The class is simulated through the real engine. To reach 500,000 events and then 5,000,000, its
assignments are copied with their conversations and events (but not the stored responses, which only
a transcript reads). Pages are rendered in this process, and each time is the median of five.
"""

import argparse
import statistics
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from urllib.parse import urljoin

from tutorloop.course import find_course
from tutorloop.web.ops.storage import prepare


def copy_work(cursor, models, originals, target):
    """Copy whole assignments, in turn, until the log has `target` events."""
    while models.Event.objects.count() < target:
        original = next(originals)
        copy = models.Assignment.objects.get(id=original)
        copy.pk = None
        copy.save()
        for model in (models.Conversation, models.Progress, models.Event):
            names = [f.column for f in model._meta.fields if f.column != "id" or f.max_length]
            key = "id" if model is models.Conversation else "conversation_id"
            values = {key: f"'{copy.id:03}x' || substr({key}, 5)", "assignment_id": copy.id}
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({', '.join(names)})"
                f" SELECT {', '.join(str(values.get(name, name)) for name in names)}"
                f" FROM {model._meta.db_table} WHERE {key} IN"
                f" (SELECT conversation_id FROM web_progress WHERE assignment_id = {original})"
            )


def count(queries, execute, *arguments):
    queries.append(arguments[0])
    return execute(*arguments)


def measure(client, base, pages):
    from django.db import connection

    for label, page in pages.items():
        times = []
        for _ in range(1 if "log" in label else 5):
            queries = []
            with connection.execute_wrapper(partial(count, queries)):
                began = time.perf_counter()
                response = (client.post if "regrade" in label else client.get)(urljoin(base, page))
                size = sum(map(len, response))
                times.append(time.perf_counter() - began)
            assert response.status_code == 200, label
        milliseconds = statistics.median(times) * 1000
        print(
            f"  {label:22} {milliseconds:7.0f} ms {len(queries):6} queries {size / 1000:9.0f} kB",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1800)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        from django.test import Client

        from tutorloop.web import models
        from tutorloop.web.accounts import users
        from tutorloop.web.core import sql
        from tutorloop.web.courses import catalogue
        from tutorloop.web.mastery.training import refit_tracer
        from tutorloop.web.ops import simulated_class
        from tutorloop.web.teaching.training import refit_pacing, refit_tactics

        version = catalogue.store(find_course("sequences"), "sequences", trusted=True)
        teacher, began = users.demo_teacher(), time.perf_counter()
        course = models.StoredCourse.objects.create(
            slug="sequences", version_id=version, owner=teacher
        )
        classroom = simulated_class.simulate_class(teacher, course, students, seed=1)
        print(f"simulated in {time.perf_counter() - began:.0f} s")
        quiz, homework = classroom.assignments.all()[:2]
        work = homework.work.exclude(finished=None).first()
        question = f"assignments/{homework.id}/common-difference/find-d"
        pages = {
            "overview": "",
            "inbox": "inbox",
            "gradebook": "gradebook",
            "students": "students",
            "one student": f"students/{work.student_id}",
            "transcript": f"work/{work.pk}",
            "homework": f"assignments/{homework.id}",
            "quiz": f"assignments/{quiz.id}",
            "question": question,
            "quiz question": f"assignments/{quiz.id}/quiz/explicit-formula",
            "edit an assignment": f"assignments/{homework.id}/edit",
            "settings": "settings",
            "heat map": "skills",
            "groups": "skills/groups",
            "concept map": "skills/map",
            "forecast": "forecast",
            "pacing": "teaching",
            "rewards": "teaching/rewards",
            "tactics": "teaching/tactics",
            "new study": "studies/new",
            "export a student": f"students/{work.student_id}/export",
            "courses": "/courses",
            "editor": "/courses/sequences/edit/terms.md",
            "regrade preview": f"{question}/regrade",
            "gradebook as CSV": "gradebook.csv",
            "gradebook as XLSX": "gradebook.xlsx",
            "log of pacing": "teaching/pacing.csv",
            "log as CSV": "log.csv",
            "log for DataShop": "log.csv?datashop",
        }
        # So that there is a new key to regrade with.
        files = {**course.version.files}
        files["common-difference.md"] = files["common-difference.md"].replace(
            "right `d`\n", "right `d` or `2d`\n"
        )
        course.version = models.Version.objects.create(
            id="fixed", lessons=12, files=files, media={}
        )
        course.save()
        client = Client(HTTP_HOST="localhost")
        originals = cycle(list(classroom.assignments.values_list("id", flat=True)))
        for target in (500_000, 5_000_000):
            with sql.writing() as cursor:
                copy_work(cursor, models, originals, target * students / 1800)
            client.force_login(teacher)
            print(f"{students:,} students, {models.Event.objects.count():,} events")
            measure(client, f"/classes/{classroom.id}/", pages)
            client.force_login(work.student.user)
            own = {"a student's home": "", "their homework": f"my/{classroom.id}/{homework.id}"}
            measure(client, "/", own | {"their chat": f"chat/{work.pk}"})
            for job, *condition in ((refit_pacing, None), (refit_tactics, None), (refit_tracer,)):
                began = time.perf_counter()
                job(classroom.id, *condition)
                print(f"  the job {job.__name__}: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
