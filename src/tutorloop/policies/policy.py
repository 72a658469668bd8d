"""The interface by which the engine asks a policy for the chance of each action."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

# From the most teaching to the least.
PACING = ("explain+practice", "explain", "practice", "neither")
TACTICS = ("ask", "tell")
FORMATS = ("words", "choices")


class Odds(NamedTuple):
    """A policy's chances. The engine draws from them, so the logged propensity is always true."""

    chances: Sequence[float]  # of each allowed action
    policy: str  # name and version, for the log
    facts: Mapping[str, float] = {}  # what else it went by, which joins the logged context


class Policy(Protocol):
    def odds(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Odds: ...


def certain(action: str, allowed: Sequence[str], policy: str) -> Odds:
    return Odds([float(other == action) for other in allowed], policy)


def uniform(allowed: Sequence[str]) -> Odds:
    return Odds([1 / len(allowed)] * len(allowed), "uniform/1")


class FixedPolicy:
    """Always explains, always gives practice, and always asks, as the author wrote it."""

    def odds(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Odds:
        return certain(allowed[0], allowed, "fixed/1")
