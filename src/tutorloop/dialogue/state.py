"""The state of a conversation. Its size depends on the course, never on the number of turns."""

from typing import Literal

import msgspec
from msgspec import Struct

from tutorloop.events import Outcome, Role


class Frame(Struct, omit_defaults=True):
    """A lesson or section that is being played. Detours stack on the frame that they return to."""

    at: str  # its address
    role: Role = "main"
    values: dict[str, str] = {}
    position: int = 0  # the next section, paragraph or step
    begun: bool = False
    waiting: bool = False  # for "ready", or for an answer
    stalls: int = 0  # replies here that neither cost an attempt nor moved things on

    # For a lesson
    pacing: str = ""
    unscored: bool = False  # its pacing was a decision, whose reward is still to come
    owed_teaching: list[str] = []  # explanations that were left out and then missed
    practised: str = ""  # the answer to the practice question, which the check must not share
    revealed: list[str] = []  # answers that were shown in the section just played
    owed: bool = False  # the latest of them was to a question that counts
    retries: int = 0  # fresh draws given for that section
    answered: list["Frame"] = []  # in a quiz, the questions so far

    # For a problem: each step's latest wrong answer, in case it is carried forward
    errors: dict[str, str] = {}

    # For a question
    order: list[int] = []
    asked_at: float = 0  # for a problem, the seconds studied before it
    attempts: int = 0
    shrugs: int = 0  # times that the student said "I don't know"
    hints: int = 0
    helped: bool = False
    observed: bool = False
    used: dict[str, int] = {}  # how often each branch has spoken
    route: float | None = None  # where the student's own way through a problem has got to
    credit: float = 0  # what its latest wrong answer earned
    outcome: Outcome | None = None  # once it is among a quiz's answered questions
    revisit: int | None = None  # its place among them, if the student has gone back to it


class Record(Struct, omit_defaults=True):
    """How one lesson has gone."""

    runs: int = 0
    finished: bool = False
    declined: bool = False  # skipped when it was offered
    asked: int = 0
    right: int = 0  # at the first attempt, unaided
    waiting: int = 0  # for a person to mark
    streak: int = 0  # how many of those came last, in a row
    seconds: float = 0  # of study
    parked: list[Frame] = []  # where the student was when they jumped away, or time ran out


class Tally(Struct, array_like=True):
    """Running counts of the steps that could be asked or told."""

    met: int = 0
    asked: int = 0
    right: int = 0
    helped: int = 0
    streak: int = 0
    run: int = 0  # steps asked in a row, or minus those told in a row
    last: float = 0  # the seconds studied before the latest


class Plan(Struct, frozen=True, omit_defaults=True):
    """What a conversation is for. The default is the whole course, for its own sake."""

    lessons: tuple[str, ...] = ()
    # `practice` draws questions until they are mastered, and `review` asks one or two a lesson.
    mode: Literal["learn", "practice", "review"] = "learn"
    # A question whose answer was shown is offered again with a fresh draw, and a quiz only once.
    graded: bool = False
    sealed: bool = False  # a quiz keeps its keys to itself
    teacher: bool = False  # someone reads what is flagged


class State(Struct, omit_defaults=True):
    seed: int
    plan: Plan = Plan()
    course: str = ""  # the version; set at the start
    turn: int = 0
    stack: list[Frame] = []  # empty once the course is done
    records: dict[str, Record] = {}
    history: list[str] = []  # facts such as "missed terms#name-a-term", if a condition needs them
    detours: list[str] = []  # those already taken in this lesson
    said: dict[str, int] = {}  # how often each phrase has been used, so that they vary
    disputable: str = ""  # the question of the latest reply, if that was not accepted
    clock: float = 0  # the time of the latest input
    gap: float = 0  # the seconds of study that it took
    studied: float = 0
    tallies: dict[str, Tally] = {}  # by skill, and under "" for all
    writing: bool = False  # the next reply is a message for the teacher
    own_problem: str = ""  # one that the student brought, while they are on it

    @property
    def done(self) -> bool:
        return bool(self.course) and not self.stack

    def dumps(self) -> str:
        return _ENCODER.encode(self).decode()

    @staticmethod
    def loads(text: str) -> "State":
        return _DECODER.decode(text)


_ENCODER = msgspec.json.Encoder()
_DECODER = msgspec.json.Decoder(State)
