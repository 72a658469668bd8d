"""OpenID Connect, against a provider that is not ours."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from django.test import override_settings
from helpers import free_port
from school import Person, text_of

from tutorloop.web import models
from tutorloop.web.accounts import users
from tutorloop.web.core import passwords
from tutorloop.web.sso import views
from tutorloop.web.students import roster
from tutorloop.web.students.views import joining


@pytest.fixture(scope="module", autouse=True)
def provider():
    port, script = free_port(), Path(__file__).parents[2] / "provider.py"
    command = [sys.executable, script, str(port), "http://localhost/sso/return"]
    given = {"issuer": f"http://127.0.0.1:{port}", "client": "tutor", "secret": "secret"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline()
        with override_settings(SINGLE_SIGN_ON=given | {"claim": "email"}):
            yield
        process.kill()
    views.provider.cache_clear()


def way_back(person, who, start="/sso"):
    there = person.get(start).url.replace("&prompt=login", "")  # it has no page to ask on
    return httpx.get(there, headers={"X-Person": who}, trust_env=False).headers["Location"]


def sign_in(who, start="/sso", person=None):
    person = person or Person()
    return person, text_of(person.get(way_back(person, who, start), follow=True))


def enrol(school, who):
    row = roster.RosterRow(
        who.title(), "", passwords.keyed_digest("login", f"{who}@school.test"), ""
    )
    roster.enrol(school.classroom, [row])
    return school.classroom.enrolments.get(name=who.title())


def test_a_student_on_a_roster_finds_their_class_and_their_card_stops_working(school):
    seat, card = enrol(school, "ann"), Person()
    password = users.reset_passwords([seat.user])[0]
    card.submit("/sign-in", username=seat.user.username, password=password)
    talk = school.begin(card, school.assign())
    assert "Use your school account" in Person().read("/sign-in")
    assert "not in a class" in sign_in("ann?unverified")[1]
    person, home = sign_in("ann")
    assert "9B" in home
    assert person.get(f"/chat/{talk.id}").status_code == 200
    assert (card.get(f"/chat/{talk.id}").status_code, talk.fetch().status_code) == (302, 401)
    assert "not by password" in text_of(
        school.teacher.post(f"{school.url}students/{seat.id}/password")
    )
    assert "prompt=login" not in person.get("/sso").url
    person.post("/sign-out")
    assert "prompt=login" in person.get("/sso").url


def test_a_stranger_gets_an_account_only_with_a_link(school):
    before = models.User.objects.count()
    assert "not in a class" in sign_in("bob", "/sso?next=/invitations/guess")[1]
    assert models.User.objects.count() == before
    path = joining.join_path(school.classroom.code)
    sign_in("bob", f"/sso?next={path}")[0].submit(path)
    assert "9B" in sign_in("bob")[1]
    path = f"/invitations/{users.invite('teacher')}"
    teacher = sign_in("cat", f"/sso?next={path}")[0]
    teacher.submit(path)
    assert teacher.get("/courses").status_code == 200


def test_an_account_is_linked_only_from_its_own_page(school):
    assert "not in a class" in sign_in("dan", "/sso?link=guess", school.teacher)[1]
    sign_in(
        "dan", re.search(r"/sso\?link=\w+", school.teacher.read("/password"))[0], school.teacher
    )
    assert sign_in("dan")[0].get(school.url).status_code == 200
    models.User.objects.filter(id=school.teacher.user.id).update(is_active=False)
    assert "is disabled" in sign_in("dan")[1]


def test_an_answer_works_only_in_the_browser_that_asked_and_only_once(school):
    enrol(school, "eve")
    person, other = Person(), Person()
    url = way_back(person, "eve")
    other.get("/sso")
    assert other.get(url).url == "/sign-in"
    assert [person.get(url).url for _ in "ab"] == ["/", "/sign-in"]
