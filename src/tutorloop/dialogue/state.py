"""Where a conversation stands. Its size depends on the course, never on the number of turns."""

import msgspec
from msgspec import Struct

from tutorloop.events import Role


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
    practised: str = ""  # the answer to the practice question, which the check must not share
    missed: list["Frame"] = []  # in a quiz, the questions to go over at the end

    # For a problem: each step's latest wrong answer, in case it is carried forward
    errors: dict[str, str] = {}

    # For a question
    order: list[int] = []
    asked_at: float = 0
    attempts: int = 0
    shrugs: int = 0  # times that the student said "I don't know"
    hints: int = 0
    helped: bool = False
    used: dict[str, int] = {}  # how often each branch has spoken


class Record(Struct, omit_defaults=True):
    """How one lesson has gone."""

    runs: int = 0
    finished: bool = False
    declined: bool = False  # skipped when it was offered
    asked: int = 0
    right: int = 0  # at the first attempt, unaided
    parked: list[Frame] = []  # where the student was when they jumped away


class State(Struct, omit_defaults=True):
    seed: int
    course: str = ""  # the version; set at the start
    turn: int = 0
    stack: list[Frame] = []  # empty once the course is done
    records: dict[str, Record] = {}
    history: list[str] = []  # facts such as "missed terms#name-a-term", if a condition needs them
    detours: list[str] = []  # those already taken in this lesson
    said: dict[str, int] = {}  # how often each phrase has been used, so that they vary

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
