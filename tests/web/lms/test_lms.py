"""LTI 1.3, against a platform that is not ours."""

import re
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from django.core.cache import cache
from django.db.models import CharField
from django.db.models.functions import Cast
from helpers import Server
from lms import ROLE, Lms, key_pair
from school import Person, Talk, later, text_of

from tutorloop.web import models
from tutorloop.web.lms import grades, members


class Campus:
    def __init__(self, school, lms):
        self.lms, self.slug = lms, school.course.slug
        models.StoredCourse.objects.filter(slug=self.slug).update(owner=None)
        lms.registration.set_tool_key_set(Person().get("/lti/keys").json())

    def form(self, *who, tamper=None, **named):
        response = Person().get(self.lms.login_url(*who, **named))
        assert response.url.startswith(f"{self.lms.url}/login?")
        return self.lms.launch(dict(parse_qsl(urlsplit(response.url).query)), **tamper or {})

    def open(self, *who, **named):
        return Person(enforce_csrf_checks=True).post("/lti/launch", self.form(*who, **named))

    def press(self, response, action, person=None, **fields):
        form = re.search(
            rf'action="/lti/{action}".*?name="ticket" value="(.*?)"', text_of(response), re.S
        )
        return (person or Person()).post(f"/lti/{action}", {"ticket": form[1], **fields})

    def link(self, lesson="lesson", **fields):
        picker = self.open("tess", "Instructor")
        back = self.press(picker, "choose", lesson=f"{self.slug}/{lesson}", **fields)
        return self.lms.chosen({"JWT": re.search(r'name="JWT" value="(.*?)"', text_of(back))[1]})

    def teacher(self, item):
        person = Person()
        url = self.press(self.open("tess", "Instructor", item), "enter", person).url
        return person, url.partition("assignments")[0]

    def talk(self, response):
        name, token = re.search(
            r'conversation="(\w+)" data-token="(.+?)"', text_of(response)
        ).groups()
        return Talk(None, name, token)

    def grade(self, item, who):
        grades.send_due()
        score = self.lms.scores.get((item, who))
        return score and (score.get("scoreGiven"), score["activityProgress"])


def sender_waits(monkeypatch, seconds):
    """Only its clock moves, or the LMS would refuse tokens from the future."""
    monkeypatch.setattr(grades, "time", SimpleNamespace(time=lambda: time.time() + seconds))


@pytest.fixture
def lms():
    made = Lms("http://localhost")
    yield made
    made.close()
    models.Platform.objects.update(enabled=False, client_id=Cast("id", CharField()))  # ports recur


@pytest.fixture
def campus(school, lms):
    Person("admin").submit("/admin/lms/new", **lms.details, deployments="one two", enabled="on")
    yield Campus(school, lms)
    models.StoredCourse.objects.filter(slug=school.course.slug).update(owner=school.teacher.user)


def test_a_linked_lesson_is_taken_without_cookies_and_its_grade_goes_back(campus, monkeypatch):
    item = campus.link()
    assert campus.lms.items[item]["lineItem"]["scoreMaximum"] == 100
    response = campus.open("sam", item=item)
    assert not response.cookies
    assert "frame-ancestors" not in response["Content-Security-Policy"]
    assert "X-Frame-Options" not in response
    talk = campus.talk(response)
    talk.answer()
    assert campus.grade(item, "sam") is None
    sender_waits(monkeypatch, grades.LINGER + 1)
    assert campus.grade(item, "sam") == (50, "InProgress")
    assert campus.talk(campus.open("sam", item=item)).id == talk.id
    talk.say("1", "42")
    assert campus.grade(item, "sam") == (100, "Completed")
    assert not models.UnsentGrade.objects.filter(student=talk.work.student).exists()
    later(monkeypatch, 3600)
    assert talk.fetch().status_code == 401


def test_a_teachers_changes_follow_the_grade(campus):
    item = campus.link(grade="score")
    talk = campus.talk(campus.open("sam", item=item))
    talk.answer()
    talk.say("1", "42")
    assert campus.grade(item, "sam") == (50, "Completed")
    teacher, url = campus.teacher(item)
    assert "Sam" in teacher.read(f"{url}gradebook")
    teacher.submit(f"{url}work/{talk.id}/lesson/fixed", credit="100", reason="Fine.")
    assert campus.grade(item, "sam") == (100, "Completed")
    teacher.submit(f"{url}work/{talk.id}/again")
    assert campus.grade(item, "sam") == (None, "Initialized")


def test_a_quiz_waits_to_be_started_and_sends_nothing_until_it_is_over(campus, monkeypatch):
    item = campus.link("quiz")
    campus.teacher(item)
    models.Assignment.objects.filter(link__context__platform__enabled=True).update(minutes=20)
    intro = campus.open("sam", item=item)
    assert "You have 20 minutes" in text_of(intro)
    campus.talk(campus.press(intro, "start")).answer()
    sender_waits(monkeypatch, 600)
    assert campus.grade(item, "sam") is None
    sender_waits(monkeypatch, 1500)  # they never came back
    assert campus.grade(item, "sam") == (25, "Completed")


def test_failures_are_shown_retried_and_hold_up_nobody_else(campus, monkeypatch):
    item, lms = campus.link(), campus.lms
    teacher, url = campus.teacher(item)
    lms.down, lms.refusing = True, {"ann"}
    for who in ("ann", "bob"):
        campus.talk(campus.open(who, item=item)).finish()
    assert campus.grade(item, "bob") is None
    assert "2 grades have not reached" in teacher.read(url)
    assert "HTTP 503" in teacher.read(f"{url}lms")
    lms.down = False
    assert campus.grade(item, "bob") is None
    sender_waits(monkeypatch, 6)
    assert (campus.grade(item, "ann"), campus.grade(item, "bob")) == (None, (100, "Completed"))
    assert re.search(r"Ann.*HTTP 403", teacher.read(f"{url}lms"))
    lms.refusing.clear()
    teacher.submit(f"{url}lms")
    assert campus.grade(item, "ann") == (100, "Completed")
    assert "not reached" not in teacher.read(url)


def test_the_roster_follows_the_lms(campus):
    item, lms = campus.link(), campus.lms
    teacher, url = campus.teacher(item)
    talk = campus.talk(campus.open("sam", item=item))
    seats = talk.work.student.classroom.enrolments

    def sync(**roles):
        lms.members = [{"user_id": n, "name": n.title(), "roles": [r]} for n, r in roles.items()]
        teacher.submit(f"{url}lms")
        members.sync_due()
        return sorted(seats.filter(active=True).values_list("name", flat=True))

    people = {"tess": f"{ROLE}Instructor", "ann": "Learner", "bob": f"{ROLE}Learner"}
    assert sync(**people, sam="Learner", mum=f"{ROLE}Mentor") == ["Ann", "Bob", "Sam"]
    assert sync() == ["Ann", "Bob", "Sam"]
    assert "was empty" in teacher.read(f"{url}lms")
    assert sync(**people) == ["Ann", "Bob"]
    assert (talk.fetch().status_code, talk.work.counts) == (401, True)
    assert sync(ann="Learner", sam="Learner") == ["Ann", "Sam"]
    assert teacher.get(url).status_code == 404


def signed_by_another(form):
    claims, header = jwt.decode(form["id_token"], options={"verify_signature": False}), {}
    header["kid"] = jwt.get_unverified_header(form["id_token"])["kid"]
    return form | {"id_token": jwt.encode(claims, key_pair("other")[0], "RS256", header)}


def test_replayed_expired_and_wrongly_signed_launches_are_refused(campus, monkeypatch):
    item = campus.link()
    used, waiting, other = (campus.form("sam", item=item) for _ in range(3))
    assert Person().post("/lti/launch", used).status_code == 200
    head, body, _ = waiting["id_token"].split(".")
    bad = {
        "has been used": [used, waiting | {"state": other["state"]}, waiting | {"state": "x"}],
        "expired": [campus.form("sam", item=item, tamper={"seconds": -5})],
        "Signature verification failed": [signed_by_another(waiting)],
        "refused": [waiting | {"id_token": text} for text in (f"{head}.{body}.", "MQ.MQ.MQ", "")],
        "another issuer, client or deployment": [
            campus.form("sam", item=item, tamper={claim: "other"})
            for claim in (
                "iss",
                "aud",
                "azp",
                "https://purl.imsglobal.org/spec/lti/claim/deployment_id",
            )
        ],
    }
    for reason, forms in bad.items():
        for form in forms:
            response = Person().post("/lti/launch", form)
            assert (response.status_code, reason in text_of(response)) == (403, True), reason
    assert Person().post("/lti/launch", waiting).status_code == 200
    later(monkeypatch, 700)
    assert "too old" in text_of(Person().post("/lti/launch", other))
    assert Person().get("/lti/login?iss=https://other.test").status_code == 403


def test_a_change_of_the_lmss_key_is_noticed(campus):
    item = campus.link()
    private, public = key_pair("other")
    campus.lms.registration.set_platform_private_key(private).set_platform_public_key(public)
    assert campus.open("sam", item=item).status_code == 200


def test_only_a_role_in_the_course_counts(campus):
    item = campus.link()
    elsewhere = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
    assistant = "Instructor " + ROLE.replace("#", "/Instructor#TeachingAssistant")
    assert campus.talk(campus.open("sam", f"Learner {elsewhere}", item))
    assert campus.open("sam", elsewhere, item).status_code == 403
    assert {campus.open("sam", role).status_code for role in ("Learner", assistant)} == {403}
    page, person = campus.open("sam", assistant, item), Person()
    url = campus.press(page, "enter", person).url
    assert person.get(url).status_code == 200
    assert person.get(url.partition("assignments")[0] + "settings").status_code == 403
    assert campus.press(page, "enter").status_code == 403  # it works once


def test_an_item_with_no_signed_lesson_waits_for_the_teacher(campus):
    campus.lms.items["9"] = {"custom": {"tutorloop": "WyJzZXF1ZW5jZXMiXQ:guess"}}
    assert "has not chosen" in text_of(campus.open("sam", item="9"))
    campus.press(campus.open("tess", "Instructor", "9"), "choose", lesson=f"{campus.slug}/lesson")
    campus.talk(campus.open("sam", item="9")).finish()
    assert campus.grade("9", "sam") == (100, "Completed")


def test_choosing_another_lesson_for_an_item_takes_over_its_grade(campus):
    item = campus.link()
    old = campus.talk(campus.open("sam", item=item))
    campus.lms.items[item] = campus.lms.items[campus.link("quiz")]
    new = campus.talk(campus.press(campus.open("sam", item=item), "start"))
    new.say("2", "1")
    old.finish()
    assert campus.grade(item, "sam") == (25, "Completed")


def test_a_copy_of_the_lmss_course_is_a_new_class(campus):
    item = campus.link()
    first, second = (
        campus.talk(campus.open("sam", item=item, course=c)).work.student for c in "ab"
    )
    assert (first.user == second.user, first.classroom == second.classroom) == (True, False)


def test_dynamic_registration_needs_the_admins_link_once(school, lms):
    cache.clear()
    link = re.search(r"/lti/register/[\w-]+", text_of(Person("admin").post("/admin/lms")))[0]
    query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "permit"}
    assert Person().get("/lti/register/guess", query).status_code == 403
    for name, value, reason in (
        ("registration_token", "wrong", "HTTP 404"),
        ("openid_configuration", f"{lms.url}/configuration?issuer=https://a.test", "not at its"),
    ):
        assert reason in text_of(Person().get(link, query | {name: value}))
    assert "Registered" in text_of(Person().get(link, query))
    assert lms.registered["redirect_uris"] == ["http://localhost/lti/launch"]
    assert Person().get(link, query).status_code == 403
    campus = Campus(school, lms)
    assert campus.open("sam", item=campus.link()).status_code == 200
    models.StoredCourse.objects.filter(slug=school.course.slug).update(owner=school.teacher.user)


def test_in_a_frame_with_third_party_cookies_blocked(tmp_path, device):
    with Server(tmp_path / "data", "serve") as server:
        lms, context = Lms(server.url), device(1000)
        page = context.new_page()
        server.admin().post("/admin/lms/new", **lms.details, enabled="on")
        blocking = {
            "disableThirdPartyCookieMetadata": True,
            "disableThirdPartyCookieHeuristics": True,
        }
        context.new_cdp_session(page).send(
            "Network.setCookieControls", {"enableThirdPartyCookieRestriction": True, **blocking}
        )
        frame = page.frame_locator("iframe")
        page.goto(f"{lms.url}/frame?who=tess&role=Instructor")
        frame.get_by_label("Lesson").select_option("sequences/terms")
        frame.get_by_role("button", name="Use this lesson").click()
        frame.get_by_text("Added item 1").wait_for()
        page.goto(f"{lms.url}/frame?who=sam&item=1")
        frame.locator("#reply").fill("hint")
        frame.locator("#messages p").first.wait_for()
        with page.expect_response("**/turns") as turn:
            frame.locator("#send").click()
        assert turn.value.status == 200
        assert context.cookies() == []
        page.goto(f"{lms.url}/frame?who=tess&role=Instructor&item=1")
        with context.expect_page() as opened:
            frame.get_by_role("button", name="See their work").click()
        opened.value.get_by_role("heading", name="Week 1").wait_for()
        lms.close()
