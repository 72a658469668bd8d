"""Guides without giving the answer: reads a student's working and profile, and guards a model."""

from tutorloop.socratic.working import first_wrong_step

__all__ = ["first_wrong_step"]
