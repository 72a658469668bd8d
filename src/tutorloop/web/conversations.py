"""Stores conversations, one short transaction a turn."""

import secrets
import time
from datetime import timedelta
from html import escape
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet
from django.utils import timezone

from tutorloop import events
from tutorloop.course import Course
from tutorloop.dialogue import Input, Jump, Message, Plan, Reply, Start, State, step, view
from tutorloop.render import render
from tutorloop.web import catalogue, models, progress, sql
from tutorloop.web.lms import passback
from tutorloop.web.passwords import digest
from tutorloop.web.refusals import Refusal
from tutorloop.web.tutors import first_tutor, tutor_for

MAX_TURNS = 50_000


class Snapshot(NamedTuple):
    id: str
    version: str
    turn: int
    state: str
    closes: float | None = None
    pretest: float | None = None
    user: int | None = None
    session: str | None = None  # the sign-in that the token belongs to


def begin(
    slug: str,
    version: str,
    plan: Plan,
    *,
    user: int | None = None,
    work: models.Progress | None = None,
    closes: float | None = None,
    pretest: float | None = None,
    seed: int | None = None,
) -> tuple[str, dict[str, object]]:
    """The new conversation's id and first response. `work` is unsaved, and puts it in a class."""
    course, name = catalogue.load(version), secrets.token_hex(8)
    given = Start(time=work.started if work else time.time(), student=_known(pretest))
    tutor = first_tutor(course, *((work.student_id, work.condition_id) if work else (None, None)))
    state, messages, log = step(course, State(seed or secrets.randbits(53), plan), given, tutor)
    response = _response(course, state, messages)
    with sql.writing() as cursor:
        cursor.execute(
            "INSERT INTO web_conversation"
            " (id, course_id, version_id, user_id, turn, active, closes, pretest, state, sheet)"
            " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, '')",
            [name, slug, version, user, state.turn, given.time, closes, pretest, state.dumps()],
        )
        _record(cursor, name, 0, "", "", msgspec.json.encode(response).decode(), log)
        if work:
            work.conversation_id = name
            work.save(force_insert=True)
            progress.advance(cursor, name, course, state, log, given.time)
            passback.queue(cursor, name)
    return name, {**response, "lessons": outline(course, plan), "seconds_left": None}


def issue_token(name: str, session: str | None) -> str:
    token = secrets.token_urlsafe(24)
    with sql.writing() as cursor:
        cursor.execute(
            "INSERT INTO web_token (digest, conversation_id, session_id) VALUES (%s, %s, %s)",
            [digest(token), name, session],
        )
    return token


def open_with(name: str, token: str) -> Snapshot:
    """A wrong id and a wrong token look the same, so that ids can't be probed."""
    row = sql.one_row(
        "SELECT c.id, c.version_id, c.turn, c.state, c.closes, c.pretest, c.user_id, t.session_id"
        " FROM web_token t JOIN web_conversation c ON c.id = t.conversation_id"
        " WHERE t.digest = %s AND c.id = %s",
        digest(token),
        name,
    )
    live = "SELECT 1 FROM django_session WHERE session_key = %s AND expire_date > %s"
    if row is None or (row[-1] and not sql.one_row(live, row[-1], _from_now(0))):
        raise Refusal(401, "That token does not open this conversation, or has expired.")
    return Snapshot(*row)


def _from_now(seconds: float) -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now() + timedelta(seconds=seconds))


def _known(pretest: float | None) -> dict[str, float]:
    return {} if pretest is None else {"pretest": pretest}


def take_turn(snapshot: Snapshot, turn: int, text: str, jump: str) -> str:
    """The response as JSON. It is on the disk before it is returned."""
    if turn > MAX_TURNS:
        raise Refusal(422, f"A conversation can have {MAX_TURNS:,} turns. Start a new one.")
    played = play(snapshot, text, jump, time.time()) if turn == snapshot.turn else None
    return played[0] if played else _replay(snapshot.id, turn, text, jump)


def play(
    snapshot: Snapshot, text: str, jump: str, now: float
) -> tuple[str, State, list[events.Event]] | None:
    """Nothing, if another request took this turn first."""
    course = catalogue.load(snapshot.version)
    facts: dict[str, Any] = {"time": now, "closes": snapshot.closes}
    facts["student"] = _known(snapshot.pretest)
    given: Input = Jump(jump, **facts) if jump else Reply(text, **facts)
    state = State.loads(snapshot.state)
    state, messages, log = step(
        course, state, given, tutor_for(course, snapshot.id, in_class=state.plan.teacher)
    )
    flagged = state.plan.teacher and any(isinstance(event, events.Flagged) for event in log)
    response = msgspec.json.encode(_response(course, state, messages, flagged)).decode()
    with sql.writing(only=snapshot.user or 0) as cursor:
        cursor.execute(
            "UPDATE web_conversation SET turn = %s, active = %s, state = %s"
            " WHERE id = %s AND turn = %s",
            [state.turn, now, state.dumps(), snapshot.id, snapshot.turn],
        )
        if not cursor.rowcount:
            return None
        _record(cursor, snapshot.id, snapshot.turn, text, jump, response, log)
        if state.plan.teacher:
            progress.advance(cursor, snapshot.id, course, state, log, now)
        if snapshot.session:
            idle = settings.SESSION_COOKIE_AGE
            cursor.execute(
                "UPDATE django_session SET expire_date = %s"
                " WHERE session_key = %s AND expire_date < %s",
                [_from_now(idle), snapshot.session, _from_now(idle * 59 / 60)],
            )
    return response, state, log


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
    progress.append(cursor, name, turn, log)


def _replay(name: str, turn: int, text: str, jump: str) -> str:
    stored = models.Turn.objects.filter(conversation_id=name, number=turn, number__gt=0).first()
    if stored is None or (stored.text, stored.jump) != (text, jump):
        raise Refusal(409, "The conversation has moved on. Fetch it, and reply to its latest turn.")
    return stored.response


def transcript(snapshot: Snapshot) -> dict[str, object]:
    """What the student sees, who has now read any answers from their teacher."""
    course, state = catalogue.load(snapshot.version), State.loads(snapshot.state)
    flags = models.Flag.objects.filter(work_id=snapshot.id)
    if flags.filter(unread=True).exists():
        flags.update(unread=False)
    turns = models.Turn.objects.filter(conversation_id=snapshot.id, number__lt=snapshot.turn)
    running = snapshot.closes is not None and not state.done
    return {
        **_response(course, state, [], flags.filter(open=True).exists()),
        "messages": messages_in(turns, flags, snapshot.turn),
        "lessons": outline(course, state.plan),
        "seconds_left": max((snapshot.closes or 0) - time.time(), 0) if running else None,
    }


def messages_in(
    turns: QuerySet[models.Turn], flags: QuerySet[models.Flag], end: int
) -> list[dict[str, Any]]:
    """Each with its turn. A teacher's answer stands where the chat had got to when it was sent."""
    messages = []
    rows = turns.order_by("number").values_list("number", "text", "jump", "response")
    for number, text, jump, stored in rows:
        if number and not jump:
            messages.append(_plain_message("student", "reply", text) | {"turn": number})
        messages += msgspec.json.decode(stored)["messages"]
    start = min((message["turn"] for message in messages), default=0)
    answers = [
        _plain_message("tutor", "teacher", flag.answer) | {"turn": (flag.answered_before or 1) - 1}
        for flag in flags.filter(answered_before__gt=start, answered_before__lte=end).order_by("id")
    ]
    return sorted(messages + answers, key=lambda message: message["turn"])


def outline(course: Course, plan: Plan) -> list[dict[str, object]]:
    lessons = (course.lessons[name] for name in plan.lessons or course.order)
    return [{"id": lesson.id, "title": lesson.title, "quiz": lesson.quiz} for lesson in lessons]


def _plain_message(role: str, kind: str, text: str) -> dict[str, Any]:
    return {"role": role, "kind": kind, "text": text, "html": f"<p>{escape(text)}</p>"}


def _response(
    course: Course, state: State, messages: list[Message], awaiting: bool = False
) -> dict[str, object]:
    shown = []
    for markdown, kind, worded in messages:
        text, html = render(catalogue.with_media(course, markdown))
        turn = state.turn - 1
        shown.append(
            {"role": "tutor", "kind": kind, "text": text, "html": html, "turn": turn}
            | ({"worded": True} if worded else {})
        )
    return {
        "turn": state.turn,
        "messages": shown,
        "done": state.done,
        "view": view(course, state),
        "awaiting": awaiting,
    }
