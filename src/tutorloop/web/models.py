"""What is stored."""

from django.db import models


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


class Conversation(models.Model):
    """The snapshot that the next turn starts from."""

    id = models.CharField(primary_key=True, max_length=16)
    token_hash = models.CharField(max_length=64)
    course = models.ForeignKey(Course, models.PROTECT)
    version = models.ForeignKey(Version, models.PROTECT)
    turn = models.IntegerField()
    state = models.TextField()


class Turn(models.Model):
    """One input and the response to it, exactly as it was sent."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, "turns", db_index=False)
    number = models.IntegerField()
    text = models.TextField()
    jump = models.TextField()
    response = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn")]


class Event(models.Model):
    """The log. `data` is JSON that `tutorloop.events.decode` reads."""

    conversation = models.ForeignKey(Conversation, models.CASCADE)
    turn = models.IntegerField()
    kind = models.CharField(max_length=20)
    data = models.TextField()
