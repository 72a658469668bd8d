"""What templates use to show values."""

from datetime import UTC, datetime

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

from tutorloop.display.render import render
from tutorloop.grading import Score, percentage

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{percentage(share)}%"


@register.filter
def so_far(score: Score | None) -> str:
    """Shows a score, and how many answers it is still waiting for."""
    if not score:
        return "–"
    if not score.waiting:
        return percent(score.share)
    words = gettext("{percent} so far, {waiting:,} to be marked")
    return words.format(percent=percent(score.share), waiting=score.waiting)


@register.filter
def when(moment: datetime | float | None) -> str:
    """Shows a moment in the class's time zone."""
    if moment is None:
        return "–"
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, UTC)
    local = timezone.localtime(moment)
    return date_format(local, "D j M, H:i" if local.year == timezone.now().year else "j M Y, H:i")


@register.filter
def words(name: str) -> str:
    """Shows an id, such as a skill's or a question's, as ordinary words."""
    return name.rpartition("#")[2].replace("-", " ").replace("_", " ")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(render(text).html)  # an author's own tags are escaped by `render`


@register.simple_tag
def idle_seconds() -> int:
    return int(settings.SESSION_COOKIE_AGE)


@register.simple_tag
def sso_enabled() -> bool:
    return bool(settings.SINGLE_SIGN_ON)
