"""How the tutor chooses at a decision point, and how it learns to."""

from tutorloop.policies.bandit import PacingBandit
from tutorloop.policies.odds import (
    FORMATS,
    PACING,
    TACTICS,
    FixedPolicy,
    Odds,
    Policy,
    certain,
    uniform,
)

__all__ = [
    "FORMATS",
    "PACING",
    "TACTICS",
    "FixedPolicy",
    "Odds",
    "PacingBandit",
    "Policy",
    "certain",
    "uniform",
]
