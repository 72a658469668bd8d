"""What is stored. The log is `Event`, and projections write all that follows from it."""

from tutorloop.web.models.classes import (
    Assignment,
    AuditEntry,
    Classroom,
    ClassSection,
    Dates,
    Enrolment,
    Staff,
    Usage,
)
from tutorloop.web.models.courses import Draft, Release, StoredCourse, Version
from tutorloop.web.models.learning import (
    AddedClass,
    Answer,
    Evidence,
    FittedModel,
    Forecast,
    Knowledge,
    Label,
    Pin,
)
from tutorloop.web.models.lms import Context, Link, Platform, Ticket, UnsentGrade
from tutorloop.web.models.people import FailedAttempt, Identity, Invitation, StoredProfile, User
from tutorloop.web.models.site import Setting
from tutorloop.web.models.studies import Condition, Participant, Study, Visit
from tutorloop.web.models.work import Conversation, Event, Flag, Progress, Review, StoredTurn, Token
