"""The events that the log holds. They are appended and never edited."""

from typing import Literal, TypedDict

import msgspec
from msgspec import Struct

# Why a question is being asked. Only `main` questions count towards a score; a `retry` is a fresh
# draw of one whose answer was shown.
Role = Literal["main", "practice", "retry", "detour"]
# `taught` is a step that the tutor chose to tell; `told` is an answer that the student ran out on.
# `passed` is a step that the student got past by giving a later one's answer.
Outcome = Literal["solved", "told", "skipped", "taught", "passed", "unsure", "missed"]
Reason = Literal["dispute", "question", "distress"]  # why a reply is flagged for the teacher


class Stamp(TypedDict):
    """The fields that every event has, to be passed as `**stamp`."""

    time: float
    course: str
    lesson: str


class _Event(Struct, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    time: float  # seconds since 1970
    course: str  # the version
    lesson: str


class Entered(_Event, frozen=True, kw_only=True):
    run: int  # 1 the first time that the lesson is taken


class Finished(_Event, frozen=True, kw_only=True):
    right: int
    asked: int


class Reopened(_Event, frozen=True, kw_only=True):
    """A quiz that had run out of time, and has been given more."""


class Revealed(_Event, frozen=True, kw_only=True):
    """The student opened a quiz's worked answers."""


class Jumped(_Event, frozen=True, kw_only=True):
    to: str


class Decided(_Event, frozen=True, kw_only=True):
    point: str  # "pacing", "tactic" or "format"
    subject: str  # the lesson or step
    context: dict[str, float]
    allowed: list[str]
    action: str
    propensity: float
    policy: str  # its name and version
    chances: list[float]  # of each allowed action


class Paced(_Event, frozen=True, kw_only=True):
    """What came of a lesson's pacing, at its first check."""

    correct: bool | None  # at once and unaided. Nothing, until a teacher has marked it
    seconds: float  # of study, without idle time
    skipped: bool  # the check got no attempt


class Excused(_Event, frozen=True, kw_only=True):
    """A question that was missed after the tutor had left out its teaching."""

    question: str


class Asked(_Event, frozen=True, kw_only=True):
    question: str
    role: Role
    values: dict[str, str]
    order: list[int]  # of the choices as shown


class Answered(_Event, frozen=True, kw_only=True):
    question: str
    role: Role
    values: dict[str, str]
    skills: list[str]
    reply: str
    reading: str
    verdict: str
    marker: str  # who gave the verdict, and its version
    tag: str  # the author's misconception, or a slip that marking named
    attempt: int
    helped: bool
    credit: float = 0  # what it earns although it is wrong


class Observed(_Event, frozen=True, kw_only=True):
    """What a question first showed of a student's knowledge. Needing a hint counts as wrong."""

    question: str
    skills: list[str]
    correct: bool | None  # nothing, until a teacher has marked it
    ease: float = 0  # of the question, by the class's model of the time, so a refit moves nobody


class Helped(_Event, frozen=True, kw_only=True):
    question: str  # empty at a pause
    # "hint", "explain", "example", "answer", "practice" or "dont_know", or where a detour went
    help: str


class Closed(_Event, frozen=True, kw_only=True):
    question: str
    role: Role
    skills: list[str]
    outcome: Outcome
    unaided: bool  # right at the first attempt, with no help
    attempts: int
    seconds: float


class Worded(_Event, frozen=True, kw_only=True):
    """What a language model wrote. It was shown unless there is an objection."""

    model: str
    text: str
    objection: str


class Flagged(_Event, frozen=True, kw_only=True):
    question: str
    reason: Reason
    text: str


class Replied(_Event, frozen=True, kw_only=True):
    """A teacher's answer to a flag. With no text, they only closed it."""

    text: str
    by: int  # the teacher's account
    turn: int | None = None  # of the flag


class Read(_Event, frozen=True, kw_only=True):
    """The student's chat fetched all that their teacher had sent so far."""


class Regraded(_Event, frozen=True, kw_only=True):
    """A new verdict on the reply of an earlier turn. `course` is the version that gave it."""

    question: str
    turn: int
    verdict: str
    tag: str
    by: int
    credit: float = 0  # what it earns although it is not right
    label: int | None = None  # the batch of labels that gave it, if one did
    upheld: bool = False  # a teacher agreed with the student's dispute
    told: str = ""  # to the student, in their chat


class Overridden(_Event, frozen=True, kw_only=True):
    question: str
    credit: float | None  # from 0 to 1, or nothing to go back to the tutor's mark
    text: str  # the teacher's reason
    by: int
    told: str = ""  # to the student, in their chat


Correction = Regraded | Overridden
Event = (
    Entered | Finished | Reopened | Revealed | Jumped | Decided | Asked | Answered | Observed
    | Helped | Closed | Paced | Excused | Worded | Flagged | Replied | Read | Correction
)  # fmt: skip
# The fields that hold what someone typed.
FREE_TEXT = ("reply", "reading", "text", "told")

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Event).decode


def kind_of(event: Event) -> str:
    return type(event).__name__.lower()
