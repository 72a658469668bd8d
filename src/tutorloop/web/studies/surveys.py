"""A study's screening and survey questions, as a researcher types them: one a line."""

from random import Random
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext

from tutorloop.errors import InputError

AGREEMENT = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")
MAX_QUESTIONS = 40


class SurveyQuestion(NamedTuple):
    kind: str  # "agree", "choice" or "open"
    text: str
    options: tuple[str, ...] = ()
    admits: tuple[str, ...] = ()  # in screening, the answers that let a student in

    @property
    def column(self) -> str:
        return f"{self.kind}:{self.text}"


def _lines(source: str) -> list[str]:
    lines = [line.strip().lstrip("-•").strip() for line in source.splitlines() if line.strip()]
    if len(lines) > MAX_QUESTIONS or len(set(lines)) < len(lines):
        fault = gettext("Ask at most {max_questions} questions, and each only once.")
        raise InputError(fault.format(max_questions=MAX_QUESTIONS))
    return lines


def _choice(line: str) -> SurveyQuestion:
    text, *options = (part.strip() for part in line.strip("| ").split("|"))
    if len(options) < 2 or not all(options):
        raise InputError(f"“{line[:60]}” needs two or more answers after it, each after a |.")
    plain = tuple(option.strip("* ") for option in options)
    return SurveyQuestion(
        "choice", text, plain, tuple(p for p, o in zip(plain, options, strict=True) if "*" in o)
    )


def screening(source: str) -> list[SurveyQuestion]:
    items = [_choice(line) for line in _lines(source)]
    for item in items:
        if not item.admits:
            fault = gettext("In “{text}”, put a * on each answer that lets a student in.")
            raise InputError(fault.format(text=item.text[:60]))
    return items


def survey(source: str) -> list[SurveyQuestion]:
    items = []
    for line in _lines(source):
        kind, _, text = (part.strip() for part in line.partition(":"))
        if kind.lower() not in ("agree", "choice", "open") or not text:
            fault = gettext("Start “{line}” with agree:, choice: or open:.")
            raise InputError(fault.format(line=line[:60]))
        items.append(
            _choice(text) if kind.lower() == "choice" else SurveyQuestion(kind.lower(), text)
        )
    return items


def field_for(item: SurveyQuestion, random: Random, *, required: bool) -> forms.Field:
    """Makes a question's field. Options are shuffled, and a scale runs either way."""
    if item.kind == "open":
        return forms.CharField(
            label=item.text, required=False, max_length=2000, widget=forms.Textarea({"rows": 3})
        )
    radio: dict[str, Any] = {"label": item.text, "required": required, "widget": forms.RadioSelect}
    if item.kind == "agree":
        scale = list(enumerate(AGREEMENT, 1))[:: random.choice((1, -1))]
        return forms.TypedChoiceField(choices=scale, coerce=int, empty_value=None, **radio)
    options = [(option, option) for option in random.sample(item.options, len(item.options))]
    return forms.ChoiceField(choices=options, **radio)
