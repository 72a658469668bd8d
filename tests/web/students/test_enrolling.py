"""Joining a class, rosters and sign-in cards."""

import re

import pytest
from school import PASSWORD, Person, account, later, shown, signs_in, text_of, upload

from tutorloop.files.tables import to_bytes
from tutorloop.web import models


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
    return re.findall(r"Username: <code>(.+?)</code><br> Password: <code>(.+?)<", text_of(response))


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
