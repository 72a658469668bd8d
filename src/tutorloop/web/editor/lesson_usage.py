"""How a teacher's own students have gone through a lesson."""

from collections import defaultdict
from dataclasses import dataclass, field

from tutorloop import events, grading
from tutorloop.authoring.unmatched import WrongReply
from tutorloop.course import Lesson
from tutorloop.grading.corrections import override_in
from tutorloop.web.models import Classroom, Event, Progress, StoredCourse, User

MAX_EVENTS = 60_000


@dataclass
class QuestionUsage:
    reached: set[str] = field(default_factory=set)  # by conversation
    unaided: set[str] = field(default_factory=set)
    stopped: int = 0
    wrong: list[WrongReply] = field(default_factory=list)


def _is_unaided(event: events.Event) -> bool:
    if isinstance(event, events.Answered):
        right = (event.verdict, event.attempt, event.helped) == ("correct", 1, False)
    elif isinstance(event, events.Closed):
        right = event.outcome == "passed" and event.unaided
    else:
        return False
    return right and event.role in ("main", "detour")


def of_lesson(
    course: StoredCourse, teacher: User, lesson: Lesson
) -> tuple[dict[str, QuestionUsage], bool]:
    """Returns each question's usage, and whether it is simulated, for want of a real class."""
    rooms = Classroom.taught_by(teacher).filter(course=course)
    simulated = rooms.exists() and not rooms.filter(simulated=False).exists()
    shown = rooms.filter(simulated=simulated)
    work = Progress.objects.filter(student__classroom__in=shown, counts=True)
    addresses = [section.address for section in lesson.all_sections() if section.question]
    log = Event.objects.filter(
        conversation__in=work.values("pk"),
        question__in=addresses,
        kind__in=["asked", "answered", "closed", "helped", "regraded", "overridden"],
    )
    visits: dict[str, QuestionUsage] = defaultdict(QuestionUsage)
    histories = defaultdict(list)
    latest = log.order_by("-id").values_list("conversation_id", "question", "turn", "data")
    for who, address, turn, data in reversed(list(latest[:MAX_EVENTS])):
        histories[who, address].append((turn, events.decode(data)))
    for (who, address), history in histories.items():
        here, override = visits[address], override_in(history)
        here.reached.add(who)
        if override == 1:
            here.unaided.add(who)
        for _, event in grading.corrected(history):
            if isinstance(event, events.Helped):
                visits[event.help].reached.add(who)
            elif override is None and _is_unaided(event):
                here.unaided.add(who)
            elif isinstance(event, events.Answered) and event.verdict == "incorrect":
                here.wrong += [WrongReply(who, event.reading, event.values)] * (override != 1)
    unfinished = work.filter(finished=None, question__in=addresses)
    for address in unfinished.values_list("question", flat=True):
        visits[address].stopped += 1
    return visits, simulated
