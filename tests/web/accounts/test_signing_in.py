"""Setting up, signing in and signing out."""

from django.test import override_settings
from school import PASSWORD, Person, account, later, shown, signs_in, text_of

from tutorloop.web import models
from tutorloop.web.accounts import throttle
from tutorloop.web.core import passwords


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


def test_the_demo_teacher_exists_only_in_the_demo():
    assert Person().post("/demo").status_code == 404
    with override_settings(DEMO=True):
        assert Person().post("/demo").status_code == 302
