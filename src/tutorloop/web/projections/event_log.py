"""Appends to the log, and reads it back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.backends.utils import CursorWrapper

from tutorloop import events, grading
from tutorloop.web.core import sql

# All that a question's marks depend on. Entering a lesson tells its runs apart.
_ABOUT_MARKS = (
    "'entered', 'asked', 'answered', 'observed', 'closed', 'excused', 'regraded', 'overridden'"
)


class Entry(NamedTuple):
    turn: int  # for a teacher's event, the conversation's next
    event: events.Event
    id: int = 0  # its place in the whole log, if it was read from there


def append(cursor: CursorWrapper, new: Mapping[str, Sequence[Entry]]) -> None:
    """Appends events. For a class's conversations, use `projections.record` instead."""
    rows = [
        (owner, turn, events.kind_of(e), getattr(e, "question", ""), events.encode(e).decode())
        for owner, entries in new.items()
        for turn, e, _ in entries
    ]
    sql.insert(cursor, "web_event (conversation_id, turn, kind, question, data)", rows)


def read(cursor: CursorWrapper, conversations: Sequence[str]) -> dict[str, list[Entry]]:
    logs = defaultdict(list)
    query = "SELECT conversation_id, turn, data, id FROM web_event WHERE conversation_id IN ({})"
    for owner, turn, data, number in sql.rows_in(cursor, f"{query} ORDER BY id", conversations):
        logs[owner].append(Entry(turn, events.decode(data), number))
    return logs


def histories(
    cursor: CursorWrapper, question: str, conversations: Collection[str]
) -> dict[str, grading.Log]:
    """Reads each conversation's events for one question."""
    logs: dict[str, list[tuple[int, events.Event]]] = {each: [] for each in conversations}
    query = (
        "SELECT conversation_id, turn, data FROM web_event WHERE question IN (%s, '')"
        f" AND kind IN ({_ABOUT_MARKS}) AND conversation_id IN ({{}}) ORDER BY id"
    )
    for conversation_id, turn, data in sql.rows_in(cursor, query, list(logs), question):
        logs[conversation_id].append((turn, events.decode(data)))
    return dict(logs)
