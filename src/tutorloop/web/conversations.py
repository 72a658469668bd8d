"""Stores conversations, one short transaction a turn."""

import hashlib
import re
import secrets
import time
from html import escape
from typing import NamedTuple

import msgspec
from django.db.backends.utils import CursorWrapper

from tutorloop import events
from tutorloop.course import Course
from tutorloop.course.linking import MEDIA, media_path
from tutorloop.dialogue import Input, Jump, Message, Reply, Start, State, step, view
from tutorloop.render import render
from tutorloop.web import catalogue, models, sql
from tutorloop.web.refusals import Refusal

MAX_TURNS = 50_000


class Snapshot(NamedTuple):
    id: str
    version: str
    turn: int
    state: str


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def begin(slug: str, version: str) -> dict[str, object]:
    course = catalogue.load(version)
    name, token = secrets.token_hex(8), secrets.token_urlsafe(24)
    state, messages, log = step(course, State(secrets.randbits(53)), Start(time=time.time()))
    response = _response(course, state, messages)
    with sql.writing() as cursor:
        cursor.execute(
            "INSERT INTO web_conversation (id, token_hash, course_id, version_id, turn, state)"
            " VALUES (%s, %s, %s, %s, %s, %s)",
            [name, digest(token), slug, version, state.turn, state.dumps()],
        )
        _record(cursor, name, 0, "", "", msgspec.json.encode(response).decode(), log)
    return {"id": name, "token": token, **response, "lessons": outline(course)}


def open_with(name: str, token: str) -> Snapshot:
    """A wrong id and a wrong token look the same, so that ids can't be probed."""
    row = sql.one_row(
        "SELECT id, version_id, turn, state FROM web_conversation"
        " WHERE id = %s AND token_hash = %s",
        name,
        digest(token),
    )
    if row is None:
        raise Refusal(401, "That token does not open this conversation.")
    return Snapshot(*row)


def take_turn(snapshot: Snapshot, turn: int, text: str, jump: str) -> str:
    """The response as JSON. It is on the disk before it is returned."""
    if turn != snapshot.turn:
        return _replay(snapshot.id, turn, text, jump)
    if turn > MAX_TURNS:
        raise Refusal(422, f"A conversation can have {MAX_TURNS:,} turns. Start a new one.")
    course, now = catalogue.load(snapshot.version), time.time()
    given: Input = Jump(jump, time=now) if jump else Reply(text, time=now)
    state, messages, log = step(course, State.loads(snapshot.state), given)
    response = msgspec.json.encode(_response(course, state, messages)).decode()
    with sql.writing() as cursor:
        cursor.execute(
            "UPDATE web_conversation SET turn = %s, state = %s WHERE id = %s AND turn = %s",
            [state.turn, state.dumps(), snapshot.id, turn],
        )
        if cursor.rowcount:
            _record(cursor, snapshot.id, turn, text, jump, response, log)
            return response
    return _replay(snapshot.id, turn, text, jump)  # another request took this turn first


def _record(
    cursor: CursorWrapper,
    name: str,
    turn: int,
    text: str,
    jump: str,
    response: str,
    log: list[events.Event],
) -> None:
    cursor.execute(
        "INSERT INTO web_turn (conversation_id, number, text, jump, response)"
        " VALUES (%s, %s, %s, %s, %s)",
        [name, turn, text, jump, response],
    )
    if log:
        rows = [(name, turn, events.kind_of(e), events.encode(e).decode()) for e in log]
        cursor.execute(
            "INSERT INTO web_event (conversation_id, turn, kind, data) VALUES "
            + ", ".join(["(%s, %s, %s, %s)"] * len(rows)),
            [value for row in rows for value in row],
        )


def _replay(name: str, turn: int, text: str, jump: str) -> str:
    stored = models.Turn.objects.filter(conversation_id=name, number=turn, number__gt=0).first()
    if stored is None or (stored.text, stored.jump) != (text, jump):
        raise Refusal(409, "The conversation has moved on. Fetch it, and reply to its latest turn.")
    return stored.response


def transcript(snapshot: Snapshot) -> dict[str, object]:
    turns = models.Turn.objects.filter(conversation_id=snapshot.id, number__lt=snapshot.turn)
    messages: list[object] = []
    response: dict[str, list[object]] = {}
    for number, text, jump, stored in turns.order_by("number").values_list(
        "number", "text", "jump", "response"
    ):
        if number and not jump:
            messages.append(_student_message(text))
        response = msgspec.json.decode(stored)
        messages += response["messages"]
    course = catalogue.load(snapshot.version)
    return {**response, "messages": messages, "lessons": outline(course)}


def outline(course: Course) -> list[dict[str, object]]:
    lessons = (course.lessons[name] for name in course.order)
    return [{"id": lesson.id, "title": lesson.title, "quiz": lesson.quiz} for lesson in lessons]


def _student_message(text: str) -> dict[str, str]:
    return {"role": "student", "kind": "reply", "text": text, "html": f"<p>{escape(text)}</p>"}


def _response(course: Course, state: State, messages: list[Message]) -> dict[str, object]:
    shown = []
    for markdown, kind in messages:
        if "![" in markdown:
            markdown = MEDIA.sub(lambda found: _stored_media(course, found), markdown)
        text, html = render(markdown)
        shown.append({"role": "tutor", "kind": kind, "text": text, "html": html})
    return {"turn": state.turn, "messages": shown, "done": state.done, "view": view(course, state)}


def _stored_media(course: Course, found: re.Match[str]) -> str:
    name = course.media.get(media_path(found))
    return f"{found[1]}/media/{name})" if name else found[0]
