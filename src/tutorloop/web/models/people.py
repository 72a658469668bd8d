"""Accounts. They have no e-mail address."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class User(AbstractBaseUser):
    class Role(models.TextChoices):
        ADMIN = "admin"  # a teacher who also looks after the server
        TEACHER = "teacher"
        ASSISTANT = "assistant"
        STUDENT = "student"

    username = models.CharField(max_length=40, unique=True)  # in lower case
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "username"

    @property
    def teaches(self) -> bool:
        return self.role in (self.Role.ADMIN, self.Role.TEACHER)


class Identity(models.Model):
    """Who someone is to an LMS or a single sign-on provider."""

    user = models.ForeignKey(User, models.CASCADE, "identities")
    provider = models.CharField(max_length=600)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["provider", "subject"], name="one_identity")]


class Invitation(models.Model):
    """A link that makes one member of staff, of the school or of a class."""

    digest = models.CharField(primary_key=True, max_length=64)
    role = models.CharField(max_length=10, choices=User.Role)
    classroom = models.ForeignKey("web.Classroom", models.CASCADE, null=True)
    whole_class = models.BooleanField()
    sections = models.ManyToManyField("web.ClassSection")
    expires = models.DateTimeField()


class FailedAttempt(models.Model):
    """A recent wrong password or join code, counted under a keyed digest of who tried."""

    key = models.CharField(max_length=64)
    at = models.FloatField(db_index=True)

    class Meta:
        db_table = "web_failure"
        indexes = [models.Index(fields=["key", "at"], name="failures_by_key")]


class StoredProfile(models.Model):
    """What a student chose to say about how they learn."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    interests = models.TextField()
    styles = models.TextField()  # with spaces between them
    strategy = models.TextField()

    class Meta:
        db_table = "web_profile"
