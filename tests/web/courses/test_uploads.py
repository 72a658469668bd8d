"""Courses to and from the browser."""

import io
import zipfile

from school import Person, text_of, upload

from tutorloop.web import models


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_a_course_downloads_and_uploads_as_a_zip(school):
    teacher, data = (
        Person("teacher"),
        school.teacher.get(f"/courses/{school.course.slug}/download").content,
    )
    teacher.submit("/courses", file=upload("mine.zip", data))
    assert (
        models.StoredCourse.objects.get(owner=teacher.user).version_id == school.course.version_id
    )
    for files, message in (
        ({"c/lesson.md": "## Qestion: a"}, "lesson.md:1"),
        ({"../lesson.md": "Hi"}, "leads out of its folder"),
        ({"notes.txt": "Hi"}, "no question that can be imported"),
    ):
        assert message in text_of(
            teacher.post("/courses", {"file": upload("bad.zip", zipped(files))})
        )
