"""The chat page, in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def open_chat(context, server):
    page = context.new_page()
    page.goto(f"{server.url}/courses/sequences")
    page.wait_for_selector(".question")
    return page


def type_reply(page, text):
    page.fill("#reply", text)
    page.press("#reply", "Enter")


def say(page, text):
    with page.expect_response("**/turns"):
        type_reply(page, text)
    page.wait_for_selector("#requests button")


def replies(page):
    return page.locator(".reply > div")


def assert_accessible(page):
    assert Axe().run(page).generate_report().startswith("Found 0 ")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [340, 1200])
def test_every_kind_of_message_is_accessible(device, demo, width, scheme):
    page = device(width, color_scheme=scheme).new_page()
    page.goto(demo.url)
    assert_accessible(page)
    page.click("text=Arithmetic sequences")
    page.wait_for_selector(".question")
    for text in ("9", "hint", "10", "go to 2", "go to 9", "ready", "skip"):
        say(page, text)
    page.click("#open-keypad")
    assert page.locator("#messages math").count() > 3
    assert page.evaluate(
        "[...document.querySelectorAll('#messages img')].every(i => i.naturalWidth)"
    )
    assert_accessible(page)
    for text in ("go to 4", "ready", "no"):
        say(page, text)
    assert_accessible(page)
    if width < 900:
        page.click("#open-map")
        assert_accessible(page)


def test_the_keyboard_is_enough_and_feedback_is_announced(device, demo):
    page = open_chat(device(), demo)
    page.keyboard.type("10\n")
    expect(page.locator("#announcer[aria-live=polite]")).to_contain_text("Good work!")
    expect(page.get_by_role("button", name="Ready")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator(".question").last).to_contain_text("What comes next")
    for _ in range(12):
        if page.evaluate("document.activeElement.id") != "open-map":
            page.keyboard.press("Shift+Tab")
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#lesson-title")).to_have_text("3. The common difference")


def test_the_typing_rhythm_can_be_skipped(device, demo):
    page = device(motion="no-preference").new_page()
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.goto(f"{demo.url}/courses/sequences")
    expect(page.locator("#typing")).to_be_visible()
    expect(page.locator(".question")).to_have_count(0)
    page.locator("#typing").dispatch_event("click")
    expect(page.locator(".question")).to_have_count(1)


def test_buttons_choose_and_progress_shows(device, demo):
    page = open_chat(device(1200), demo)
    page.click("#lessons >> text=Is it arithmetic?")
    page.click("#answers >> text=Ready")
    page.click("#answers >> text=No")
    page.click("#answers >> text=A)")
    page.click("#answers >> text=C)")
    page.click("text=Send these")
    expect(replies(page)).to_have_text(["Ready", "No", "A), C)"])
    assert page.evaluate("progress.value") == 0.5


def test_the_keypad_types_and_the_preview_shows_the_reading(device, demo):
    page = open_chat(device(has_touch=True, is_mobile=True), demo)
    page.tap("#open-keypad")
    for name in ("1", "divided by", "2", "y", "delete", "x"):
        page.locator("#keypad").get_by_role("button", name=name, exact=True).tap()
    expect(page.locator("#reply")).to_have_value("1/2x")
    expect(page.locator("#preview mfrac")).to_have_text("12")
    page.fill("#reply", "2(x+1")
    expect(page.locator("#preview")).to_contain_text("a closing “)” is missing")


def test_reloading_keeps_the_numbers_the_draft_and_the_theme(device, demo):
    page = open_chat(device(), demo)
    say(page, "10")
    say(page, "ready")
    page.fill("#reply", "half an ans")
    page.click("#theme")
    before = page.inner_text("#messages")
    page.reload()
    expect(page.locator("#reply")).to_have_value("half an ans")
    expect(page.locator("#theme")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#messages")).to_have_text(before, use_inner_text=True)


def test_a_reply_made_offline_is_sent_later(device, demo):
    context = device()
    page = open_chat(context, demo)
    context.set_offline(True)
    type_reply(page, "10")
    expect(page.locator("#notice")).to_contain_text("Your reply is safe")
    context.set_offline(False)
    expect(page.locator(".right")).to_have_count(1, timeout=15_000)
    expect(replies(page)).to_have_text(["10"])


@pytest.mark.parametrize("reached_the_server", [False, True])
def test_closing_the_tab_in_mid_send_neither_loses_nor_repeats(device, demo, reached_the_server):
    context = device()
    page = open_chat(context, demo)

    def drop(route):
        if reached_the_server:
            route.fetch()
        route.abort()

    page.route("**/turns", drop)
    type_reply(page, "9")
    expect(page.locator(".unsent")).to_have_count(1)
    page.close()
    page = open_chat(context, demo)
    expect(replies(page)).to_have_text(["9"])
    expect(page.locator(".wrong")).to_have_count(1)


def test_a_double_click_sends_once(device, demo):
    page = open_chat(device(), demo)
    page.dblclick("#requests >> text=Hint", delay=150)
    page.wait_for_selector(".hint")
    page.reload()
    expect(replies(page)).to_have_text(["Hint"])


def test_two_tabs_follow_each_other(device, demo):
    context = device()
    first, second = open_chat(context, demo), open_chat(context, demo)
    say(first, "9")
    expect(replies(second)).to_have_text(["9"])
    say(second, "10")
    expect(replies(first)).to_have_text(["9", "10"])


def test_a_reply_to_a_question_that_has_passed_is_handed_back(device, demo):
    context = device()
    first = open_chat(context, demo)
    stale = open_chat(device(storage_state=context.storage_state()), demo)
    say(first, "10")
    type_reply(stale, "9")
    expect(stale.locator("#notice")).to_contain_text("your reply wasn't used")
    expect(replies(stale)).to_have_text(["10"])
    expect(stale.locator("#reply")).to_have_value("9")
