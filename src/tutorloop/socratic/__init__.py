"""Guiding without giving the answer: a student's working and profile, and a model's guard."""

from tutorloop.socratic.working import first_wrong_step

__all__ = ["first_wrong_step"]
