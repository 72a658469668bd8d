"""A student's interests and way of learning."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_lazy

from tutorloop import llm
from tutorloop.dialogue import Voice
from tutorloop.socratic import guard, profiles
from tutorloop.web.accounts.roles import for_students, user_of
from tutorloop.web.chat import language_model
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, form_page
from tutorloop.web.models import StoredProfile


class ProfileForm(forms.Form):
    interests = forms.CharField(
        label=gettext_lazy("What are you into?"),
        required=False,
        max_length=profiles.MAX_INTERESTS,
        help_text=gettext_lazy(
            "Such as football, baking or space. Leave out names and anything private."
        ),
    )
    about = forms.CharField(
        label=gettext_lazy("Describe how you like to learn"),
        required=False,
        max_length=profiles.MAX_ABOUT,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy(
            "A language model reads this, and answers the questions below that you leave"
            " open. It isn't kept."
        ),
    )
    strategy = forms.CharField(
        label=gettext_lazy("How the tutor will teach you"),
        required=False,
        max_length=profiles.MAX_STRATEGY,
        widget=forms.Textarea({"rows": 5}),
        help_text=gettext_lazy("It is written from your answers, and you can change it."),
    )

    def __init__(self, stored: StoredProfile, has_model: bool, **arguments: Any) -> None:
        super().__init__(initial=vars(stored), **arguments)
        for name, sides in profiles.DIMENSIONS.items():
            self.fields[name] = forms.ChoiceField(
                label=profiles.QUESTIONS[name],
                required=False,
                choices=[
                    *((key, side.preference) for key, side in sides.items()),
                    ("", gettext("I don't mind")),
                ],
                initial=next((key for key in sides if key in stored.styles.split()), ""),
                widget=forms.RadioSelect,
            )
        self.order_fields(["interests", "about", *profiles.DIMENSIONS])
        if not has_model:
            del self.fields["about"]
        if not (has_model and stored.strategy):  # only a model reads it
            del self.fields["strategy"]


def _from_description(voice: Voice, typed: dict[str, str]) -> tuple[tuple[str, ...], str]:
    """Has the model infer styles and a strategy. What the student chose comes first."""
    written = f"{typed['about']} {typed['interests']}".strip()
    description = profiles.without_names(written, voice.names())
    inferred = profiles.infer_styles(voice.model, description)
    chosen = (
        typed[name] or next((s for s in inferred if s in sides), "")
        for name, sides in profiles.DIMENSIONS.items()
    )
    styles = tuple(filter(None, chosen))
    strategy = profiles.write_strategy(voice.model, description, styles)
    return styles, "" if guard.is_unsuitable(strategy) else strategy


@for_students
def profile(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    stored = StoredProfile.objects.filter(user=user).first() or StoredProfile(user=user)
    enrolments = user.enrolment_set.filter(active=True, classroom__archived=False)
    voice = next(filter(None, map(language_model.voice_for, sql.ids(enrolments))), None)
    if "delete" in request.POST:
        StoredProfile.objects.filter(user=user).delete()
        messages.success(request, gettext("Cleared. The tutor will teach you in its usual way."))
        return redirect("profile")

    def act(form: ProfileForm) -> HttpResponse:
        typed = form.cleaned_data
        styles = tuple(filter(None, (typed[name] for name in profiles.DIMENSIONS)))
        strategy = typed["strategy"] if "strategy" in form.changed_data else ""
        if voice and typed["about"]:
            try:
                styles, strategy = _from_description(voice, typed)
            except llm.Unavailable:
                raise llm.Unavailable(
                    gettext(
                        "Your description can't be read just now. Try later, or empty it and"
                        " answer the questions."
                    )
                ) from None
        if form.has_changed():
            stored.interests, stored.styles = " ".join(typed["interests"].split()), " ".join(styles)
            stored.strategy = strategy or profiles.strategy_for(stored.interests, styles)
            stored.save()
        messages.success(request, gettext("Saved."))
        return redirect("profile")

    intro = gettext(
        "This is up to you. It changes how the tutor starts a problem and what help it"
        " offers first, and never your marks."
    )
    if stored.strategy and not voice:
        intro += " " + gettext("The tutor's plan for you: {plan}").format(plan=stored.strategy)
    form = ProfileForm(stored, bool(voice), **bound_if_posted(request))
    title, delete = gettext("How you like to learn"), stored.strategy and gettext("Clear it all")
    return form_page(request, form, act, title=title, intro=intro, delete=delete)
