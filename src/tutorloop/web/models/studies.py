"""Experiments on classes, and who takes part."""

from django.db import models

from tutorloop.web.models.classes import Classroom, Enrolment
from tutorloop.web.models.courses import StoredCourse, Version
from tutorloop.web.models.fields import JsonField


class Study(models.Model):
    """An experiment on classes. Nothing in it or its conditions changes once it has started."""

    class Design(models.TextChoices):
        STUDENT = "student", "Each student gets one condition"
        CLASS = "class", "Each class gets one condition"
        BOTH = "both", "Each student gets both, in a random order"

    classroom = models.ForeignKey(Classroom, models.CASCADE, "own_studies")  # where it is run from
    classrooms = models.ManyToManyField(Classroom, "studies")
    title = models.CharField(max_length=100)
    status = models.CharField(max_length=6, default="draft")  # then "open", then "closed"
    consent = models.TextField(max_length=10_000)
    guardian = models.BooleanField(default=True)
    screening = models.TextField(max_length=3000, blank=True)
    pretest = models.TextField()
    ceiling = models.PositiveIntegerField(null=True, blank=True)  # per cent
    lessons = JsonField()
    design = models.CharField(max_length=7, choices=Design, default=Design.STUDENT)
    posttest = models.TextField()
    delay_days = models.PositiveIntegerField(null=True, blank=True)
    least_minutes = models.PositiveIntegerField(null=True, blank=True)
    survey = models.TextField(max_length=10_000, blank=True)
    version = models.ForeignKey(Version, models.PROTECT, null=True)
    seed = models.BigIntegerField(default=0)
    assigned = models.IntegerField(default=0)  # kept, since erasing a student must not shift others

    def excludes(self, pretest: float) -> bool:
        return self.ceiling is not None and 0 < self.ceiling <= pretest * 100 + 1e-9


class Condition(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, "conditions")
    name = models.CharField(max_length=60)
    course = models.ForeignKey(StoredCourse, models.PROTECT)
    version = models.ForeignKey(Version, models.PROTECT, null=True)
    pacing = models.CharField(max_length=40)
    tactics = models.CharField(max_length=10)
    format = models.CharField(max_length=10, blank=True)
    styles = models.BooleanField(default=False)  # students are taught by their profiles
    link = models.URLField(max_length=1000, blank=True)  # outside material, in place of the tutor

    class Meta:
        ordering = ["id"]


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, "participants")
    student = models.ForeignKey(Enrolment, models.CASCADE, "participations")
    left = models.CharField(max_length=12, blank=True)  # why they are not in it, if they are not
    guardian = models.BooleanField(null=True)
    screened = models.BooleanField(default=False)
    condition = models.ForeignKey(Condition, models.CASCADE, null=True)
    answers = JsonField(null=True)  # to the survey
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "student"], name="one_part")]


class Visit(models.Model):
    """One stage of a study, as a participant took it."""

    participant = models.ForeignKey(Participant, models.CASCADE, "visits")
    stage = models.CharField(max_length=16)
    work = models.OneToOneField("Progress", models.CASCADE, null=True)  # none, for outside material
    started = models.FloatField()
    left = models.FloatField(null=True)  # when they said that they had finished or were stopping

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "stage"], name="one_visit")]
