"""The forms that write a lesson's syntax for a teacher."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tutorloop.authoring import edits
from tutorloop.authoring.edits import Edit
from tutorloop.course.question_type import question_types, recognise
from tutorloop.errors import InputError
from tutorloop.importers import items
from tutorloop.importers.items import Item, Option


def _field(label: Any, length: int, hint: Any = "", optional: bool = False, **more: Any) -> Any:
    return forms.CharField(
        label=label, max_length=length, help_text=hint, required=not optional, **more
    )


def _box(label: Any, hint: Any = "", *, rows: int = 2, optional: bool = False) -> Any:
    return _field(label, 5000, hint, optional, widget=forms.Textarea({"rows": rows}))


def _place(label: Any, offers: str) -> forms.CharField:
    """Returns a menu whose choices the page fills in, from the text as it then is."""
    widget = forms.Select({"data-offers": offers})
    return forms.CharField(label=label, required=False, widget=widget)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _typed(prompt: str, answers: list[str], *, maths: bool = False) -> Item:
    kind = "maths" if maths else items.typed_as(answers[0])
    return Item(type=kind, prompt=prompt, options=[*map(Option, answers)])


def _ways_to_answer() -> list[tuple[str, str]]:
    offered = [(name, kind.form.label) for name, kind in question_types().items() if kind.form]
    return [("typed", "typing a number, maths or words"), *offered]


def _pair(line: str) -> tuple[str, str]:
    left, *right = re.split(r"->|→" if re.search("->|→", line) else "=", line, maxsplit=1)
    if not right:
        raise InputError(str(_("Write each pair like: Peru = Lima")))
    return left.strip(), right[0].strip()


class Insert(forms.Form):
    title: Any

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        raise NotImplementedError


class Explanation(Insert):
    title = _("Explanation")
    prose = _box(
        _("What to say"),
        _("Each paragraph is one message. Maths goes between dollars, like $x^2$."),
        rows=5,
    )
    after = _place(_("Put it after"), "sections")

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        return edits.add_section(text, typed["after"], Item(prompt=typed["prose"]), "Explain")


class QuestionForm(Insert):
    title = _("Question")
    prompt = _box(_("Question"))
    kind = forms.ChoiceField(label=_("Students answer by"), choices=_ways_to_answer)
    answers = _box(_("Right answer"), _("If there are several, put one on each line."))
    others = _box(_("Wrong choices"), _("One on each line, for choosing."), optional=True)
    tell = _box(_("Worked answer"), _("For a student who is stuck."), optional=True)
    numbers = _field(
        _("Random numbers"),
        300,
        _("Such as a = 2..9. Then write @{a} in the question, and an answer like 2a."),
        optional=True,
    )
    after = _place(_("Put it after"), "sections")

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        answers, others, drawn = _lines(typed["answers"]), _lines(typed["others"]), typed["numbers"]
        item = _typed(typed["prompt"], answers, maths=bool(drawn))
        item.tell, item.settings["let"] = typed["tell"], drawn
        # Wrong choices make a choice of a typed answer.
        name = "choice" if typed["kind"] == "typed" and others else typed["kind"]
        kind = question_types().get(name)
        if kind is None or kind.form is None:
            item.tell = item.tell or (f"@{{{answers[0]}}}" if drawn else "")
            return edits.add_section(text, typed["after"], item, "Question")
        item.type = (recognise(kind.syntax, answers, {}) if kind.usual else kind).name
        if kind.form.answers == "choices":
            item.settings = {"shuffle": "yes", **item.settings}
            item.options += [Option(other, 0) for other in others]
        elif kind.form.answers == "parts":
            item.options, item.blanks = [], [_typed("", [a], maths=bool(drawn)) for a in answers]
        elif kind.form.answers == "pairs":
            item.options, item.pairs = [], [*map(_pair, answers), *(("", o) for o in others)]
        return edits.add_section(text, typed["after"], item, "Question")


class WrongAnswerForm(Insert):
    title = _("Wrong answer")
    question = _place(_("For the question"), "questions")
    answer = _field(_("If a student answers"), 500)
    feedback = _box(_("The tutor says"))
    tag = _field(_("Name this mistake"), 60, _("So that you can see who makes it."), optional=True)

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        tag = "-".join(re.findall(r"\w+", typed["tag"].lower()))
        wrong = Option(typed["answer"], 0, typed["feedback"], tag=tag)
        return edits.add_branch(text, typed["question"], wrong)


class Hint(Insert):
    title = _("Hint")
    question = _place(_("For the question"), "questions")
    hint = _box(_("Hint"))

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        return edits.add_line(text, typed["question"], items.bullet("hint", typed["hint"]))


class SubQuestion(Insert):
    title = _("Sub-question")
    question = _place(_("For the question"), "questions")
    wrong = _field(
        _("If a student answers"), 500, _("Leave it empty for any wrong answer."), optional=True
    )
    prompt = _box(_("Ask this easier question"))
    answers = _box(_("Its right answer"), rows=1)

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        item = _typed(typed["prompt"], _lines(typed["answers"]), maths="@{" in typed["prompt"])
        item.tell = f"@{{{item.options[0].text}}}" if "@{" in typed["prompt"] else ""
        return edits.add_sub_question(text, typed["question"], item, typed["wrong"])


class Picture(forms.Form):
    title = _("Picture")
    file = forms.FileField(
        label=_("Picture"), help_text="PNG, JPEG, GIF, WebP or SVG. It goes where the cursor is."
    )
    description = _field(_("Describe it"), 300, _("For students who can't see it."))


FORMS: dict[str, type[Insert] | type[Picture]] = {
    "explanation": Explanation,
    "question": QuestionForm,
    "branch": WrongAnswerForm,
    "hint": Hint,
    "sub-question": SubQuestion,
    "picture": Picture,
}
