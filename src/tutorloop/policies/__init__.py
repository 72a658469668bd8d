"""Chooses how to teach at each decision point, and learns from the log to choose better."""

from tutorloop.policies.bandit import PacingBandit
from tutorloop.policies.pacer import PACING_POLICIES, Pacer, PacingPolicy
from tutorloop.policies.pacing import Outcomes
from tutorloop.policies.policy import (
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
    "PACING_POLICIES",
    "TACTICS",
    "FixedPolicy",
    "Odds",
    "Outcomes",
    "Pacer",
    "PacingBandit",
    "PacingPolicy",
    "Policy",
    "certain",
    "uniform",
]
