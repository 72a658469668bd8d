"""Defines what the engine is given: a turn's input, and the tutor's learned parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tutorloop import llm
from tutorloop.course.posing import Posed
from tutorloop.dialogue.marker import ExampleMarker, Judged, Marker
from tutorloop.grading import Sheet
from tutorloop.policies import FixedPolicy, Policy
from tutorloop.socratic.profiles import Profile

MAX_REPLY = 2000  # characters


@dataclass(frozen=True, kw_only=True, slots=True)
class _Input:
    time: float  # seconds since 1970
    student: Mapping[str, float] = field(default_factory=dict)  # joins each decision's context
    closes: float | None = None  # when a quiz stops taking answers


@dataclass(frozen=True, slots=True)
class Start(_Input):
    lesson: str = ""  # by default, the first


@dataclass(frozen=True, slots=True)
class Reply(_Input):
    text: str


@dataclass(frozen=True, slots=True)
class Jump(_Input):
    lesson: str


Input = Start | Reply | Jump


@dataclass(frozen=True)
class Voice:
    """A language model. One that is not `capable` only rewords, and sees no reply."""

    model: llm.Model
    capable: bool = False
    names: Callable[[], frozenset[str]] = frozenset  # to keep from it, in lower case
    history: Callable[[], Sequence[tuple[str, str]]] = tuple  # "tutor" or "student", and the text


class Records:
    """Tells the engine what only a server knows. These defaults are for a chat without one."""

    def sheet(self) -> Sheet | None:
        """Returns the marks before this turn, with any that a teacher has changed."""
        return None

    def label(self, posed: Posed, reply: str) -> Judged | None:
        """Returns a teacher's label for this wording, where the author's examples differ."""
        return None

    def ease(self, question: str) -> float:
        """Returns how much easier the class has found it than its skills' others, in log odds."""
        return 0

    def withholds(self, quiz: str) -> bool:
        """Whether this student must not be shown the quiz, because a class has been set it."""
        return False

    def takes_questions(self) -> bool:
        """Whether the teacher's inbox has room for another from this conversation."""
        return True


@dataclass(frozen=True)
class Tutor:
    """What the tutor has learned, as read-only parts."""

    policy: Policy = field(default_factory=FixedPolicy)
    marker: Marker = field(default_factory=ExampleMarker)
    profile: Callable[[], Profile] = Profile
    voice: Voice | None = None
    records: Records = field(default_factory=Records)
