"""Stores conversations, one short transaction a turn."""

import math
import secrets
import time
from datetime import timedelta
from html import escape
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Q, QuerySet
from django.utils import timezone

from tutorloop import events
from tutorloop.course import Course
from tutorloop.dialogue import Input, Jump, Message, Plan, Reply, Start, State, step, view
from tutorloop.display.render import render
from tutorloop.errors import InputError
from tutorloop.web import models, projections
from tutorloop.web.chat import quiz_clock
from tutorloop.web.chat.tutors import first_tutor, tutor_for
from tutorloop.web.core import sql
from tutorloop.web.core.passwords import digest
from tutorloop.web.core.refusals import Refusal
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Conversation, Progress, Token
from tutorloop.web.projections import event_log, marks
from tutorloop.web.projections.event_log import Entry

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
    stopped: float | None = None  # as in `models.Progress`

    @classmethod
    def of(cls, stored: models.Conversation) -> "Snapshot":
        facts = (stored.closes, stored.pretest, stored.user_id)
        return cls(stored.id, stored.version_id, stored.turn, stored.state, *facts)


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
    """Starts a conversation, and returns its id and first response.

    `work` is an unsaved row, which puts it in a class.
    """
    course, conversation_id = catalogue.load(version), secrets.token_hex(8)
    given = Start(time=work.started if work else time.time(), student=_known(pretest))
    if work:
        tutor = first_tutor(course, work.student_id, work.condition_id)
    else:
        tutor = tutor_for(course, conversation_id, in_class=False, guest=False)
    state, messages, log = step(course, State(seed or secrets.randbits(53), plan), given, tutor)
    response = _response(course, state, messages)
    with sql.writing() as cursor:
        columns = "id, course_id, version_id, user_id, turn, active, closes, pretest, state, sheet"
        row = (conversation_id, slug, version, user, state.turn, given.time, closes, pretest)
        sql.insert(cursor, f"web_conversation ({columns})", [(*row, state.dumps(), "")])
        if work:
            work.conversation_id = conversation_id
            work.save(force_insert=True)
            marks.announce_grades([conversation_id])
        turn = (conversation_id, 0, "", "", msgspec.json.encode(response).decode())
        _store(cursor, turn, log, in_class=bool(work))
    return conversation_id, {**response, "lessons": outline(course, plan), "seconds_left": None}


def issue_token(conversation_id: str, session: str | None) -> str:
    token = secrets.token_urlsafe(24)
    with sql.writing() as cursor:
        cursor.execute(
            "INSERT INTO web_token (digest, conversation_id, session_id) VALUES (%s, %s, %s)",
            [digest(token), conversation_id, session],
        )
    return token


def open_with_token(conversation_id: str, token: str) -> Snapshot:
    """Loads the conversation that a token opens. A wrong id looks the same, to stop probing."""
    row = sql.one_row(
        "SELECT c.id, c.version_id, c.turn, c.state, c.closes, c.pretest, c.user_id, t.session_id,"
        " p.stopped FROM web_token t JOIN web_conversation c ON c.id = t.conversation_id"
        " LEFT JOIN web_progress p ON p.conversation_id = c.id AND p.finished IS NULL"
        " WHERE t.digest = %s AND c.id = %s",
        digest(token),
        conversation_id,
    )
    live = "SELECT 1 FROM django_session WHERE session_key = %s AND expire_date > %s"
    snapshot = Snapshot(*row) if row else None
    if not snapshot or (snapshot.session and not sql.one_row(live, snapshot.session, _from_now(0))):
        raise Refusal(401, "That token does not open this conversation, or has expired.")
    return snapshot


def _admit(snapshot: Snapshot) -> Snapshot:
    """Restarts a reopened quiz's clock, or refuses another chat while a quiz's clock runs."""
    if snapshot.user and snapshot.stopped and (snapshot.closes or math.inf) > time.time():
        return snapshot._replace(closes=quiz_clock.restart(snapshot.id, snapshot.user))
    if snapshot.user and snapshot.closes is None:
        try:
            quiz_clock.refuse_while_running(snapshot.user, time.time())
        except InputError as error:
            raise Refusal(403, str(error)) from None
    return snapshot


def _from_now(seconds: float) -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now() + timedelta(seconds=seconds))


def _known(pretest: float | None) -> dict[str, float]:
    return {} if pretest is None else {"pretest": pretest}


def take_turn(snapshot: Snapshot, turn: int, text: str, jump: str) -> str:
    """Plays or replays a turn, and returns its response as JSON once that is on the disk."""
    if turn > MAX_TURNS:
        raise Refusal(422, f"A conversation can have {MAX_TURNS:,} turns. Start a new one.")
    snapshot = _admit(snapshot)
    played = play(snapshot, text, jump, time.time()) if turn == snapshot.turn else None
    return played[0] if played else _replay(snapshot.id, turn, text, jump)


def play(
    snapshot: Snapshot, text: str, jump: str, now: float, *, idle: bool = False
) -> tuple[str, State, list[events.Event]] | None:
    """Plays and stores one turn. Returns None if another request took it first.

    With `idle`, the server is taking the turn, and the student has not been active.
    """
    course = catalogue.load(snapshot.version)
    facts: dict[str, Any] = {"time": now, "closes": snapshot.closes}
    facts["student"] = _known(snapshot.pretest)
    given: Input = Jump(jump, **facts) if jump else Reply(text, **facts)
    state = State.loads(snapshot.state)
    in_class = state.plan.teacher
    tutor = tutor_for(course, snapshot.id, in_class=in_class, guest=snapshot.user is None)
    state, messages, log = step(course, state, given, tutor)
    awaiting = in_class and any(_goes_to_teacher(course, event) for event in log)
    response = msgspec.json.encode(_response(course, state, messages, awaiting)).decode()
    with sql.writing(only=snapshot.user or 0) as cursor:
        cursor.execute(
            "UPDATE web_conversation SET turn = %s, active = %s, state = %s"
            " WHERE id = %s AND turn = %s",
            [state.turn, now, state.dumps(), snapshot.id, snapshot.turn],
        )
        if not cursor.rowcount:
            return None
        _store(cursor, (snapshot.id, snapshot.turn, text, jump, response), log, in_class=in_class)
        if in_class and not idle:
            query = "UPDATE web_progress SET active = %s WHERE conversation_id = %s"
            cursor.execute(query, [now, snapshot.id])
        if snapshot.session:
            age = settings.SESSION_COOKIE_AGE
            cursor.execute(
                "UPDATE django_session SET expire_date = %s"
                " WHERE session_key = %s AND expire_date < %s",
                [_from_now(age), snapshot.session, _from_now(age * 59 / 60)],
            )
    return response, state, log


def _goes_to_teacher(course: Course, event: events.Event) -> bool:
    """Says whether an event waits for a teacher. A quiz hides that until it is handed in."""
    if isinstance(event, events.Answered):
        return event.verdict == "unsure" and not course.lessons[event.lesson].quiz
    if isinstance(event, events.Finished):
        return course.lessons[event.lesson].quiz
    return isinstance(event, events.Flagged)


def _store(
    cursor: CursorWrapper,
    turn: tuple[str, int, str, str, str],
    log: list[events.Event],
    *,
    in_class: bool,
) -> None:
    sql.insert(cursor, "web_turn (conversation_id, number, text, jump, response)", [turn])
    new = {turn[0]: [Entry(turn[1], event) for event in log]}
    (projections.record if in_class else event_log.append)(cursor, new)


def _replay(conversation_id: str, turn: int, text: str, jump: str) -> str:
    turns = models.StoredTurn.objects.filter(conversation_id=conversation_id, number__gt=0)
    stored = turns.filter(number=turn).first()
    if stored is None or (stored.text, stored.jump) != (text, jump):
        raise Refusal(409, "The conversation has moved on. Fetch it, and reply to its latest turn.")
    return stored.response


def transcript(snapshot: Snapshot) -> dict[str, object]:
    """Returns the whole chat as its student sees it, and logs their teacher's answers as read."""
    snapshot = _admit(snapshot)
    course, state = catalogue.load(snapshot.version), State.loads(snapshot.state)
    flags = models.Flag.objects.filter(work_id=snapshot.id)
    if flags.filter(unread=True).exists():
        with sql.writing(only=snapshot.user or 0) as cursor:
            read = events.Read(time=time.time(), course=course.version, lesson="")
            projections.record(cursor, {snapshot.id: [Entry(snapshot.turn, read)]})
    turns = models.StoredTurn.objects.filter(conversation_id=snapshot.id, number__lt=snapshot.turn)
    running = snapshot.closes is not None and not state.done
    return {
        **_response(course, state, [], is_awaiting(snapshot)),
        "messages": messages_in(turns, flags, snapshot.turn),
        "lessons": outline(course, state.plan),
        "seconds_left": max((snapshot.closes or 0) - time.time(), 0) if running else None,
    }


def is_awaiting(snapshot: Snapshot) -> bool:
    """Says whether a teacher still has something of this conversation's to answer or to mark."""
    if models.Flag.objects.filter(work_id=snapshot.id, open=True).exists():
        return True
    state = State.loads(snapshot.state)
    in_quiz = state.stack and catalogue.load(snapshot.version).lessons[state.stack[0].at].quiz
    unmarked = models.Answer.objects.filter(models.Answer.WAITING, work_id=snapshot.id)
    return not in_quiz and unmarked.exists()


def messages_in(
    turns: QuerySet[models.StoredTurn], flags: QuerySet[models.Flag], end: int
) -> list[dict[str, Any]]:
    """Lists the turns' messages, with each teacher's answer where the chat had then got to."""
    messages = []
    rows = turns.order_by("number").values_list("number", "text", "jump", "response")
    for number, text, jump, stored in rows:
        if number and not jump:
            messages.append(_plain_message("student", "reply", text) | {"turn": number})
        messages += msgspec.json.decode(stored)["messages"]
    start = min((message["turn"] for message in messages), default=0)
    answers = [
        _plain_message("tutor", "teacher", flag.answer) | {"turn": (flag.answered_before or 1) - 1}
        for flag in flags.filter(answered_before__gt=start, answered_before__lte=end).order_by("at")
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
        message = {"role": "tutor", "kind": kind, "text": text, "html": html, "turn": turn}
        shown.append(message | {"worded": True} if worded else message)
    return {
        "turn": state.turn,
        "messages": shown,
        "done": state.done,
        "view": view(course, state),
        "awaiting": awaiting,
    }


def open_to(user: int) -> QuerySet[Conversation]:
    """Returns the conversations that someone may still take part in."""
    in_class = Q(progress__student__active=True, progress__student__classroom__archived=False)
    owned = Conversation.objects.filter(user_id=user).defer("sheet")
    return owned.filter(Q(progress=None) | (in_class & Q(progress__counts=True)))


def revoke_tokens(work: QuerySet[Progress]) -> None:
    Token.objects.filter(conversation__in=work.values("pk")).delete()
