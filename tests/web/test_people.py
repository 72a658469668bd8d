"""Accounts, joining, rosters and a student's data."""

import io
import json
import re
import zipfile

import pytest
from django.conf import settings
from django.test import override_settings
from school import Person, hours, later, text_of, upload

from tutorloop.files.tables import to_bytes
from tutorloop.web import models
from tutorloop.web.accounts import throttle
from tutorloop.web.core import passwords

PASSWORD = "several plain words"


def account(**more):
    return {"name": "Newcomer", "username": passwords.random_code(9), "password": PASSWORD} | more


def shown(page, name):
    return re.search(rf'id="{name}">([^<]+)', page)[1].removeprefix("http://localhost")


def signs_in(username, password, **options):
    person = Person(**options)
    return person.post("/sign-in", {"username": username, "password": password}).status_code == 302


def test_only_the_operator_can_set_up_and_only_once():
    models.User.objects.filter(role="admin").update(role="teacher")
    assert Person().post("/setup/" + "0" * 32, account()).status_code == 404
    operator, link = Person(), f"/setup/{passwords.setup_key()}"
    assert "too common" in text_of(operator.post(link, account(password="password123")))
    operator.submit(link, **account())
    assert "caddy reverse-proxy" in operator.read("/admin")
    assert Person().post(link, account()).status_code == 404
    invitation, teacher = shown(text_of(operator.post("/admin")), "link"), Person()
    teacher.submit(invitation, **account())
    assert (teacher.get("/classes/new").status_code, teacher.get("/admin").status_code) == (
        200,
        403,
    )
    assert Person().get(invitation).status_code == 404


def test_joining_by_code_or_link_until_it_expires(school, monkeypatch):
    page, student, typed = school.teacher.read(school.url + "students"), Person(), account()
    link = student.submit("/join", code=f" {shown(page, 'code')} ")
    assert link == shown(page, "link")
    student.submit(link, **typed)
    student.submit(link)  # a second time changes nothing
    seat = school.classroom.enrolments.get()
    assert seat.user.password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    assert "is taken" in text_of(Person().post(link, typed))
    assert signs_in(typed["username"].upper(), PASSWORD)
    later(monkeypatch, 15 * 86400)
    assert Person().post(link, account()).status_code == 403
    assert "has expired" in text_of(Person().post("/join", {"code": shown(page, "code")}))


def test_guessing_is_throttled_without_locking_out_the_school(school, monkeypatch):
    monkeypatch.setattr(throttle, "NOISY", 12)
    link, school_address = (
        shown(school.teacher.read(school.url + "students"), "link"),
        {"REMOTE_ADDR": "school"},
    )
    victim, neighbour = account(), account()
    for typed in (victim, neighbour):
        Person().submit(link, **typed)
    for number in range(20):
        assert not signs_in(
            victim["username"] if number < 10 else f"x{number}", "no", **school_address
        )
        guess = text_of(Person(**school_address).post("/join", {"code": "wrong"}))
    assert "Too many" in guess
    assert not signs_in(victim["username"], PASSWORD, **school_address)
    assert signs_in(neighbour["username"], PASSWORD, **school_address)
    Person(**school_address).submit(link, **account())
    later(monkeypatch, throttle.WINDOW + 1)
    assert signs_in(victim["username"], PASSWORD, **school_address)


def test_a_class_cannot_lock_its_teacher_out_of_their_own_browser(school):
    page = text_of(school.teacher.post(school.url + "staff/new", {"role": "teacher"}))
    teacher, typed = Person(), account()
    teacher.submit(shown(page, "link"), **typed)
    teacher.submit("/sign-out")
    for _ in range(throttle.EACH):
        assert not signs_in(typed["username"], "a guess")
    assert not signs_in(typed["username"], PASSWORD)
    teacher.submit("/sign-in", **typed)


def test_signing_out_revokes_tokens_and_clears_the_browser(school):
    student = school.student()
    talk = school.begin(student, school.assign())
    assert "storage" in student.post("/sign-out")["Clear-Site-Data"]
    assert talk.fetch().status_code == 401
    assert student.post(f"{talk.url}/token").status_code == 401


def test_a_sign_in_lasts_while_it_is_used_and_no_longer(school, monkeypatch):
    student = school.student()
    talk = school.begin(student, school.assign())
    for _ in range(3):
        later(monkeypatch, 20 * 60)
        talk.say("hint")
    assert student.get(f"/chat/{talk.id}").status_code == 200
    later(monkeypatch, 20 * 60)
    talk.fetch("/news"), student.get("/", headers={"X-Background": "1"})
    later(monkeypatch, 11 * 60)
    assert (talk.fetch().status_code, student.get(f"/chat/{talk.id}").status_code) == (401, 302)


def test_sign_in_never_redirects_off_the_site(school):
    typed = account()
    Person().submit(shown(school.teacher.read(school.url + "students"), "link"), **typed)
    for target in ("https://example.org", "//example.org", "admin"):
        assert Person().submit(f"/sign-in?next={target}", **typed) == "/"


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (78)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Ångström, Test-One",501,007,one@example.org,A,9
"O'Two, Test",502,008,two@example.org,B,
"Student, Test",9,,0f3c,A and B,
"""
MOODLE = """\ufeff"First name","Last name","ID number","Email address",Groups\r
Test-One,Ångström,007,one@example.org,A\r
Test,O'Two,008,two@example.org,B\r
"""
EXCEL = "Class list;;\n\nNAME;Student ID;section\nTest-One Ångström ;7;a\n;;\nTest  O'Two;8.0;B\n"
SHEET = [
    ["Class list"],
    [],
    ["Surname", "Forename", "ID"],
    ["Ångström", "Test-One", 7],
    ["O'Two", "Test", 8],
]


def upload_roster(school, name, content):
    preview = text_of(school.teacher.post(school.url + "roster", {"file": upload(name, content)}))
    if rows := re.search(r'name="rows" value="([^"]+)', preview):
        school.teacher.submit(school.url + "roster/apply", rows=rows[1])
    return preview


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", CANVAS),
        ("m.csv", MOODLE),
        ("e.CSV", EXCEL),
        ("e.xlsx", to_bytes(SHEET[0], SHEET[1:], ".xlsx")),
    ],
    ids=["canvas", "moodle", "excel", "xlsx"],
)
def test_rosters_give_the_same_students_and_a_repeat_is_safe(school, name, content):
    assert "2 new" in upload_roster(school, name, content)
    seats = school.classroom.enrolments.order_by("id")
    assert [seat.name for seat in seats] == ["Test-One Ångström", "Test O'Two"]
    assert "2 unchanged" in upload_roster(school, name, content)
    assert (
        " new"
        not in upload_roster(school, "c.csv", CANVAS).split("Nothing is saved")[0].split("<h1>")[1]
    )
    assert [seat.section.name.upper() for seat in seats.all()] == ["A", "B"]
    assert "example.org" not in str([*seats.values(), *models.User.objects.values()])


def test_a_roster_finds_students_who_joined_by_code_and_moves_them_with_their_work(school):
    talk = school.begin(school.student("test o'two"), school.assign()).finish()
    assert "1 updated" in upload_roster(school, "c.csv", CANVAS)
    assert (talk.work.student.section.name, talk.work.completion) == ("B", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name\nSam Same\nSam Same\n", "rows 2 and 3 look like one student"),
        ("Name,ID\nA One,1\nB Two,1\n", "rows 2 and 3 look like one student"),
        ("Name,ID\n,4\n", "row 2: there is no name"),
        ("Name\nA One\n---\n", "row 3: there is no name"),
        ("Who,ID\nA,1\n", "no column called “name”"),
        ("Name\n", "has 0 students"),
    ],
)
def test_unclear_rosters_change_nothing(school, content, message):
    assert message in upload_roster(school, "r.csv", content)
    assert not school.classroom.enrolments.exists()


def cards(response):
    return re.findall(r"Username: <code>(.+?)</code><br>Password: <code>(.+?)<", text_of(response))


def test_cards_sign_in_and_a_reset_ends_the_old_sign_in(school):
    upload_roster(school, "c.csv", CANVAS)
    (username, password), _ = cards(school.teacher.post(school.url + "cards"))
    assert "Everyone has a card" in text_of(school.teacher.post(school.url + "cards"))
    student = Person()
    student.submit("/sign-in", username=username, password=f"{password.upper()} ")
    seat = school.classroom.enrolments.get(user__username=username)
    assert seat.user.password.startswith("argon2")
    talk = school.begin(student, school.assign())
    ((_, new),) = cards(school.teacher.post(f"{school.url}students/{seat.id}/password"))
    assert (talk.fetch().status_code, student.get(f"/chat/{talk.id}").status_code) == (401, 302)
    assert (signs_in(username, password), signs_in(username, new)) == (False, True)


def test_a_teacher_cannot_take_over_an_account_that_opens_another_class(school, tmp_path_factory):
    student, other = school.student(), type(school)(tmp_path_factory.mktemp("other"))
    other.classroom.enrolments.create(user=student.user, name="Learner")
    refusal = school.teacher.post(f"{school.url}students/{student.seat.id}/password")
    assert "only the admin" in text_of(refusal)
    assert cards(Person("admin").post(f"/admin/{student.user.id}/reset"))


def test_removing_a_student_keeps_their_work(school):
    student = school.student()
    talk = school.begin(student, school.assign()).finish()
    url = f"{school.url}students/{student.seat.id}/edit"
    school.teacher.submit(url, name="Learner", extra_time=0)
    assert (talk.fetch().status_code, "9B" in student.read("/")) == (401, False)
    assert "Learner" not in school.teacher.read(school.url + "gradebook")
    school.teacher.submit(url, name="Learner", extra_time=0, active="on")
    assert "100% · 100%" in school.teacher.read(school.url + "gradebook")


def test_merging_keeps_all_the_work_and_counts_the_first(school):
    kept, duplicate, homework = school.student(), school.student(school_id="9"), school.assign()
    first = school.begin(duplicate, homework)
    first.say("skip")
    second, quiz = (
        school.begin(kept, homework).finish(),
        school.begin(duplicate, school.assign("quiz")),
    )
    school.teacher.submit(
        f"{school.url}students/{kept.seat.id}/merge", duplicate=duplicate.user.username
    )
    seat = school.classroom.enrolments.get()
    assert dict(seat.work.values_list("pk", "counts")) == {
        first.id: True,
        second.id: False,
        quiz.id: True,
    }
    assert (seat.school_id, kept.get(f"/chat/{quiz.id}").status_code) == ("9", 200)
    assert not models.User.objects.filter(id=duplicate.user.id).exists()


def test_the_log_is_pseudonymised_and_without_free_text_by_default(school):
    talk = school.begin(school.student("Zebedee"), school.assign())
    talk.say("I am Zebedee and I say 8675309", "ask the teacher: banana?", "i hate myself")

    def log(query=""):
        return b"".join(school.teacher.get(f"{school.url}log.csv{query}")).decode()

    assert "answered" in log()
    assert not re.search(f"Zebedee|8675309|banana|distress|{talk.id}", log())
    assert all(word in log("?identified=on") for word in ("Zebedee", "8675309", "banana"))


def test_a_student_can_be_exported_and_then_erased_without_trace(school):
    name, words = f"Name{passwords.random_code(8)}", f"words{passwords.random_code(8)}"
    student, other, assignment = school.student(name), school.student(), school.assign(due=hours(1))
    talk, kept = school.begin(student, assignment), school.begin(other, assignment).finish()
    talk.say(f"ask the teacher: {words}"), talk.finish()
    school.teacher.submit(f"{school.url}work/{talk.id}/lesson/fixed", credit=50, reason=words)
    url = f"{school.url}students/{student.seat.id}"
    exported = json.loads(school.teacher.get(f"{url}/export").content)
    (conversation,) = exported["classes"][0]["conversations"]
    assert (exported["account"]["name"], conversation["score"]) == (name, 0.75)
    assert words in str(conversation["transcript"])
    school.teacher.submit(f"{url}/erase", sure="on")
    on_disk = b"".join(path.read_bytes() for path in settings.DATA.glob("*.sqlite3*"))
    assert not re.search(f"{name}|{words}|{talk.id}|{student.user.username}".encode(), on_disk)
    assert kept.work.completion == 1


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


def test_the_demo_teacher_exists_only_in_the_demo():
    assert Person().post("/demo").status_code == 404
    with override_settings(DEMO=True):
        assert Person().post("/demo").status_code == 302
