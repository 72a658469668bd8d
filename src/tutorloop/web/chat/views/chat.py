"""The chat page, for students, guests and teachers who are trying a course."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from tutorloop.course import Course
from tutorloop.dialogue import Plan
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.web.accounts.roles import for_teachers, user_of
from tutorloop.web.chat import conversations, guests
from tutorloop.web.core.pages import in_language
from tutorloop.web.courses import catalogue
from tutorloop.web.courses.views import offered_course
from tutorloop.web.models import Progress


@require_safe
@login_required
def chat(request: HttpRequest, conversation: str) -> HttpResponse:
    stored = get_object_or_404(conversations.open_to(user_of(request).id), id=conversation)
    course = catalogue.load(stored.version_id)
    work = Progress.objects.filter(pk=stored.id).select_related("assignment").first()
    title = (work.assignment.title if work.assignment else work.title) if work else course.title
    return chat_page(request, course, title, conversation=stored.id)


@require_safe
def guest_chat(request: HttpRequest, slug: str) -> HttpResponse:
    course = catalogue.load(get_object_or_404(guests.open_courses(), slug=slug).version_id)
    return chat_page(request, course, course.title, slug=slug)


def chat_page(request: HttpRequest, course: Course, title: str, **opens: object) -> HttpResponse:
    context = {"title": title, "credits": course.credits, "max_reply": MAX_REPLY, **opens}
    with in_language(course.language.code):
        return render(request, "chat/chat.html", context | {"spoken": course.language.code})


@require_POST
@for_teachers
def set_guests(request: HttpRequest, slug: str) -> HttpResponse:
    course = offered_course(request, slug, changing=True)
    guests.allow(course.slug, request.POST.get("guests") == "on")
    return redirect("courses")


@require_POST
@for_teachers
def try_course(request: HttpRequest, slug: str) -> HttpResponse:
    version = offered_course(request, slug).version_id
    return redirect("chat", conversations.begin(slug, version, Plan(), user=user_of(request).id)[0])
