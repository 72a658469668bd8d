"""A course as its editors see it: the published files, with their unpublished changes on top."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePosixPath

from django.conf import settings
from django.utils.translation import gettext

from tutorloop.authoring.edits import with_order
from tutorloop.course import Course, build_course
from tutorloop.course.folder import MAX_FILE_BYTES
from tutorloop.course.language import FILE as LANGUAGE
from tutorloop.course.linking import INDEX
from tutorloop.errors import InputError
from tutorloop.files.tables import save
from tutorloop.importers.items import new_name
from tutorloop.importers.pictures import picture
from tutorloop.web import models
from tutorloop.web.core import sql
from tutorloop.web.core.passwords import digest
from tutorloop.web.courses import catalogue, uploads
from tutorloop.web.courses.catalogue import release


def normalise_newlines(text: str) -> str:
    """Returns text as a browser's text box would give it back."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def digest_of(text: str | None) -> str:
    return "" if text is None else digest(normalise_newlines(text))


class EditConflict(InputError):
    """Raised when someone else has changed the file. `text` is as they left it."""

    def __init__(self, text: str | None, who: str) -> None:
        done = "deleted" if text is None else "changed"
        super().__init__(f"{who} {done} this while you had it open.")
        self.text = text


class Workspace:
    def __init__(self, slug: str, user: models.User) -> None:
        self.row, self.user = models.StoredCourse.objects.get(slug=slug), user
        self.published = catalogue.load(self.row.version_id)
        self.drafts = {draft.name: draft for draft in self.row.drafts.select_related("by")}

    def _merged(self, published: Mapping[str, str], *, pictures: bool) -> dict[str, str]:
        mine = {n: d for n, d in self.drafts.items() if ("/" in n) == pictures}
        merged = {**published, **{name: draft.text for name, draft in mine.items()}}
        return {n: text for n, text in merged.items() if not (n in mine and mine[n].deleted)}

    @cached_property
    def files(self) -> dict[str, str]:
        return self._merged(self.published.files, pictures=False)

    @cached_property
    def media(self) -> dict[str, str]:
        return self._merged(self.published.media, pictures=True)

    @property
    def changed(self) -> list[models.Draft]:
        return [draft for name, draft in sorted(self.drafts.items()) if "/" not in name]

    @property
    def token(self) -> str:
        """A digest of all that would be published."""
        changes = ((draft.name, draft.text, draft.deleted) for draft in self.changed)
        return digest(str([self.row.version_id, *changes]))

    def course(self, **typed: str) -> Course:
        """Builds the course with some files as they are being typed. The rest aren't reread."""
        fresh = {*self.drafts, *typed}
        sound = [lesson for lesson in self.published.lessons.values() if lesson.file not in fresh]
        return build_course(self.files | typed, self.media, self.published.title, sound)

    def write(self, name: str, text: str | None) -> None:
        """Drafts a file, or with None its deletion. Use this workspace's own transaction."""
        if len((text or "").encode()) > MAX_FILE_BYTES:
            fault = gettext("A lesson can have {max_file_bytes} MB. Split it.")
            raise InputError(fault.format(max_file_bytes=MAX_FILE_BYTES // 10**6))
        basis = digest_of(self.published.files.get(name))
        if digest_of(text) == basis:
            self.row.drafts.filter(name=name).delete()
        else:
            fields = {"text": text or "", "deleted": text is None, "by": self.user}
            self.row.drafts.update_or_create(
                defaults=fields, create_defaults=fields | {"basis": basis}, name=name
            )

    def reorder(self, lessons: list[str]) -> None:
        self.write(INDEX, with_order(normalise_newlines(self.files.get(INDEX, "")), lessons))

    def add_lesson(self, title: str, text: str) -> str:
        course = self.course()
        taken = {"course", "readme", "license", "licence", "changelog", *course.lessons}
        name = new_name(title, taken)
        self.write(f"{name}.md", text)
        self.reorder([*self.order(course), name])
        return f"{name}.md"

    def order(self, course: Course) -> list[str]:
        """Lists the course's lessons in order, with those that are still empty."""
        empty = (name for name, lesson in course.lessons.items() if not lesson.sections)
        return [*dict.fromkeys([*course.order, *empty])]

    def add_picture(self, name: str, data: bytes) -> str:
        path, data = picture(name, data)
        stored = hashlib.sha256(data).hexdigest()[:32] + PurePosixPath(path).suffix
        save(settings.MEDIA / stored, data)
        self.row.drafts.update_or_create(defaults={"text": stored, "by": self.user}, name=path)
        return path


def store(slug: str, user: models.User, name: str, text: str, seen: str) -> None:
    """Saves a draft, but only over the text that the editor last saw, whose digest is `seen`."""
    with sql.writing():
        space = Workspace(slug, user)
        if digest_of(current := space.files.get(name)) not in (seen, digest_of(text)):
            draft, last = space.drafts.get(name), space.row.releases.last()
            who = draft.by if draft else last.by if last else None
            someone = who.name if who else gettext("Someone")
            raise EditConflict(current, gettext("Another tab of yours") if who == user else someone)
        space.write(name, text)


def publish(space: Workspace, token: str) -> None:
    """Publishes the drafts, if `token` shows that they are still as they were reviewed."""
    stale = InputError("The course changed after you opened this page. Look over it again.")
    if token != space.token:
        raise stale
    version = uploads.store_files(space.files, space.media, space.published.title)
    with sql.writing():
        if Workspace(space.row.slug, space.user).token != token:
            raise stale
        release(space.row, version, space.user)
        space.row.drafts.exclude(name__contains="/").delete()


def is_lesson(name: str) -> bool:
    return name not in (INDEX, LANGUAGE)
