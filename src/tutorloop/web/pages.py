"""The pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.render import render as render_markdown
from tutorloop.web import catalogue, models


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    courses = models.Course.objects.filter(guests=True).order_by("version__title")
    listed = courses.values("slug", "version__title", "version__lessons")
    return render(request, "home.html", {"courses": listed})


@require_safe
def chat(request: HttpRequest, slug: str) -> HttpResponse:
    course = catalogue.load(get_object_or_404(models.Course, slug=slug, guests=True).version_id)
    credits = [render_markdown(credit).html for credit in course.credits]
    context = {"slug": slug, "title": course.title, "credits": credits, "max_reply": MAX_REPLY}
    return render(request, "chat.html", context)
