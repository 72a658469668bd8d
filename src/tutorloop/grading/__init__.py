"""Marks, scores and evidence of mastery, as functions of one conversation's events."""

from tutorloop.grading.corrections import Log, corrected
from tutorloop.grading.scores import (
    Score,
    best_possible,
    by_skill,
    grade,
    percentage,
    score,
    scored,
)
from tutorloop.grading.sheet import STUCK, Counting, Line, Sheet, rebuild

__all__ = [
    "STUCK",
    "Counting",
    "Line",
    "Log",
    "Score",
    "Sheet",
    "best_possible",
    "by_skill",
    "corrected",
    "grade",
    "percentage",
    "rebuild",
    "score",
    "scored",
]
