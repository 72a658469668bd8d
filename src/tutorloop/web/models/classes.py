"""Classes, who is in them, and what they are set."""

from datetime import datetime
from typing import cast

from django.db import models

from tutorloop.grading import Counting
from tutorloop.web.models.courses import StoredCourse
from tutorloop.web.models.fields import JsonField
from tutorloop.web.models.people import User


class Classroom(models.Model):
    name = models.CharField(max_length=100)
    course = models.ForeignKey(StoredCourse, models.PROTECT)
    time_zone = models.CharField(max_length=64)
    code = models.CharField(max_length=8, unique=True)
    code_expires = models.DateTimeField()
    archived = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    has_roster = models.BooleanField(default=False)
    previous = models.ForeignKey("self", models.SET_NULL, null=True)  # whose log it learns from too
    pacing = models.CharField(max_length=40, default="default")
    tactics = models.CharField(max_length=10, default="default")
    worth = models.PositiveIntegerField(default=150)  # of a right answer, in seconds
    worded = models.BooleanField(default=True)  # by the language model, if the operator set one up

    @classmethod
    def taught_by(cls, teacher: User) -> "models.QuerySet[Classroom]":
        return cls.objects.filter(staff__user=teacher, staff__teaches=True)


class ClassSection(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, "sections")
    name = models.CharField(max_length=100)

    class Meta:
        db_table = "web_section"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Staff(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, "staff")
    user = models.ForeignKey(User, models.CASCADE)
    teaches = models.BooleanField()  # a teacher or co-teacher, rather than an assistant
    # An assistant sees the whole class, or else only their sections, even if none is left.
    whole_class = models.BooleanField(default=True)
    sections = models.ManyToManyField(ClassSection)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "user"], name="one_post")]


class Enrolment(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, "enrolments")
    user = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=100)
    section = models.ForeignKey(ClassSection, models.SET_NULL, null=True, blank=True)
    school_id = models.CharField(max_length=100, blank=True)
    # A keyed digest of the roster's login or e-mail address, only to know the student again.
    login_digest = models.CharField(max_length=64, blank=True, db_index=True)
    extra_time = models.PositiveIntegerField(default=0)  # per cent
    joined = models.DateTimeField(auto_now_add=True)
    active = models.BooleanField(default=True)  # a removed student's work is kept
    approved = models.BooleanField(default=True)  # to take quizzes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "user"], name="one_seat")]


class Assignment(models.Model):
    class Kind(models.TextChoices):
        LESSONS = "lessons"
        QUIZ = "quiz"
        PRETEST = "pretest", "Pre-test"
        POSTTEST = "posttest", "Post-test"
        DIAGNOSTIC = "diagnostic"

    class Counts(models.TextChoices):
        FIRST = "first", "The first run"
        LATEST = "latest", "The latest run"
        BEST = "best", "The best run of each question"

    class Answers(models.TextChoices):
        """When a quiz's worked answers are shown."""

        WHEN_CLOSED = "when closed"
        RELEASED = "released"
        HELD = "held"

    classroom = models.ForeignKey(Classroom, models.CASCADE, "assignments")
    title = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind)
    lessons = JsonField()
    opens = models.DateTimeField(null=True, blank=True)
    due = models.DateTimeField(null=True, blank=True)  # a quiz closes then; lessons are only late
    minutes = models.PositiveIntegerField(null=True, blank=True)
    counts = models.CharField(max_length=10, choices=Counts, default=Counts.FIRST)
    answers = models.CharField(max_length=12, choices=Answers, default=Answers.WHEN_CLOSED)
    everyone = models.BooleanField(default=True)
    students = models.ManyToManyField(Enrolment, "chosen_for")

    class Meta:
        ordering = [models.F("due").asc(nulls_last=True), "id"]

    @property
    def is_quiz(self) -> bool:
        return self.kind != self.Kind.LESSONS

    @property
    def counting(self) -> Counting:
        return cast("Counting", self.counts)

    def minutes_for(self, student: Enrolment) -> float | None:
        """Returns the time limit, with the student's extra time."""
        return self.minutes * (1 + student.extra_time / 100) if self.minutes else None

    def window(self, student: Enrolment) -> tuple[datetime | None, datetime | None]:
        """Returns when it opens and is due for a student. Prefetch `dates` if asking for many."""
        return self._window(student.section_id, student.id)

    def section_window(self, section: int | None) -> tuple[datetime | None, datetime | None]:
        return self._window(section, None)

    def _window(
        self, section: int | None, student: int | None
    ) -> tuple[datetime | None, datetime | None]:
        opens, due, extension = self.opens, self.due, None
        for dates in self.dates.all():
            if section and dates.section_id == section:
                opens, due = dates.opens or opens, dates.due or due
            elif student and dates.student_id == student:
                extension = dates.due
        # An extension never gives a student less time than the others have.
        return opens, max(due, extension) if due and extension else due


class Dates(models.Model):
    """A section's own dates for an assignment, or one student's extension."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, "dates")
    section = models.ForeignKey(ClassSection, models.CASCADE, null=True)
    student = models.ForeignKey(Enrolment, models.CASCADE, null=True)
    opens = models.DateTimeField(null=True)
    due = models.DateTimeField(null=True)


class AuditEntry(models.Model):
    """Who changed a mark or a record. It names a student only by link, so erasing takes it too."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, "trail")
    by = models.ForeignKey(User, models.PROTECT)
    student = models.ForeignKey(Enrolment, models.CASCADE, null=True)
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        db_table = "web_trail"


class Usage(models.Model):
    """A student's calls to the language model on one day."""

    classroom = models.ForeignKey(Classroom, models.CASCADE)
    student = models.ForeignKey(Enrolment, models.CASCADE)
    day = models.DateField()
    calls = models.IntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["classroom", "day", "student"], name="one_day")
        ]
