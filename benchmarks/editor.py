"""How long the editor's preview takes after a keystroke, in each lesson of the OATutor course.

python benchmarks/editor.py DATA/content/oatutor-algebra.tar.gz
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tutorloop.authoring.importing import import_source
from tutorloop.authoring.new import write_course
from tutorloop.web.ops.storage import prepare


def main(archive, scratch):
    write_course(scratch / "algebra", import_source(archive).files)
    prepare(scratch / "data")
    from django.test import Client

    from tutorloop.web import models
    from tutorloop.web.courses import catalogue

    teacher = models.User.objects.create(username="teacher", role="teacher")
    version = catalogue.store(scratch / "algebra", "algebra", trusted=True)
    models.StoredCourse.objects.create(slug="algebra", version_id=version, owner=teacher)
    client, course = Client(HTTP_HOST="localhost"), catalogue.load(version)
    client.force_login(teacher)
    opening, typing = [], []
    for lesson in course.lessons.values():
        for key in range(4):
            text = course.files[lesson.file].replace("- tell: ", f"- tell: {'x' * key}", 1)
            began = time.perf_counter()
            sent = {"text": text, "reply": ["hint", "7"]}
            assert client.post(f"/courses/algebra/edit/{lesson.file}/preview", sent).json()["chat"]
            (typing if key else opening).append(1000 * (time.perf_counter() - began))
    for name, times in (("Opening a lesson", opening), ("After a keystroke", typing)):
        print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().archive, Path(folder))
