"""Turns lesson text into an immutable course."""

from tutorloop.course.findings import Finding
from tutorloop.course.folder import find_course, load_course, read_course
from tutorloop.course.linking import build_course
from tutorloop.course.model import Course, Lesson, Section

__all__ = [
    "Course",
    "Finding",
    "Lesson",
    "Section",
    "build_course",
    "find_course",
    "load_course",
    "read_course",
]
