"""The HTTP API, on the real server."""

import re
import sqlite3
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil
import psycopg
import pytest
from helpers import Server, write_course

from tutorloop import events


class Conversation:
    def __init__(self, server, course="sequences"):
        self.client = server.client()
        self.begun = self.client.post("/api/conversations", json={"course": course}).json()
        self.client.headers["Authorization"] = f"Bearer {self.begun['token']}"
        self.url, self.turn = f"/api/conversations/{self.begun['id']}", self.begun["turn"]

    def post(self, text, turn=None, **more):
        body = {"turn": self.turn if turn is None else turn, "text": text, **more}
        return self.client.post(f"{self.url}/turns", json=body)

    def say(self, text, **more):
        response = self.post(text, **more).raise_for_status().json()
        self.turn = response["turn"]
        return " ".join(message["text"] for message in response["messages"])

    def replies(self):
        messages = self.client.get(self.url).json()["messages"]
        return [message["text"] for message in messages if message["role"] == "student"]


def rows(server, query, *values):
    if url := server.env["TUTORLOOP_DATABASE_URL"]:
        with psycopg.connect(url) as database:
            return database.execute(query.replace("?", "%s"), values).fetchall()
    with closing(sqlite3.connect(server.data / "tutorloop.sqlite3")) as database:
        return database.execute(query, values).fetchall()


def test_a_conversation_is_stored_with_its_events(demo):
    chat = Conversation(demo)
    assert chat.say("10").startswith("Good work!")
    transcript = chat.client.get(chat.url).json()
    assert (transcript["turn"], transcript["done"]) == (chat.turn, False)
    assert transcript["messages"][: len(chat.begun["messages"])] == chat.begun["messages"]
    assert chat.replies() == ["10"]
    query = "SELECT data FROM web_event WHERE conversation_id = ? AND kind = 'answered'"
    (answered,) = (events.decode(data) for (data,) in rows(demo, query, chat.begun["id"]))
    assert (answered.reply, answered.verdict) == ("10", "correct")


def test_an_old_turn_replays_and_any_other_mismatch_conflicts(demo):
    chat = Conversation(demo)
    first = chat.post("9")
    assert chat.post("9").content == first.content
    chat.post("10", turn=chat.turn + 1)
    assert chat.post("9").content == first.content
    for turn, text in ((chat.turn, "8"), (chat.turn + 9, "9"), (0, "")):
        assert chat.post(text, turn=turn).status_code == 409
    assert chat.replies() == ["9", "10"]


def test_of_racing_replies_exactly_one_counts(demo):
    chat = Conversation(demo)
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(r.status_code for r in pool.map(chat.post, map(str, range(20, 28))))
    assert statuses == [200] + [409] * 7
    assert len(chat.replies()) == 1


def test_a_token_opens_one_conversation(demo):
    mine, theirs = Conversation(demo), Conversation(demo)
    assert mine.client.get(theirs.url).status_code == 401
    assert demo.client().get(mine.url).status_code == 401
    assert not rows(demo, "SELECT 1 FROM web_token WHERE digest = ?", mine.begun["token"])


def test_a_students_text_stays_text(demo):
    chat = Conversation(demo)
    chat.say("<img src=x onerror=alert(1)> [a](b) \\evil")
    messages = chat.client.get(chat.url).json()["messages"]
    assert not re.search("<img|<a ", "".join(message["html"] for message in messages))


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        (b"{", 400, "not JSON"),
        (b'{"text": "1"}', 422, "turn: Field required"),
        (b'{"turn": 1, "text": "%s"}' % (b"1" * 2001), 422, "at most 2000 characters"),
        (b'{"turn": 1, "text": "\\ud800"}', 422, "text"),
        (b'{"turn": 1, "text": "", "lesson": "nope"}', 422, "no lesson"),
        (b" " * 100_000, 413, "64 KB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_requests_name_the_cause(demo, body, status, detail):
    chat = Conversation(demo)
    response = chat.client.post(f"{chat.url}/turns", content=body)
    assert (response.status_code, detail in response.json()["detail"]) == (status, True)


def test_openapi_describes_the_responses(demo):
    schemas = demo.client().get("/api/openapi.json").json()["components"]["schemas"]
    chat = Conversation(demo)
    assert set(schemas["Begun"]["required"]) == set(chat.begun)
    assert set(schemas["ChatView"]["required"]) == set(chat.begun["view"])
    assert set(schemas["Response"]["required"]) == set(chat.post("1").json())


def test_it_is_private_by_default(demo):
    listening = [
        connection.laddr.ip
        for process in psutil.Process(demo.process.pid).children()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert set(listening) == {"127.0.0.1"}
    assert demo.client().get("/", headers={"Host": "rebound.example"}).status_code == 400
    if sys.platform != "win32":
        assert stat.S_IMODE((demo.data / "secret").stat().st_mode) == 0o600


SECRET = "![A](a.svg)\n## Question: q\nWhich?\n- right `31337`\n- hint: 4242\n- tell: It's 31337."


@pytest.fixture
def folder(tmp_path):
    made = write_course(tmp_path / "mine", SECRET)
    (made / "a.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    return made


def test_guests_must_be_let_in(folder, tmp_path):
    with Server(tmp_path / "data", "serve", folder) as server:
        assert (
            server.client().post("/api/conversations", json={"course": "mine"}).status_code == 403
        )


def test_keys_stay_on_the_server_and_conversations_keep_their_version(folder, tmp_path):
    with Server(tmp_path / "data", "serve", folder, "--guests") as server:
        chat = Conversation(server, "mine")
        seen = [
            chat.client.get(url).text for url in (chat.url, "/courses/mine", "/media/lesson.md")
        ]
        seen.append(chat.client.post(f"{chat.url}/preview", json={"text": "1/2"}).text)
        assert not re.search(r"\b(31337|4242)\b", "".join(seen))
        picture = re.search(r"/media/\w+\.svg", seen[0])[0]
        assert "sandbox" in chat.client.get(picture).headers["Content-Security-Policy"]

        server.kill()
        write_course(folder, "## Question: q\nAnd now?\n- right `1`")
        (folder / "a.svg").unlink()
        server.start()
        assert "It's 31337." in chat.say("skip")
        assert chat.client.get(picture).status_code == 200
        assert Conversation(server, "mine").begun["messages"][-1]["text"] == "And now?"


def test_killing_the_server_loses_no_acknowledged_turn_and_repeats_none(tmp_path):
    with Server(tmp_path / "data", "serve", "sequences", "--guests") as server:
        chats, stop = [Conversation(server) for _ in range(3)], threading.Event()

        def talk(chat):
            sent, deadline = [], time.monotonic() + 90
            while not stop.is_set() and time.monotonic() < deadline:
                try:
                    chat.say(str(len(sent)))
                    sent.append(str(len(sent)))
                except httpx.TransportError:
                    time.sleep(0.02)
            return sent

        with ThreadPoolExecutor(3) as pool:
            talking = pool.map(talk, chats)
            for _ in range(3):
                time.sleep(0.3)
                server.kill()
                server.start()
            time.sleep(0.3)
            stop.set()
            for chat, sent in zip(chats, talking, strict=True):
                assert len(sent) > 3
                assert chat.replies() == sent
