"""A class's log as DataShop's tab-delimited transactions: a row for each answer or request."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from tutorloop import events, grading
from tutorloop.grading.corrections import JUDGED
from tutorloop.web.core import passwords
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Classroom, Event, Progress
from tutorloop.web.students import log_export

# With the format's limits on length. Times are in UTC, so that no hour comes twice.
COLUMNS = {
    "Anon Student Id": 55,
    "Session Id": 255,
    "Time": 23,
    "Time Zone": 50,
    "Student Response Type": 30,
    "Student Response Subtype": 30,
    "Tutor Response Type": 30,
    "Level (Lesson)": 100,
    "Problem Name": 255,
    "Problem View": 9,
    "Step Name": 255,
    "Outcome": 30,
    "Input": 255,
    "CF (Misconception)": 255,
    "CF (Simulated)": 5,
    "Condition Name": 80,
    "Condition Type": 255,
}
_OUTCOMES = {"correct": "CORRECT", "incorrect": "INCORRECT"}  # the rest are not attempts


def lines(classroom: Classroom, *, typed: bool) -> Iterator[str]:
    """Yields the file's lines, with pseudonyms. With `typed`, students' replies are included."""
    work = log_export.in_pseudonym_order(classroom)
    versions = Progress.objects.filter(student__classroom=classroom).values_list(
        "conversation__version", flat=True
    )
    sections = (s for v in versions.distinct() for s in catalogue.load(v).sections.values())
    width = max((len(section.topics) for section in sections), default=1)
    yield "\t".join([*COLUMNS, *["KC (Skill)"] * width]) + "\n"
    limits = [*COLUMNS.values(), *[65_535] * width]
    views: Counter[tuple[int, str]] = Counter()
    for item in work:
        rows = _rows(item, views, typed=typed, simulated=classroom.simulated)
        yield "".join(_line(row, limits) for row in rows)


def _line(row: Sequence[object], limits: Sequence[int]) -> str:
    """Joins a row's cells. The format has no quoting, and none must be a formula in Excel."""
    cells = [" ".join(str(cell).replace('"', "″").split()) for cell in row]
    cells += [""] * (len(limits) - len(cells))
    safe = (re.sub(r"^(?=[=+@]|-(?![\d.]+$))", "'", cell) for cell in cells)
    return "\t".join(cell[:limit] for cell, limit in zip(safe, limits, strict=True)) + "\n"


def _rows(
    work: Progress, views: Counter[tuple[int, str]], *, typed: bool, simulated: bool
) -> Iterator[list[object]]:
    course = catalogue.load(work.conversation.version_id)
    kinds = ("asked", "answered", "helped", "regraded", "overridden")
    stored = Event.objects.filter(conversation_id=work.pk, kind__in=kinds).order_by("id")
    log = [(turn, events.decode(data)) for turn, data in stored.values_list("turn", "data")]
    overrides = {e.question: e.credit for _, e in log if isinstance(e, events.Overridden)}
    condition = [work.condition.name, "study"] if work.condition else ["", ""]
    who = [passwords.pseudonym(work.student_id), passwords.pseudonym(work.pk)]
    asked: dict[str, set[str]] = {}  # a problem's steps in this view of it
    for _, event in grading.corrected(log):
        if not (section := course.sections.get(getattr(event, "question", ""))):
            continue
        problem = course.owner_of(section).address
        if isinstance(event, events.Asked):
            if problem not in asked or section.address in asked[problem]:
                views[work.student_id, problem] += 1
                asked[problem] = set()
            asked[problem].add(section.address)
            continue
        if isinstance(event, events.Answered):
            verdict, tag = event.verdict, event.tag
            # A teacher's own mark stands for the first attempt, as it does in the score.
            if verdict in JUDGED and event.role == "main":
                if (credit := overrides.pop(event.question, None)) is not None:
                    verdict, tag = ("correct", "") if credit == 1 else ("incorrect", tag)
            if verdict not in _OUTCOMES:
                continue
            kind = ["ATTEMPT", "", "RESULT"]
            result = [_OUTCOMES[verdict], event.reply if typed else "", tag]
        elif isinstance(event, events.Helped) and "#" not in event.help:  # a detour is unasked
            kind, result = ["HINT_REQUEST", event.help, "HINT_MSG"], ["HINT", "", ""]
        else:
            continue
        moment = datetime.fromtimestamp(event.time, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
        place = [event.lesson, problem, views[work.student_id, problem] or 1, section.address]
        yield [*who, moment, "UTC", *kind, *place, *result, simulated, *condition, *section.topics]
