"""Turns a reply into a verdict."""

from tutorloop.marking.maths import check_maths
from tutorloop.marking.verdicts import Mark, Verdict

__all__ = ["Mark", "Verdict", "check_maths"]
