"""The admin's registration of an LMS, and a teacher's view of what passes to and from it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_safe

from tutorloop.errors import InputError
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.accounts.roles import for_admins
from tutorloop.web.core import sql, tickets
from tutorloop.web.core.environment import is_secure
from tutorloop.web.core.pages import bound_if_posted, form_page, full_link, page_of
from tutorloop.web.lms import grades
from tutorloop.web.lms.views.launching import framed, page
from tutorloop.web.models import Context, Platform, UnsentGrade


def _secure(url: str) -> None:
    if not is_secure(url):
        raise forms.ValidationError(gettext("Give an address that begins with https://"))


def _address(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=1000, validators=[_secure])


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    login_url = _address("Authentication request URL")
    token_url = _address("Access token URL")
    keys_url = _address("Public keyset URL")

    class Meta:
        model = Platform
        fields = ["name", "issuer", "client_id", "login_url", "token_url", "keys_url"]
        fields += ["audience", "deployments", "enabled"]
        widgets = {"deployments": forms.TextInput}
        labels = {
            "issuer": gettext_lazy("Issuer (platform ID)"),
            "client_id": gettext_lazy("Client ID"),
            "deployments": gettext_lazy("Deployment IDs"),
        }
        help_texts = {
            "audience": gettext_lazy("Only if the LMS names one for its access tokens."),
            "deployments": gettext_lazy("With spaces between them. Leave it empty to allow any."),
        }


@for_admins
def platforms(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"platforms": Platform.objects.order_by("name")}
    context |= {n: full_link(request, reverse(f"lti-{n}")) for n in ("login", "launch", "keys")}
    if request.method == "POST":
        key = tickets.issue("register", {}, 7 * 86400)
        context["link"] = full_link(request, reverse("lti-register", args=[key]))
    return render(request, "lms/platforms.html", context)


@for_admins
def edit_platform(request: HttpRequest, platform: int | None = None) -> HttpResponse:
    def act(form: PlatformForm) -> HttpResponse:
        form.save()
        return redirect("platforms")

    found = get_object_or_404(Platform, id=platform) if platform else None
    form = PlatformForm(instance=found, **bound_if_posted(request))
    intro = gettext("Its instructors become teachers here. Copy these from its LTI 1.3 settings.")
    return form_page(request, form, act, title=gettext("LMS"), intro=intro)


@require_safe
@framed
def register(request: HttpRequest, key: str) -> HttpResponse:
    from tutorloop.web.lms import registering, services

    if tickets.read("register", key) is None:
        raise InputError(gettext("This link has been used or is too old. Ask for a new one."))
    if not (address := request.GET.get("openid_configuration")):
        raise InputError(gettext("Paste this link into your LMS's dynamic registration."))
    token = request.GET.get("registration_token", "")
    talk = registering.Registration(address, token, lambda name: full_link(request, reverse(name)))
    with services.explaining_errors():
        form = PlatformForm(talk.register())
    with sql.writing():
        if not form.is_valid() or tickets.spend("register", key) is None:
            raise InputError(gettext("The LMS's details can't be used. ") + form.errors.as_text())
        form.save()
    return page(request, gettext("Registered"), text=gettext("Now switch it on."), registered=True)


@for_staff(teacher=True)
def status(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    context = Context.objects.filter(pk=access.classroom.id).select_related("platform").first()
    unsent = UnsentGrade.objects.filter(link__context=access.classroom.id)
    if request.method == "POST":
        with sql.writing():
            Context.objects.filter(pk=access.classroom.id).update(synced=None)
            if "all" in request.POST:
                grades.queue(sql.ids(access.counted_work()))
            unsent.update(due=0)
        messages.success(request, gettext("Under way. Reload this page in a moment."))
        return redirect("lms", access.classroom.id)
    failing = unsent.filter(tries__gt=0).select_related("student", "link__assignment")
    facts: dict[str, object] = {"lms": context}
    facts["page"] = page_of(request, failing.order_by("id"))
    facts["waiting"] = unsent.filter(tries=0).count()
    facts["ungraded"] = access.classroom.assignments.exclude(link__line_item__gt="")
    return render(request, "lms/status.html", facts)
