"""Keeping data no longer than the operator wants."""

from django.test import override_settings
from school import Person, later

from tutorloop.web import models
from tutorloop.web.students import retention


def test_retention_erases_only_what_has_gone_unused(school, monkeypatch):
    homework, idle, busy = school.assign(), school.student(), school.student()
    school.begin(idle, homework).answer()
    talk = school.begin(busy, homework)
    models.StoredCourse.objects.filter(slug=school.course.slug).update(guests=True)
    body = {"course": school.course.slug}
    guest = Person().post("/api/conversations", body, "application/json").json()["id"]
    later(monkeypatch, -40 * 86400)
    long_ago = school.student().seat.joined
    monkeypatch.undo()
    school.classroom.enrolments.update(joined=long_ago)
    idle.seat.work.update(active=long_ago.timestamp())
    models.Conversation.objects.filter(id=guest).update(active=long_ago.timestamp())
    new = school.student()
    retention.enforce()
    assert school.classroom.enrolments.count() == 4
    with override_settings(KEEP_DAYS=30):
        retention.enforce()
        assert "after 30 days" in Person().read("/privacy")
    assert set(school.classroom.enrolments.all()) == {busy.seat, new.seat}
    assert not models.User.objects.filter(id=idle.user.id).exists()
    assert not models.Conversation.objects.filter(id=guest).exists()
    assert talk.fetch().status_code == 200
