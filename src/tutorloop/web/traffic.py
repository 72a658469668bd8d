"""How a teacher's own students have gone through a lesson."""

from collections import defaultdict
from dataclasses import dataclass, field

from tutorloop import events
from tutorloop.authoring.unmatched import Wrong
from tutorloop.course import Lesson
from tutorloop.web.models import Classroom, Course, Event, Progress, User

MAX_EVENTS = 60_000


@dataclass
class Visits:
    reached: set[str] = field(default_factory=set)  # by conversation
    unaided: set[str] = field(default_factory=set)
    stopped: int = 0
    wrong: list[Wrong] = field(default_factory=list)


def of_lesson(course: Course, teacher: User, lesson: Lesson) -> tuple[dict[str, Visits], bool]:
    """By address, and whether it is simulated. That is shown only while there is no real class."""
    rooms = Classroom.objects.filter(course=course, staff__user=teacher, staff__teaches=True)
    simulated = rooms.exists() and not rooms.filter(simulated=False).exists()
    work = Progress.objects.filter(
        student__classroom__in=rooms.filter(simulated=simulated), counts=True
    )
    addresses = [section.address for section in lesson.all_sections() if section.question]
    log = Event.objects.filter(
        conversation__in=work.values("pk"),
        question__in=addresses,
        kind__in=["asked", "answered", "closed", "helped"],
    )
    visits: dict[str, Visits] = defaultdict(Visits)
    for who, address, data in log.order_by("-id").values_list(
        "conversation_id", "question", "data"
    )[:MAX_EVENTS]:
        event, here = events.decode(data), visits[address]
        here.reached.add(who)
        if isinstance(event, events.Helped):
            visits[event.help].reached.add(who)
        elif (
            isinstance(event, events.Closed) and event.unaided and event.role in ("main", "detour")
        ):
            here.unaided.add(who)
        elif isinstance(event, events.Answered) and event.verdict == "incorrect":
            here.wrong.append(Wrong(who, event.reading, event.values))
    for address in work.filter(finished=None, question__in=addresses).values_list(
        "question", flat=True
    ):
        visits[address].stopped += 1
    return visits, simulated
