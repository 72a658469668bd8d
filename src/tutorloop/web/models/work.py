"""Conversations, and what follows from them. Times are seconds since 1970, as in the log."""

from django.contrib.sessions.models import Session
from django.db import models

from tutorloop.dialogue import State
from tutorloop.dialogue.quiz import GRACE
from tutorloop.grading import Score
from tutorloop.web.models.classes import Assignment, Enrolment
from tutorloop.web.models.courses import StoredCourse, Version
from tutorloop.web.models.fields import JsonField
from tutorloop.web.models.people import User
from tutorloop.web.models.studies import Condition


class Conversation(models.Model):
    """The snapshot that the next turn starts from."""

    id = models.CharField(primary_key=True, max_length=16)
    course = models.ForeignKey(StoredCourse, models.PROTECT, db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, db_index=False)
    user = models.ForeignKey(User, models.CASCADE, null=True)  # nobody, for a guest
    turn = models.IntegerField()
    active = models.FloatField()
    closes = models.FloatField(null=True)
    pretest = models.FloatField(null=True)
    state = models.TextField()
    sheet = models.TextField()  # a `grading.Sheet`, for work in a class

    class Meta:
        indexes = [models.Index(fields=["user", "closes"], name="quizzes_by_user")]

    @property
    def lessons(self) -> tuple[str, ...]:
        """The lessons that it was set, or none for the whole course."""
        return State.loads(self.state).plan.lessons


class Token(models.Model):
    """The key to one conversation. A signed-in owner's token ends with their sign-in."""

    digest = models.CharField(primary_key=True, max_length=64)
    conversation = models.ForeignKey(Conversation, models.CASCADE)
    session = models.ForeignKey(Session, models.CASCADE, null=True)


class StoredTurn(models.Model):
    """One input and the response to it, exactly as it was sent."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, "turns", db_index=False)
    number = models.IntegerField()
    text = models.TextField()
    jump = models.TextField()
    response = models.TextField()

    class Meta:
        db_table = "web_turn"
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn")]


class Event(models.Model):
    """The log. `data` is JSON that `tutorloop.events.decode` reads."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    turn = models.IntegerField()
    kind = models.CharField(max_length=20)
    question = models.TextField()
    data = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["conversation", "question"], name="events_by_question")]


class Progress(models.Model):
    """A class conversation in brief, so that a teacher's page never has to read the log."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True)
    student = models.ForeignKey(Enrolment, models.CASCADE, "work")
    assignment = models.ForeignKey(Assignment, models.RESTRICT, "work", null=True)
    condition = models.ForeignKey(Condition, models.SET_NULL, null=True)  # in a study
    title = models.TextField()  # of practice or review
    counts = models.BooleanField(default=True)  # not set aside for another go, or by a merge
    started = models.FloatField()
    active = models.FloatField(db_index=True)
    stopped = models.FloatField(null=True)  # when a quiz was cut off, until its student is back
    paused = models.FloatField(default=0)  # the seconds for which its clock has been stopped

    # What follows from the log
    finished = models.FloatField(null=True)
    completion = models.FloatField(default=0)
    first = models.FloatField(default=0)
    latest = models.FloatField(default=0)
    best = models.FloatField(default=0)
    waiting = models.IntegerField(default=0)  # questions still to be marked
    struggle = models.IntegerField(default=0)
    question = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "student"], condition=models.Q(counts=True), name="one_go"
            )
        ]
        indexes = [
            models.Index(fields=["finished"], condition=models.Q(finished=None), name="unfinished")
        ]

    def closes(self, assignment: Assignment, student: Enrolment) -> float | None:
        """Returns when a quiz stops taking this student's answers."""
        if not assignment.is_quiz:
            return None
        due = assignment.window(student)[1]
        ends = [due.timestamp()] if due else []
        if self.stopped is None and (minutes := assignment.minutes_for(student)):
            ends.append(self.started + self.paused + minutes * 60)
        return min(ends, default=None)

    def seconds_left(self, assignment: Assignment, student: Enrolment, now: float) -> float | None:
        """Returns what is left of a quiz's time limit, if it has one."""
        minutes = assignment.minutes_for(student)
        return minutes and minutes * 60 - ((self.stopped or now) - self.started - self.paused)

    def is_over(self, assignment: Assignment, student: Enrolment, now: float) -> bool:
        """Says whether it was finished, or left until it closed."""
        if self.finished:
            return True
        closes = self.closes(assignment, student)
        return closes is not None and now > closes + GRACE

    def score(self, assignment: Assignment) -> float:
        return float(getattr(self, assignment.counts))

    def result(self, assignment: Assignment) -> Score:
        """Returns the score with what it is waiting for. Show this, and never the score alone."""
        return Score(self.score(assignment), self.waiting)


class Flag(models.Model):
    """Something in a conversation that a teacher should look at."""

    class Reason(models.TextChoices):
        DISTRESS = "distress", "May be in distress"
        QUESTION = "question", "Asks"
        DISPUTE = "dispute", "Thinks they were right"
        MARKED = "marked"  # it only carries news of a mark to the chat

    work = models.ForeignKey(Progress, models.CASCADE, "flags")
    student = models.ForeignKey(Enrolment, models.CASCADE, "flags")  # spares every page a join
    reason = models.CharField(max_length=10, choices=Reason)
    turn = models.IntegerField()
    question = models.TextField()
    text = models.TextField()
    context = models.TextField()  # the question as it was put, and its answer, in Markdown
    at = models.FloatField()
    handled = models.BooleanField(default=False)  # a teacher has replied to it or closed it
    open = models.BooleanField(default=True)  # neither that, nor a dispute that a mark has settled
    answer = models.TextField()
    answered_before = models.IntegerField(null=True)  # the turn that the answer stands before
    unread = models.BooleanField(default=False)
    markable = models.BooleanField()  # its answer counts towards a score


class Review(models.Model):
    """When a student should next go over a lesson."""

    student = models.ForeignKey(Enrolment, models.CASCADE, "reviews")
    lesson = models.TextField()
    finishes = JsonField(default=list)  # [time, conversation, rating], which the card is made from
    card = JsonField()  # the fsrs library's
    due = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["student", "lesson"], name="one_card")]
