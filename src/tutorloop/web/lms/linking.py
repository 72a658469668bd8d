"""Turns an LMS's course into a class, and its items into assignments."""

from typing import NamedTuple

from django.core import signing
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.web.assignments import homework
from tutorloop.web.classes import classrooms
from tutorloop.web.core import passwords, sql
from tutorloop.web.courses import catalogue
from tutorloop.web.lms import grades
from tutorloop.web.lms.claims import Launch
from tutorloop.web.models import Context, Link, Platform, Progress, StoredCourse, UnsentGrade


class LessonChoice(NamedTuple):
    course: str
    lesson: str
    sends_score: bool

    def as_custom(self) -> dict[str, str]:
        """Signs the choice for the LMS to keep. Unsigned, it could name any course."""
        return {"tutorloop": signing.Signer(salt="link").sign_object(self)}

    @classmethod
    def given_in(cls, launch: Launch) -> "LessonChoice | None":
        text = str((launch.custom or {}).get("tutorloop", ""))
        try:
            return cls(*signing.Signer(salt="link").unsign_object(text))
        except signing.BadSignature:
            return None


def _context_key(launch: Launch) -> str:
    return passwords.digest(repr([launch.deployment, str(launch.context.id)]))


def _link_key(launch: Launch) -> str:
    """Identifies an item with its lesson, so that choosing another makes a new assignment."""
    assert launch.link
    return passwords.digest(repr([str(launch.link.id), *(LessonChoice.given_in(launch) or ())]))


def find(platform: Platform, launch: Launch) -> Link | None:
    """Finds a launch's link, if a lesson has been chosen for it, and updates its addresses."""
    links = Link.objects.filter(context__platform=platform, context__key=_context_key(launch))
    links = links.select_related("assignment", "context__classroom")
    if not (link := links.filter(key=_link_key(launch)).first()):
        if not (choice := LessonChoice.given_in(launch)):
            return None
        link = make(platform, launch, choice)
    line_item = (launch.grades and launch.grades.lineitem) or link.line_item
    members = (launch.roster and launch.roster.context_memberships_url) or link.context.members_url
    if (line_item, members) != (link.line_item, link.context.members_url):
        with sql.writing():
            replaced = links.filter(line_item=line_item).exclude(pk=link.pk)
            UnsentGrade.objects.filter(link__in=replaced).delete()
            replaced.update(line_item="")
            Link.objects.filter(pk=link.pk).update(line_item=line_item)
            Context.objects.filter(pk=link.context_id).update(members_url=members)
            grades.queue(sql.ids(Progress.objects.filter(assignment=link.pk)))
    return link


def make(platform: Platform, launch: Launch, choice: LessonChoice) -> Link:
    course = StoredCourse.objects.filter(slug=choice.course).first()
    if not (course and (lesson := catalogue.load(course.version_id).lessons.get(choice.lesson))):
        raise InputError(gettext("Its lesson is no longer in the course. Tell your teacher."))
    homework.refuse_if_too_long(catalogue.load(course.version_id), [lesson.id])
    with sql.writing():
        context = _context(platform, launch, course)
        if link := context.links.filter(key=_link_key(launch)).first():
            return link
        title = ((launch.link and launch.link.title) or lesson.title)[:100]
        assignment = context.classroom.assignments.create(
            title=title, kind="quiz" if lesson.quiz else "lessons", lessons=[lesson.id]
        )
        key, sends_score = _link_key(launch), choice.sends_score or lesson.quiz
        return context.links.create(assignment=assignment, key=key, sends_score=sends_score)


def _context(platform: Platform, launch: Launch, course: StoredCourse) -> Context:
    known = Context.objects.filter(platform=platform, key=_context_key(launch))
    if context := known.filter(classroom__course=course).first():
        return context
    name = (launch.context.title or platform.name)[:100]
    classroom = classrooms.create_class(None, name, course, "UTC")
    classroom.code_expires = timezone.now()  # the LMS says who is in it
    classroom.has_roster = True
    classroom.save()
    return Context.objects.create(classroom=classroom, platform=platform, key=_context_key(launch))
