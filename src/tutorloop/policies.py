"""How the tutor chooses at a decision point."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

# From the most teaching to the least.
PACING = ("explain+practice", "explain", "practice", "neither")
TACTICS = ("ask", "tell")


class Decision(NamedTuple):
    action: str
    propensity: float  # the chance that this action had of being chosen
    policy: str  # name and version, for the log


class Policy(Protocol):
    def decide(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Decision: ...


class FixedPolicy:
    """Always explains, always gives practice and always asks."""

    def decide(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Decision:
        return Decision(allowed[0], 1.0, "fixed/1")
