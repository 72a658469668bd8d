"""What is stored. The log is `Event`, and `web.projections` writes all that follows from it."""

from tutorloop.web.models.classes import (
    Assignment,
    Classroom,
    Dates,
    Enrolment,
    Section,
    Staff,
    Trail,
    Usage,
)
from tutorloop.web.models.courses import Course, Draft, Release, Version
from tutorloop.web.models.learning import (
    AddedClass,
    Answer,
    Evidence,
    Fitted,
    Forecast,
    Knowledge,
    Label,
    Pin,
)
from tutorloop.web.models.lms import Context, Link, Platform, Ticket, Unsent
from tutorloop.web.models.people import Failure, Identity, Invitation, Profile, User
from tutorloop.web.models.site import Setting
from tutorloop.web.models.studies import Condition, Participant, Study, Visit
from tutorloop.web.models.work import Conversation, Event, Flag, Progress, Review, Token, Turn

__all__ = [
    "AddedClass",
    "Answer",
    "Assignment",
    "Classroom",
    "Condition",
    "Context",
    "Conversation",
    "Course",
    "Dates",
    "Draft",
    "Enrolment",
    "Event",
    "Evidence",
    "Failure",
    "Fitted",
    "Flag",
    "Forecast",
    "Identity",
    "Invitation",
    "Knowledge",
    "Label",
    "Link",
    "Participant",
    "Pin",
    "Platform",
    "Profile",
    "Progress",
    "Release",
    "Review",
    "Section",
    "Setting",
    "Staff",
    "Study",
    "Ticket",
    "Token",
    "Trail",
    "Turn",
    "Unsent",
    "Usage",
    "User",
    "Version",
    "Visit",
]
