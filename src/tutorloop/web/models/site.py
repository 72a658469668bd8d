"""What belongs to the installation as a whole."""

from django.db import models


class Setting(models.Model):
    """A value that is made once, and shared by every server."""

    REBUILD = "rebuild"  # the name of one that a migration leaves, for `ops.upgrade`

    name = models.CharField(primary_key=True, max_length=40)
    value = models.TextField()
