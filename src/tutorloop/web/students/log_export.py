"""A class's whole log as a table."""

from collections.abc import Iterator

import msgspec

from tutorloop import events
from tutorloop.web.core.passwords import pseudonym
from tutorloop.web.models import Classroom, Event, Progress

_LOG_COLUMNS = "student conversation assignment turn time kind lesson question".split()


def in_pseudonym_order(classroom: Classroom) -> list[Progress]:
    """Lists a class's work by pseudonym, since the order of enrolment is the roster's."""
    work = Progress.objects.filter(student__classroom=classroom)
    work = work.select_related("student", "assignment", "condition", "conversation")
    light = work.defer("conversation__state", "conversation__sheet")
    return sorted(light, key=lambda item: (pseudonym(item.student_id), item.started))


def log_rows(classroom: Classroom, *, identified: bool) -> Iterator[list[object]]:
    """Yields the log. Unless `identified`, it has no names, typed words or flags of distress."""
    yield [*_LOG_COLUMNS, "details", "simulated"]
    for item in in_pseudonym_order(classroom):
        who = item.student.name if identified else pseudonym(item.student_id)
        start = [who, pseudonym(item.pk), item.assignment.title if item.assignment else item.title]
        log = Event.objects.filter(conversation_id=item.pk).order_by("id")
        for turn, data in log.values_list("turn", "data"):
            fields = msgspec.json.decode(data)
            if not identified:
                if fields.get("reason") == "distress":
                    continue
                fields = {k: v for k, v in fields.items() if k not in events.FREE_TEXT}
            common = [fields.pop(name, "") for name in _LOG_COLUMNS[4:]]
            yield [*start, turn, *common, msgspec.json.encode(fields).decode(), classroom.simulated]
