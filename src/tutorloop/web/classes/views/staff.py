"""Inviting a class's co-teachers and assistants, and changing their posts."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy

from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.accounts import users
from tutorloop.web.core import sql
from tutorloop.web.core.pages import Checkboxes, bound_if_posted, form_page, full_link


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
        widget=Checkboxes,
        help_text=gettext_lazy("For an assistant. Tick none for the whole class."),
    )

    def offer(self, access: StaffAccess) -> "StaffForm":
        choices = list(access.classroom.sections.values_list("id", "name"))
        self.fields["sections"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["sections"]
        return self


@for_staff(teacher=True)
def invite_staff(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: StaffForm) -> HttpResponse:
        role, sections = form.cleaned_data["role"], form.cleaned_data.get("sections", [])
        link = reverse("invitation", args=[users.invite(role, access.classroom, sections)])
        return render(request, "classes/invited.html", {"link": full_link(request, link)})

    form = StaffForm(**bound_if_posted(request)).offer(access)
    return form_page(
        request, form, act, title=gettext("Invite staff"), submit=gettext("Make a link")
    )


@for_staff(teacher=True, when_archived=True)
def edit_staff(request: HttpRequest, access: StaffAccess, post: int) -> HttpResponse:
    # Nobody changes their own post, so a class always keeps a teacher.
    found = get_object_or_404(access.classroom.staff.exclude(id=access.staff.id), id=post)

    def act(form: StaffForm) -> HttpResponse:
        sections = form.cleaned_data.get("sections", [])
        with sql.writing():
            if "delete" in request.POST:
                found.delete()
            else:
                found.teaches = form.cleaned_data["role"] == "teacher"
                found.whole_class = not sections
                found.save()
                found.sections.set(sections)
                if found.teaches and not found.user.teaches:
                    found.user.role = "teacher"
                    found.user.save(update_fields=["role"])
        return redirect("class-settings", access.classroom.id)

    initial = {"role": "teacher" if found.teaches else "assistant"}
    form = StaffForm(
        initial=initial | {"sections": sql.ids(found.sections)}, **bound_if_posted(request)
    )
    delete = gettext("Remove from the class")
    return form_page(request, form.offer(access), act, title=found.user.name, delete=delete)
