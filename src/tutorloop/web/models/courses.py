"""Courses and their versions."""

from django.db import models

from tutorloop.web.models.people import User


class Version(models.Model):
    """A course's text at one time. It is kept for the conversations that began with it."""

    id = models.CharField(primary_key=True, max_length=16)
    title = models.TextField()
    lessons = models.IntegerField()
    files = models.JSONField()
    media = models.JSONField()


class Course(models.Model):
    slug = models.CharField(primary_key=True, max_length=100)
    version = models.ForeignKey(Version, models.PROTECT)
    guests = models.BooleanField(default=False)
    # Without an owner, every teacher may use it and only an admin may change it.
    owner = models.ForeignKey(User, models.PROTECT, null=True)
    uploaded = models.BooleanField(default=False)  # so a bundled course is no longer refreshed
