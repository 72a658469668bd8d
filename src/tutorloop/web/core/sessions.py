"""Django's sign-ins, saved in their place in the queue of writers rather than by retrying."""

from django.contrib.sessions.backends import db

from tutorloop.web.core import sql


class SessionStore(db.SessionStore):
    def save(self, must_create: bool = False) -> None:
        with sql.writing(only=0):
            super().save(must_create)
