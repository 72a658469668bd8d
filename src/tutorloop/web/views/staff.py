"""Inviting a class's co-teachers and assistants, and changing their posts."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy

from tutorloop.web import accounts, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.views.joining import full_link
from tutorloop.web.views.shared import Ticks, form_page, posted


class StaffForm(forms.Form):
    role = forms.ChoiceField(
        choices=[("teacher", gettext_lazy("Co-teacher")), ("assistant", gettext_lazy("Assistant"))],
        widget=forms.RadioSelect,
        initial="assistant",
        help_text=gettext_lazy(
            "An assistant sees work, answers students and changes single marks. A co-teacher"
            " can do all that you can."
        ),
    )
    sections = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        widget=Ticks,
        help_text=gettext_lazy("For an assistant. Tick none for the whole class."),
    )

    def offer(self, desk: Desk) -> "StaffForm":
        choices = list(desk.classroom.sections.values_list("id", "name"))
        self.fields["sections"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["sections"]
        return self


@at_desk(teacher=True)
def invite_staff(request: HttpRequest, desk: Desk) -> HttpResponse:
    def act(form: StaffForm) -> HttpResponse:
        role, sections = form.cleaned_data["role"], form.cleaned_data.get("sections", [])
        link = reverse("invitation", args=[accounts.invite(role, desk.classroom, sections)])
        return render(request, "invited.html", {"desk": desk, "link": full_link(request, link)})

    form = StaffForm(**posted(request)).offer(desk)
    return form_page(
        request, form, act, desk=desk, title=gettext("Invite staff"), submit=gettext("Make a link")
    )


@at_desk(teacher=True, when_archived=True)
def edit_staff(request: HttpRequest, desk: Desk, post: int) -> HttpResponse:
    # Nobody changes their own post, so a class always keeps a teacher.
    found = get_object_or_404(desk.classroom.staff.exclude(id=desk.post.id), id=post)

    def act(form: StaffForm) -> HttpResponse:
        sections = form.cleaned_data.get("sections", [])
        with sql.writing():
            if "delete" in request.POST:
                found.delete()
            else:
                found.teaches, found.whole_class = (
                    form.cleaned_data["role"] == "teacher",
                    not sections,
                )
                found.save()
                found.sections.set(sections)
                if found.teaches and not found.user.teaches:
                    found.user.role = "teacher"
                    found.user.save(update_fields=["role"])
        return redirect("class-settings", desk.classroom.id)

    initial = {"role": "teacher" if found.teaches else "assistant"}
    form = StaffForm(
        initial=initial | {"sections": [s.id for s in found.sections.all()]}, **posted(request)
    )
    return form_page(
        request,
        form.offer(desk),
        act,
        desk=desk,
        title=found.user.name,
        submit=gettext("Save"),
        delete=gettext("Remove from the class"),
    )
