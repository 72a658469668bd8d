"""The forms that write a lesson's syntax for a teacher."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from tutorloop.authoring import edits
from tutorloop.authoring.edits import Edit
from tutorloop.errors import InputError
from tutorloop.importers import items
from tutorloop.importers.items import Item, Option


def _box(label: Any, rows: int = 2, **options: Any) -> forms.CharField:
    return forms.CharField(
        label=label, max_length=5000, widget=forms.Textarea({"rows": rows}), **options
    )


def _place(label: Any, offers: str) -> forms.CharField:
    """The page fills in the choices, from the text as it then is."""
    return forms.CharField(
        label=label, required=False, widget=forms.Select({"data-offers": offers})
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _typed(prompt: str, answers: list[str], *, maths: bool = False) -> Item:
    return Item(
        type="maths" if maths else items.typed_as(answers[0]),
        prompt=prompt,
        options=[*map(Option, answers)],
    )


class Insert(forms.Form):
    title: Any

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        raise NotImplementedError


class Explanation(Insert):
    title = gettext_lazy("Explanation")
    prose = _box(
        gettext_lazy("What to say"),
        5,
        help_text=gettext_lazy(
            "Each paragraph is one message. Maths goes between dollars, like $x^2$."
        ),
    )
    after = _place(gettext_lazy("Put it after"), "sections")

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        return edits.add_section(text, typed["after"], Item(prompt=typed["prose"]), "Explain")


class Question(Insert):
    title = gettext_lazy("Question")
    prompt = _box(gettext_lazy("Question"))
    kind = forms.ChoiceField(
        label=gettext_lazy("Students answer by"),
        choices={
            "typed": "typing a number, maths or words",
            "choice": "choosing",
            "matching": "matching pairs, which you write like: Peru = Lima",
            "ordering": "putting things in order, which you give in order",
            "blanks": "filling several blanks, which you give in order",
        },
    )
    answers = _box(
        gettext_lazy("Right answer"),
        help_text=gettext_lazy("If there are several, put one on each line."),
    )
    others = _box(
        gettext_lazy("Wrong choices"),
        required=False,
        help_text=gettext_lazy("One on each line, for choosing."),
    )
    tell = _box(
        gettext_lazy("Worked answer"),
        required=False,
        help_text=gettext_lazy("For a student who is stuck."),
    )
    numbers = forms.CharField(
        label=gettext_lazy("Random numbers"),
        required=False,
        max_length=300,
        help_text=gettext_lazy(
            "Such as a = 2..9. Then write @{a} in the question, and an answer like 2a."
        ),
    )
    after = _place(gettext_lazy("Put it after"), "sections")

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        answers, kind, others = _lines(typed["answers"]), typed["kind"], _lines(typed["others"])
        item = _typed(typed["prompt"], answers, maths=bool(typed["numbers"]))
        if kind == "choice" or (kind == "typed" and others):
            item.type, item.settings["shuffle"] = "several" if answers[1:] else "choice", "yes"
            item.options += [Option(other, 0) for other in others]
        elif kind == "ordering":
            item.type = "ordering"
        elif kind == "blanks":
            item.type, item.options, item.blanks = (
                "blanks",
                [],
                [_typed("", [a], maths=bool(typed["numbers"])) for a in answers],
            )
        elif kind == "matching":
            pairs = [
                re.split(r"->|→" if re.search("->|→", line) else "=", line, maxsplit=1)
                for line in answers
            ]
            if min(map(len, pairs)) < 2:
                raise InputError(gettext("Write each pair like: Peru = Lima"))
            item.type, item.options = "matching", []
            item.pairs = [(a.strip(), b.strip()) for a, b in pairs] + [
                ("", other) for other in others
            ]
        item.tell, item.settings["let"] = typed["tell"], typed["numbers"]
        item.tell = item.tell or (
            f"@{{{answers[0]}}}" if typed["numbers"] and item.type == "maths" else ""
        )
        return edits.add_section(text, typed["after"], item, "Question")


class Branch(Insert):
    title = gettext_lazy("Wrong answer")
    question = _place(gettext_lazy("For the question"), "questions")
    answer = forms.CharField(label=gettext_lazy("If a student answers"), max_length=500)
    feedback = _box(gettext_lazy("The tutor says"))
    tag = forms.CharField(
        label=gettext_lazy("Name this mistake"),
        required=False,
        max_length=60,
        help_text=gettext_lazy("So that you can see who makes it."),
    )

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        tag = "-".join(re.findall(r"\w+", typed["tag"].lower()))
        return edits.add_branch(
            text, typed["question"], Option(typed["answer"], 0, typed["feedback"], tag=tag)
        )


class Hint(Insert):
    title = gettext_lazy("Hint")
    question = _place(gettext_lazy("For the question"), "questions")
    hint = _box(gettext_lazy("Hint"))

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        return edits.add_line(text, typed["question"], items.bullet("hint", typed["hint"]))


class SubQuestion(Insert):
    title = gettext_lazy("Sub-question")
    question = _place(gettext_lazy("For the question"), "questions")
    wrong = forms.CharField(
        label=gettext_lazy("If a student answers"),
        required=False,
        max_length=500,
        help_text=gettext_lazy("Leave it empty for any wrong answer."),
    )
    prompt = _box(gettext_lazy("Ask this easier question"))
    answers = _box(gettext_lazy("Its right answer"), 1)

    def edit(self, text: str, typed: dict[str, str]) -> Edit:
        item = _typed(typed["prompt"], _lines(typed["answers"]), maths="@{" in typed["prompt"])
        item.tell = f"@{{{item.options[0].text}}}" if "@{" in typed["prompt"] else ""
        return edits.add_sub_question(text, typed["question"], item, typed["wrong"])


class Picture(forms.Form):
    title = gettext_lazy("Picture")
    file = forms.FileField(
        label=gettext_lazy("Picture"),
        help_text="PNG, JPEG, GIF, WebP or SVG. It goes where the cursor is.",
    )
    description = forms.CharField(
        label=gettext_lazy("Describe it"),
        max_length=300,
        help_text=gettext_lazy("For students who can't see it."),
    )


FORMS: dict[str, type[Insert] | type[Picture]] = {
    "explanation": Explanation,
    "question": Question,
    "branch": Branch,
    "hint": Hint,
    "sub-question": SubQuestion,
    "picture": Picture,
}
