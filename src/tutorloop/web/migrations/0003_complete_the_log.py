"""Puts into the log what 0.1.0 kept only in other tables, and asks for a rebuild from it.

Events are written as plain JSON, so that this means the same whatever their classes become.
"""

import json
from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Q


def _dumps(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _note_rosters(table: Any) -> None:
    listed = ~Q(school_id="") | ~Q(login_digest="") | Q(user__password__regex=r"^(!|card\$)")
    rooms = table("Enrolment").filter(listed).values("classroom")
    table("Classroom").filter(Q(id__in=rooms) | Q(context__isnull=False)).update(has_roster=True)


def _log_ease(table: Any, connection: Any) -> None:
    """The one field that is added to old events, rather than in new ones after them."""
    rows = table("Evidence").exclude(ease=0).values_list("ease", "work", "turn", "question")
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE web_event SET data = substr(data, 1, length(data) - 1) || %s WHERE"
            " conversation_id = %s AND turn = %s AND question = %s AND kind = 'observed'",
            [(f',"ease":{ease!r}}}', *place) for ease, *place in rows],
        )


def _labels(table: Any) -> list[tuple[str, int, dict[str, Any], bool]]:
    """Each label's regrade again, with its batch and what the student was told."""
    regrades, overridden = {}, {}
    rows = table("Event").filter(kind__in=("regraded", "overridden")).order_by("id")
    for name, turn, data in rows.values_list("conversation", "turn", "data").iterator():
        if (event := json.loads(data))["kind"] == "regraded":
            regrades[name, event["turn"]] = (turn, event)
        else:
            overridden[name, event["question"]] = event["credit"] is not None
    news = {(flag.work_id, flag.turn): flag for flag in table("Flag").filter(reason="marked")}
    found = []
    for name, turn, batch in (
        table("Answer").exclude(batch=None).values_list("work", "turn", "batch")
    ):
        (at, event), flag = regrades[name, turn], news.get((name, turn))
        # Where a dispute was upheld, a label's news would contradict the teacher's reply.
        told = flag.answer if flag and not overridden.get((name, event["question"])) else ""
        found.append((name, at, event | {"label": batch, "told": told}, bool(flag and flag.unread)))
    return found


def _replies(table: Any) -> list[tuple[str, int, dict[str, Any], bool]]:
    """Each closed flag's reply again, with the turn that it answers."""
    rows = table("Event").filter(kind="replied").values_list("conversation", "data")
    sent = {(name, (event := json.loads(data))["text"]): event for name, data in rows}
    closed = table("Flag").filter(open=False).exclude(reason="marked")
    found = []
    for flag in closed.select_related("work__conversation"):
        stored = flag.work.conversation
        silent = {"kind": "replied", "time": flag.at, "course": stored.version_id, "lesson": ""}
        event = sent.get((stored.id, flag.answer), silent | {"text": flag.answer, "by": 0})
        at = flag.answered_before or stored.turn
        found.append((stored.id, at, event | {"turn": flag.turn}, flag.unread))
    return found


def complete(apps: Any, editor: Any) -> None:
    def table(name: str) -> Any:
        return apps.get_model("web", name).objects.using(editor.connection.alias)

    _note_rosters(table)
    if not table("Progress").exists():
        return
    _log_ease(table, editor.connection)
    read: dict[str, list[tuple[int, dict[str, Any]]]] = defaultdict(list)
    unread: dict[str, list[tuple[int, dict[str, Any]]]] = defaultdict(list)
    for name, turn, event, is_unread in _labels(table) + _replies(table):
        (unread if is_unread else read)[name].append((turn, event))
    for restated in read.values():
        turn, last = max(restated, key=lambda entry: entry[0])
        stamp = {"time": last["time"], "course": last["course"], "lesson": ""}
        restated.append((turn, {"kind": "read", **stamp}))
    table("Event").bulk_create(
        apps.get_model("web", "Event")(
            conversation_id=name,
            turn=turn,
            kind=event["kind"],
            question=event.get("question", ""),
            data=_dumps(event),
        )
        for name, restated in (*read.items(), *unread.items())
        for turn, event in restated
    )
    table("Setting").create(name="rebuild", value="")


class Migration(migrations.Migration):
    dependencies = [("web", "0002_projections")]
    operations = [migrations.RunPython(complete)]
