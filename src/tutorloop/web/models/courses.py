"""Courses and their versions."""

from django.db import models

from tutorloop.web.models.fields import JsonField
from tutorloop.web.models.people import User


class Version(models.Model):
    """A course's text at one time. It is kept for the conversations that began with it."""

    id = models.CharField(primary_key=True, max_length=16)
    title = models.TextField()
    lessons = models.IntegerField()
    files = JsonField()
    media = JsonField()


class StoredCourse(models.Model):
    slug = models.CharField(primary_key=True, max_length=100)
    version = models.ForeignKey(Version, models.PROTECT)
    guests = models.BooleanField(default=False)
    # Without an owner, every teacher may use it and only an admin may change it.
    owner = models.ForeignKey(User, models.PROTECT, null=True)
    uploaded = models.BooleanField(default=False)  # so a bundled course is no longer refreshed

    class Meta:
        db_table = "web_course"


class Release(models.Model):
    """A version that a course has had, so that it can be gone back to."""

    course = models.ForeignKey(StoredCourse, models.CASCADE, "releases")
    version = models.ForeignKey(Version, models.PROTECT)
    by = models.ForeignKey(User, models.PROTECT, null=True)
    at = models.DateTimeField(auto_now_add=True)


class Draft(models.Model):
    """A change to one of a course's files, which students don't have yet."""

    course = models.ForeignKey(StoredCourse, models.CASCADE, "drafts")
    name = models.TextField()
    text = models.TextField()  # for a picture, its stored name
    deleted = models.BooleanField(default=False)
    basis = models.CharField(max_length=64)  # a digest of the published text that it began from
    by = models.ForeignKey(User, models.PROTECT)
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_draft")]
