"""Shows what the tutor has learned about teaching a class, and lets the teacher change it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from typing import Any

import msgspec
import numpy as np
from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from tutorloop.course import Lesson
from tutorloop.dialogue.pacing import actions_of
from tutorloop.display import charts
from tutorloop.errors import InputError
from tutorloop.files.tables import csv_lines
from tutorloop.policies import PACING, PACING_POLICIES, TACTICS, Pacer
from tutorloop.policies.rules import Tactic
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.core import jobs, sql
from tutorloop.web.core.pages import bound_if_posted, download
from tutorloop.web.models import Classroom
from tutorloop.web.teaching import policy, training

ACTIONS = {
    "explain+practice": gettext_lazy("Explain and practise"),
    "explain": gettext_lazy("Explain only"),
    "practice": gettext_lazy("Practise only"),
    "neither": gettext_lazy("Neither"),
}
# The built-in policies' titles, repeated because messages to translate are sought only in `web`.
TRANSLATED_TITLES = (
    gettext_noop("Learn what works"),
    gettext_noop("Paused: always explain and practise"),
    gettext_noop("Learn as MathBot does, after 30 students at random"),
    gettext_noop("Choose at random"),
)
TACTIC_CHOICES = {
    "default": gettext_lazy("Explore until there is evidence for a rule"),
    "fixed": gettext_lazy("Paused: always ask"),
    "paper": gettext_lazy("Greedy search, which always finds a rule"),
    "uniform": gettext_lazy("Choose at random"),
}
REWARDS_OF = 5000  # conversations. The page reads their log, and students wait meanwhile
_LEVELS = {"Low": 1, "Middle": 3, "High": 5}
_SHORT_TITLES = {
    "pinned": gettext_lazy("Pinned"),
    "default": gettext_lazy("Learning"),
    "paper": "MathBot's",
    "uniform": gettext_lazy("At random"),
    "fixed": gettext_lazy("In full"),
}


def pacing_choices() -> dict[str, str]:
    """Returns the title of each pacing policy whose name is short enough to store."""
    longest = Classroom._meta.get_field("pacing").max_length or 0
    return {n: gettext(one.title) for n, one in PACING_POLICIES.items() if len(n) <= longest}


class PacingForm(forms.ModelForm):  # type: ignore[type-arg]
    pacing = forms.ChoiceField(label=gettext_lazy("How to choose"))
    worth = forms.IntegerField(
        label=gettext_lazy("Seconds of study that a right answer is worth"),
        min_value=10,
        max_value=3600,
        help_text=gettext_lazy(
            "How long a student should spend to get a lesson's check right rather than"
            " wrong. More gives fuller lessons, and less gives quicker ones."
        ),
    )

    class Meta:
        model = Classroom
        fields = ["pacing", "worth"]

    def __init__(self, *, instance: Classroom, **options: Any) -> None:
        super().__init__(instance=instance, **options)
        missing = gettext("{name} is not available, so lessons are taught in full")
        choices = pacing_choices()
        choices.setdefault(instance.pacing, missing.format(name=instance.pacing))
        self.fields["pacing"].choices = choices.items()  # type: ignore[attr-defined]


class TacticsForm(forms.ModelForm):  # type: ignore[type-arg]
    tactics = forms.ChoiceField(label=gettext_lazy("How to choose"), choices=TACTIC_CHOICES.items())

    class Meta:
        model = Classroom
        fields = ["tactics"]


def _save(
    request: HttpRequest, access: StaffAccess, form: Any, point: str, options: dict[str, list[str]]
) -> bool:
    """Saves a valid form, and a pin for each subject that has one of its options chosen."""
    if request.method == "POST" and not access.staff.teaches:
        raise PermissionDenied(gettext("Only this class's teachers can do that."))
    if not form.is_valid():
        return False
    with sql.writing():
        form.save(commit=False).save(update_fields=form.Meta.fields)
        access.classroom.pins.filter(point=point).delete()
        for subject, allowed in options.items():
            if (action := request.POST.get(f"pin-{subject}")) in allowed:
                access.classroom.pins.create(point=point, subject=subject, action=action or "")
        refit = training.refit_pacing if point == "pacing" else training.refit_tactics
        jobs.soon(refit, access.classroom.id, None)
        chosen = ", ".join(map(str, form.cleaned_data.values()))
        access.audit(f"Changed how the tutor teaches: {chosen}.")
    messages.success(request, gettext("Saved."))
    return True


def _learned_and_pins(
    access: StaffAccess, point: str, method: str
) -> tuple[dict[str, Any], dict[str, str]]:
    live = access.classroom.fitted.filter(kind=point, condition=None, basis=method)
    report = live.values_list("report", flat=True).first()
    pins = access.classroom.pins.filter(point=point).values_list("subject", "action")
    return (report or {}).get("learned", {}), dict(pins)


def _favoured_actions(access: StaffAccess, lesson: Lesson, learned: dict[str, Any]) -> list[str]:
    """Describes, for each level, the action that the policy favours and how often it takes it."""
    allowed, room = actions_of(lesson), access.classroom
    try:
        pacer, own = Pacer(room.pacing, room.worth), learned.get(lesson.id)
        rows = [pacer.chances(own, level, allowed) for level in _LEVELS.values()]
    except InputError:  # its plug-in is missing or broken
        return [str(ACTIONS[allowed[0]])] * len(_LEVELS)
    if not own and np.ptp(rows) < 1e-9:
        return [gettext("At random")] * len(_LEVELS)
    favourites = ((ACTIONS[allowed[int(np.argmax(row))]], max(row)) for row in rows)
    return [f"{name}, {chance:.0%}" if chance < 1 else str(name) for name, chance in favourites]


def _policy_label(logged: str) -> str:
    """Names the policy that made a logged decision."""
    name = logged.partition("/")[0]
    title = gettext(PACING_POLICIES[name].title) if name in PACING_POLICIES else name
    return str(_SHORT_TITLES.get(name, title))


@for_staff()
def pacing(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    course = access.course
    lessons = [course.lessons[name] for name in course.teaching]
    lessons = [one for one in lessons if one.has_check and len(actions_of(one)) > 1]
    form = PacingForm(instance=copy(access.classroom), **bound_if_posted(request))
    if _save(request, access, form, "pacing", {one.id: actions_of(one) for one in lessons}):
        return redirect("pacing", access.classroom.id)
    learned, pins = _learned_and_pins(access, "pacing", access.classroom.pacing)
    rows = [
        {
            "lesson": lesson,
            "favoured": _favoured_actions(access, lesson, learned),
            "options": [(action, ACTIONS[action]) for action in actions_of(lesson)],
            "pin": pins.get(lesson.id),
        }
        for lesson in lessons
    ]
    current = [name for name in learned if name in course.lessons]
    shares = [(course.lessons[name].title, np.mean(learned[name], 0).tolist()) for name in current]
    caption = gettext("How often each action is taken in each lesson")
    chart = shares and charts.shares(shares, [*map(str, ACTIONS.values())], caption)
    context = {"form": form, "rows": rows, "levels": _LEVELS, "chart": chart}
    return render(request, "teaching/pacing.html", context)


@for_staff(teacher=True)
def rewards(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    from tutorloop.studies import report, stats
    from tutorloop.web.teaching import decisions

    work, worth = decisions.class_work(access.classroom), access.classroom.worth
    older = work.order_by("-started").values_list("started", flat=True)[REWARDS_OF:].first()
    work = work.filter(started__gt=older) if older else work
    taken, groups = decisions.lessons_taken(work, access.course), defaultdict(list)
    for row in taken:
        groups[_policy_label(row.decision.policy)].append(row)
    means = {
        name: stats.mean(
            np.array([row.reward(worth) for row in rows]), np.array([row.student for row in rows])
        )
        for name, rows in groups.items()
    }
    points = [(name, mean.value or 0, mean.low, mean.high) for name, mean in means.items()]
    log = decisions.as_log(taken, worth)
    context = {
        "means": [
            (name, mean.n, report.interval(mean._asdict(), ".0f")) for name, mean in means.items()
        ],
        "chart": points
        and charts.intervals(points, ".0f", gettext("Reward, which the table below gives")),
        "latest": older and REWARDS_OF,
        "others": "".join(report.policies(log)) if log else "",
    }
    return render(request, "teaching/rewards.html", context)


@for_staff()
def tactics(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    steps = Counter(s.topics[0] for s in access.course.sections.values() if s.kind == "step")
    form = TacticsForm(instance=copy(access.classroom), **bound_if_posted(request))
    if _save(request, access, form, "tactic", {skill: list(TACTICS) for skill in steps}):
        return redirect("tactics", access.classroom.id)
    learned, pins = _learned_and_pins(access, "tactic", access.classroom.tactics)
    rows = [
        {
            "skill": skill,
            "tactic": skill in learned and msgspec.convert(learned[skill], Tactic),
            "pin": pins.get(skill),
        }
        for skill in steps
    ]
    context = {"form": form, "rows": rows, "tested": policy.has_tests(access.classroom.id)}
    return render(request, "teaching/tactics.html", context)


@for_staff(teacher=True)
def export(request: HttpRequest, access: StaffAccess, kind: str) -> HttpResponseBase:
    """Downloads decisions for `study evaluate` or `tactics induce`, with students only numbered."""
    from tutorloop.web.teaching import decisions

    def lessons() -> Iterator[list[object]]:
        chances = [f"chance:{action}" for action in PACING]
        yield ["student", "subject", "action", "reward", "propensity", *decisions.CONTEXT, *chances]
        taken = decisions.lessons_taken(decisions.class_work(access.classroom), access.course)
        for who, row in zip(decisions.numbered([row.student for row in taken]), taken, strict=True):
            made, reward = row.decision, round(row.reward(access.classroom.worth), 1)
            odds = dict(zip(made.allowed, made.chances, strict=True))
            facts = [made.context.get(name, "") for name in decisions.CONTEXT]
            shares = [odds.get(action, 0) for action in PACING]
            yield [who, made.lesson, made.action, reward, made.propensity, *facts, *shares]

    def steps() -> Iterator[list[object]]:
        found = decisions.class_steps(access.classroom, access.course)
        yield ["student", "skill", "action", "propensity", "pretest", "posttest", *found.names]
        figures = np.column_stack([found.propensity, found.pretest, found.posttest, found.features])
        rows = zip(found.student, found.skill, found.asked, figures.tolist(), strict=True)
        for who, skill, asked, row in rows:
            cells = ["" if np.isnan(figure) else figure for figure in row]
            yield [int(who), found.skills[skill], TACTICS[not asked], *cells]

    rows = lessons() if kind == "pacing" else steps()
    return download(access.file_name(f"{kind}.csv"), csv_lines(rows))
