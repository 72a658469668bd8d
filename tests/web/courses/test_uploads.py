"""Courses to and from the browser."""

import io
import zipfile

from installing import installed
from samples.plugins import IMPORTER_PLUGIN
from school import Person, text_of, upload

from tutorloop.importers.formats import IMPORTERS
from tutorloop.web import models


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_a_course_downloads_and_uploads_as_a_zip(school, monkeypatch, checking_in_own_process):
    monkeypatch.setattr("tutorloop.web.courses.uploads._in_own_process", checking_in_own_process)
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


def test_an_installed_importer_is_listed_and_reads_an_upload(school):
    teacher = Person("teacher")
    with installed(IMPORTERS, IMPORTER_PLUGIN, cards="CARDS"):
        assert "GSM8K's word problems or flash cards." in teacher.sees("/courses")
        teacher.submit("/courses", file=upload("sums.cards", "What is 6 × 7? = 42"))
    assert "`42`" in models.StoredCourse.objects.get(owner=teacher.user).version.files["sums.md"]


def test_an_archive_that_an_importer_recognises_is_imported_despite_its_markdown(school):
    files = {"notes.md": "Hi", "content-pool/p/p.json": "{}"}
    page = text_of(school.teacher.post("/courses", {"file": upload("a.zip", zipped(files))}))
    assert "Nothing in a.zip could be imported" in page
