"""Imports OATutor content: its problems, hints, scaffolds, figures, skills and credit."""

from tutorloop.importers.oatutor.lessons import import_oatutor

__all__ = ["import_oatutor"]
