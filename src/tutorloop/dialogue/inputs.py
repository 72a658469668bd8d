"""Everything that reaches the engine from outside."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tutorloop import llm
from tutorloop.dialogue.marker import ExampleMarker, Marker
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


@dataclass(frozen=True)
class Tutor:
    """What the tutor has learned, as read-only parts."""

    policy: Policy = field(default_factory=FixedPolicy)
    marker: Marker = field(default_factory=ExampleMarker)
    profile: Callable[[], Profile] = Profile
    voice: Voice | None = None
