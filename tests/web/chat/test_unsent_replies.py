"""What becomes of a reply that the server has not acknowledged, in Chromium."""

import re
import threading
import time
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.test import RequestFactory
from playwright.sync_api import expect
from school import hours
from whitenoise import WhiteNoise

from tutorloop import web
from tutorloop.web import models
from tutorloop.web.chat import guests
from tutorloop.web.chat.views import chat
from tutorloop.web.courses import catalogue

PASSWORD = "green quiet pencil"
REPLY = "77001"
IN_A_QUIZ = "Finish your quiz first."
BLOCK_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw Error('no') } })"
FILL_STORAGE = "Storage.prototype.setItem = () => { throw Error('full') }"


@pytest.fixture(scope="module")
def site():
    """Serves this process's database, so that a test can change it behind the page's back."""
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(WhiteNoise(WSGIHandler(), Path(web.__file__).with_name("static"), "static"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


class Computer:
    """One browser profile, with a chat for a student or a guest."""

    def __init__(self, context, site, school):
        self.context, self.site, self.school = context, site, school
        context.clock.install()

    def as_student(self, kind="lessons", **fields):
        self.student = self.school.student()
        self.talk = self.school.begin(self.student, self.school.assign(kind, **fields))
        self.url = f"{self.site}/chat/{self.talk.id}"
        self.student.logout()
        give_password(self.student)
        self.student.force_login(self.student.user)
        self.session = self.student.session.session_key
        self.context.add_cookies([{"name": "sessionid", "value": self.session, "url": self.site}])
        return self

    def as_guest(self):
        guests.allow(self.school.course.slug, True)
        self.url = f"{self.site}/courses/{self.school.course.slug}"
        return self

    def tab(self, path=None):
        page = self.context.new_page()
        page.goto(self.site + path if path else self.url)
        if not path:
            page.wait_for_selector(".question")
        return page

    def send_offline(self, page, text=REPLY):
        self.context.set_offline(True)
        type_reply(page, text)
        expect(notice(page)).to_contain_text("Can't reach the tutor")

    def reconnect(self):
        self.context.set_offline(False)
        self.context.clock.fast_forward(5000)

    def expire(self):
        Session.objects.filter(pk=self.session).update(expire_date=hours(-1))

    @property
    def received(self):
        turns = models.StoredTurn.objects.filter(conversation__course=self.school.course.slug)
        return list(turns.exclude(text="").order_by("number").values_list("text", flat=True))


@pytest.fixture
def computer(device, site, school):
    cache.clear()
    return Computer(device(), site, school)


def give_password(person):
    person.user.set_password(PASSWORD)
    person.user.save()
    return person


def sign_in(page, person):
    page.fill("[name=username]", person.user.username)
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign in", exact=True).click()


def type_reply(page, text):
    page.fill("#reply", text)
    page.press("#reply", "Enter")


def notice(page):
    return page.locator("#notice")


def said(page):
    return page.locator("#messages .reply > div")


def handed_back(page):
    return page.locator("#returned [data-text]")


def in_storage(page, text=REPLY):
    return any(f'"{text}"' in value for value in page.evaluate("Object.values(localStorage)"))


def assert_accessible(page):
    assert Axe().run(page).generate_report().startswith("Found 0 ")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def lose_the_sign_in(computer, how):
    """Ends at the sign-in page, with a reply unsent."""
    page = computer.as_student().tab()
    computer.send_offline(page)
    expect(notice(page)).to_contain_text("Your reply is safe")
    if how == "idle":
        computer.context.clock.fast_forward("31:00")
        expect(page.get_by_role("alert")).to_contain_text("Your unsent reply is kept")
        expect(page.locator("#chat")).to_be_hidden()
    else:
        computer.expire()
    computer.reconnect()
    expect(page.locator("#unsent")).to_contain_text("It is kept on this device")
    assert REPLY not in page.inner_text("body")
    assert not Session.objects.filter(pk=computer.session, expire_date__gt=hours(0)).exists()
    return page


@pytest.mark.parametrize("how", ["expired", "idle"])
def test_a_reply_outlasts_the_sign_in_and_is_sent_after_the_next(computer, how):
    page = lose_the_sign_in(computer, how)
    sign_in(page, computer.student)
    expect(said(page)).to_have_text([REPLY])
    assert computer.received == [REPLY]
    assert not in_storage(page)


def test_several_idle_tabs_do_not_wipe_each_others_replies(computer):
    first, second, home = computer.as_student().tab(), computer.tab(), computer.tab("/")
    computer.send_offline(first, "1")
    computer.send_offline(second, "2")
    computer.context.clock.fast_forward("31:00")
    for page in (first, second, home):
        expect(page.get_by_role("alert")).to_contain_text("idle for too long")
    computer.reconnect()
    for page in (first, second, home):
        expect(page.locator("#unsent")).to_contain_text("It is kept on this device")
    sign_in(first, computer.student)
    expect(first.locator("#reply")).to_have_value("2")
    assert computer.received == ["1"]


def test_the_home_page_leads_back_to_a_kept_reply(computer):
    page = lose_the_sign_in(computer, "expired")
    page.goto(f"{computer.site}/sign-in")
    sign_in(page, computer.student)
    expect(page.locator("#unsent")).to_contain_text(f"still waiting to be sent: {REPLY}")
    assert_accessible(page)
    page.click("text=Open the chat to send it")
    expect(said(page)).to_have_text([REPLY])


def test_the_next_student_neither_sees_nor_sends_nor_keeps_it(computer, school):
    page = lose_the_sign_in(computer, "expired")
    sign_in(page, give_password(school.student("Another")))
    expect(page.locator("h1")).to_have_text("Hi, Another")
    expect(page.locator("#unsent")).to_be_empty()
    assert not in_storage(page)
    assert computer.received == []


def test_signing_out_warns_and_then_clears(computer):
    page = computer.as_student().tab()
    page.route("**/turns", lambda route: route.abort())
    type_reply(page, REPLY)
    home, warnings = computer.tab("/"), []
    home.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.dismiss()))
    home.click("text=Sign out")
    assert "it will be lost" in warnings[0]
    assert in_storage(home)
    home.once("dialog", lambda dialog: dialog.accept())
    home.click("text=Sign out")
    for tab in (home, page):
        expect(tab.get_by_role("link", name="Join with a code")).to_be_visible()
    assert not in_storage(home)
    assert computer.received == []


@pytest.mark.parametrize("who", [Computer.as_student, Computer.as_guest])
def test_of_closed_tabs_replies_the_first_is_sent_and_the_rest_come_back(computer, who):
    tabs = [who(computer).tab(), computer.tab(), computer.tab()]
    for tab, text in zip(tabs, "123", strict=True):
        computer.send_offline(tab, text)
    tabs[0].fill("#reply", "a draft")
    for tab in tabs:
        tab.close()
    computer.reconnect()
    page = computer.tab()
    page.reload()
    expect(said(page)).to_have_text(["1"])
    expect(handed_back(page)).to_have_text(["2", "3"])
    expect(page.locator("#reply")).to_have_value("a draft")
    assert_accessible(page)
    page.get_by_role("button", name="Put it in the box").first.click()
    expect(handed_back(page)).to_have_text(["3", "a draft"])
    page.press("#reply", "Enter")
    for _ in range(2):
        page.get_by_role("button", name="Discard it").first.click()
    expect(notice(page)).to_be_empty()
    expect(page.locator(".wrong")).to_have_count(2)
    assert computer.received == ["1", "2"]


def test_the_earlier_reply_goes_first_whichever_tab_reconnects(computer):
    first, second = computer.as_guest().tab(), computer.tab()
    first.route("**/turns", lambda route: route.abort())
    type_reply(first, "1")
    expect(notice(first)).to_contain_text("Can't reach")
    type_reply(second, "2")
    expect(notice(second)).to_contain_text("your reply wasn't used")
    expect(second.locator("#reply")).to_have_value("2")
    computer.reconnect()
    expect(notice(first)).not_to_contain_text("Can't reach")
    assert computer.received == ["1"]


def test_a_reply_kept_by_an_earlier_version_is_sent(computer):
    page = computer.as_student().tab()
    key = f"tutorloop:private:outbox:{computer.talk.id}"
    page.evaluate("key => localStorage[key] = JSON.stringify({turn: 1, text: '5'})", key)
    page.reload()
    expect(said(page)).to_have_text(["5"])


def test_a_quiz_answer_is_not_called_safe_nor_dropped_when_the_time_is_up(computer):
    page = computer.as_student("quiz", minutes=2).tab()
    computer.send_offline(page)
    warning = "counts only if it gets through before the time is up"
    expect(notice(page)).to_contain_text(warning)
    expect(notice(page)).not_to_contain_text("safe")
    computer.context.clock.run_for(62_000)
    expect(notice(page)).to_contain_text(re.compile(f"One minute left.*{warning}"))
    computer.context.clock.fast_forward("02:00")
    expect(notice(page)).to_contain_text("The time is up. Your answer counts only if it got")
    assert in_storage(page)
    models.Conversation.objects.filter(id=computer.talk.id).update(closes=time.time() - 60)
    computer.reconnect()
    expect(page.locator("#finished")).to_be_visible()
    assert computer.received == [REPLY]


def test_the_timers_end_gives_way_to_a_closed_tabs_answer(computer):
    first, second = computer.as_student("quiz", minutes=2).tab(), computer.tab()
    computer.send_offline(first)
    first.close()
    computer.context.clock.fast_forward("03:00")
    expect(notice(second)).to_contain_text("The time is up")
    computer.reconnect()
    expect(said(second)).to_have_text([REPLY])
    assert computer.received == [REPLY]


@pytest.mark.parametrize("script", [BLOCK_STORAGE, FILL_STORAGE], ids=["blocked", "full"])
def test_a_reply_that_cannot_be_stored_is_not_called_safe(computer, script):
    computer.context.add_init_script(script)
    page = computer.as_student().tab()
    computer.send_offline(page)
    expect(notice(page)).to_contain_text("Keep this page open, or your reply will be lost")
    expect(notice(page)).not_to_contain_text("safe")
    computer.expire()
    computer.reconnect()
    expect(notice(page)).to_contain_text("Copy your reply before you leave")
    expect(page.locator("#reply")).to_have_value(REPLY)


def test_idling_owns_up_to_a_reply_that_it_cannot_keep(computer):
    computer.context.add_init_script(BLOCK_STORAGE)
    page = computer.as_student().tab()
    computer.send_offline(page)
    computer.context.clock.fast_forward("31:00")
    expect(page.get_by_text("couldn't keep your unsent reply")).to_be_visible()
    expect(page.get_by_text("Your unsent reply is kept")).to_be_hidden()
    computer.reconnect()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_in_an_lms_frame_a_reply_is_not_called_safe_and_leaves_nothing(computer):
    talk = computer.as_student().talk
    token = computer.student.post(f"{talk.url}/token").json()["token"]
    request = RequestFactory().get("/")
    request.user = AnonymousUser()
    course = catalogue.load(talk.stored.version_id)
    launched = chat.chat_page(
        request, course, "Set", conversation=talk.id, token=token, framed=True
    )
    computer.context.route(
        computer.url, lambda route: route.fulfill(body=launched.content, content_type="text/html")
    )
    page = computer.tab()
    computer.send_offline(page)
    expect(notice(page)).to_contain_text("Keep this page open, or your reply will be lost")
    computer.expire()
    computer.reconnect()
    expect(notice(page)).to_contain_text("Open it again in your LMS. Copy your reply")
    expect(page.locator("#reply")).to_have_value(REPLY)
    assert page.evaluate("localStorage.length") == 0


def test_with_no_reply_waiting_none_is_called_safe(computer):
    page = computer.context.new_page()
    page.route("**/api/**", lambda route: route.abort())
    page.goto(computer.as_guest().url)
    expect(notice(page)).to_have_text("Can't reach the tutor. I'll keep trying.")


def test_a_reply_to_a_chat_that_was_closed_is_shown_to_its_student(computer):
    page = computer.as_student().tab()
    computer.send_offline(page)
    models.Progress.objects.filter(pk=computer.talk.id).update(counts=False)
    models.Token.objects.filter(conversation=computer.talk.id).delete()
    computer.reconnect()
    sentence = f"no longer open to you, so this reply can't be sent: {REPLY}"
    expect(page.locator("#unsent")).to_contain_text(sentence)
    page.goto(computer.site)
    expect(page.locator("#unsent")).to_contain_text(sentence)
    page.click("text=Discard it")
    expect(page.locator("#unsent")).to_be_empty()
    assert not in_storage(page)


@pytest.mark.parametrize(
    ("reopened", "sentence"), [(True, "This is a new chat."), (False, "not open to guests")]
)
def test_a_guest_whose_token_was_revoked_gets_the_reply_back(computer, school, reopened, sentence):
    page = computer.as_guest().tab()
    computer.send_offline(page)
    guests.allow(school.course.slug, False)
    guests.allow(school.course.slug, reopened)
    computer.reconnect()
    expect(notice(page)).to_contain_text(sentence)
    expect(notice(page)).to_contain_text("Your earlier chat has ended")
    expect(page.locator("#reply")).to_have_value(REPLY)
    assert computer.received == []


def test_a_chat_that_is_refused_says_why_keeps_the_reply_and_does_not_loop(computer):
    page, asked = computer.as_student().tab(), []
    refused = re.compile(r"/api/conversations/\w+(/turns)?$")

    def refuse(route):
        asked.append(route.request.url)
        route.fulfill(status=403, json={"detail": IN_A_QUIZ})

    page.route(refused, refuse)
    type_reply(page, REPLY)
    for count in (2, 3):
        expect(notice(page)).to_contain_text(IN_A_QUIZ)
        expect(page.locator("#reply")).to_have_value(REPLY)
        computer.context.clock.run_for(65_000)
        page.wait_for_timeout(100)
        assert len(asked) == count
        page.reload()
    expect(notice(page)).to_contain_text(IN_A_QUIZ)
    page.unroute(refused)
    page.press("#reply", "Enter")
    page.wait_for_selector(".question")
    page.press("#reply", "Enter")
    expect(page.locator(".wrong")).to_have_count(1)
    assert computer.received == [REPLY]
    assert not in_storage(page)
