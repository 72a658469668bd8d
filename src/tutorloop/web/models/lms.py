"""Learning management systems, and the classes and assignments that belong to them."""

from django.db import models

from tutorloop.web.models.classes import Assignment, Classroom, Enrolment
from tutorloop.web.models.fields import JsonField


class Platform(models.Model):
    """An LMS that the admin has registered."""

    name = models.CharField(max_length=100)
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=500)
    login_url = models.CharField(max_length=1000)
    token_url = models.CharField(max_length=1000)
    keys_url = models.CharField(max_length=1000)
    audience = models.CharField(max_length=1000, blank=True)  # for tokens, if not `token_url`
    deployments = models.TextField(blank=True)  # with spaces between them. Nothing allows any
    enabled = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_client")]


class Context(models.Model):
    """A course in an LMS. It has a class for each of our courses that it uses."""

    classroom = models.OneToOneField(Classroom, models.CASCADE, primary_key=True)
    platform = models.ForeignKey(Platform, models.PROTECT)
    key = models.CharField(max_length=64, db_index=True)  # a digest of its deployment and id
    members_url = models.TextField()
    synced = models.DateTimeField(null=True)
    problem = models.TextField()  # with the last roster sync


class Link(models.Model):
    """An item in an LMS's course, which opens an assignment."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True)
    context = models.ForeignKey(Context, models.CASCADE, "links")
    key = models.CharField(max_length=64)  # a digest of its id
    line_item = models.TextField()  # where its grades go, if it is graded
    sends_score = models.BooleanField()  # rather than completion

    class Meta:
        constraints = [models.UniqueConstraint(fields=["context", "key"], name="one_link")]


class UnsentGrade(models.Model):
    """A grade that has changed since the LMS last had it."""

    link = models.ForeignKey(Link, models.CASCADE, db_index=False)
    student = models.ForeignKey(Enrolment, models.CASCADE)
    changes = models.IntegerField()  # shows one that is made while it is being sent
    due = models.FloatField(db_index=True)
    tries = models.IntegerField()
    problem = models.TextField()

    class Meta:
        db_table = "web_unsent"
        constraints = [models.UniqueConstraint(fields=["link", "student"], name="one_grade")]


class Ticket(models.Model):
    """What one step of a launch leaves for the next, where a frame can have no cookie."""

    digest = models.CharField(primary_key=True, max_length=64)
    facts = JsonField()
    expires = models.FloatField(db_index=True)
