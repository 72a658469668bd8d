"""How an assignment's questions went, and regrading one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from statistics import fmean

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop import grading
from tutorloop.course import Section
from tutorloop.course.findings import Mistake
from tutorloop.course.posing import draw, pose
from tutorloop.maths import MathsError
from tutorloop.web import marks
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Assignment, Progress
from tutorloop.web.views.learning import worked
from tutorloop.web.views.shared import form_page, posted

OUTCOMES = {
    "unaided": gettext_lazy("Right at once"),
    "helped": gettext_lazy("Right with help or another try"),
    "passed": gettext_lazy("Went straight to a later step"),
    "taught": gettext_lazy("Told by the tutor's choice"),
    "unsure": gettext_lazy("Waiting for a mark"),
    "missed": gettext_lazy("Wrong"),
    "told": gettext_lazy("Shown the answer"),
    "skipped": gettext_lazy("Skipped"),
    "open": gettext_lazy("Still on it, or stopped here"),
}


def _sheets(work: QuerySet[Progress]) -> Iterator[grading.Sheet]:
    """One at a time, since holding them all would keep the garbage collector busy."""
    return map(grading.Sheet.loads, work.values_list("conversation__sheet", flat=True))


def _assignment(desk: Desk, assignment: int) -> tuple[Assignment, tuple[Section, ...]]:
    found = get_object_or_404(desk.classroom.assignments.all(), id=assignment)
    return found, grading.scored(desk.course, tuple(found.lessons))


@at_desk()
def assignment(request: HttpRequest, desk: Desk, assignment: int) -> HttpResponse:
    found, questions = _assignment(desk, assignment)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    skills = grading.by_skill(questions) if found.is_quiz else {}
    scores = defaultdict(list)
    for sheet in _sheets(desk.counted().filter(assignment=found)):
        for address, line in sheet.lines.items():
            outcomes[address][line.outcome] += 1
            for tag in {wrong.tag for wrong in line.wrong if wrong.tag} if line.wrong else ():
                tags[address][tag] += 1
        for name, group in skills.items():
            scores[name].append(grading.score(sheet, group, "first"))
    rows = []
    for question in questions:
        counts = outcomes[question.address]
        reached = counts.total() - counts[""]
        rows.append(
            {
                "question": question,
                "lesson": desk.course.lessons[question.lesson].title,
                "reached": reached,
                "unaided": counts["unaided"] / reached if reached else None,
                "stopped": counts["open"],
                "tag": next(iter(tags[question.address].most_common(1)), None),
            }
        )
    by_skill = [(name, fmean(values)) for name, values in scores.items()]
    context = {"desk": desk, "assignment": found, "rows": rows, "skills": by_skill}
    return render(request, "assignment.html", context)


def _question(desk: Desk, assignment: int, lesson: str, name: str) -> tuple[Assignment, Section]:
    found, questions = _assignment(desk, assignment)
    for question in questions:
        if (question.lesson, question.id) == (lesson, name):
            return found, question
    raise Http404


@at_desk()
def question(
    request: HttpRequest, desk: Desk, assignment: int, lesson: str, name: str
) -> HttpResponse:
    found, section = _question(desk, assignment, lesson, name)
    work, course = desk.counted().filter(assignment=found), desk.course
    lines = [line for sheet in _sheets(work) if (line := sheet.lines.get(section.address))]
    outcomes = Counter(line.outcome for line in lines if line.outcome)
    # Students have their own numbers, so a wrong answer only means something beside its draw.
    answers = Counter(
        key for line in lines for key in {(w.reading, w.tag, *w.values.items()) for w in line.wrong}
    )
    wrong = []
    for (reading, tag, *pairs), count in answers.most_common(12):
        with suppress(Mistake, MathsError):  # the question has changed since
            right = pose(section, dict(pairs)).unlettered_answer  # type: ignore[arg-type]
            wrong.append({"reading": reading, "tag": tag, "count": count, "right": right})
    tags = Counter(tag for line in lines for tag in {w.tag for w in line.wrong if w.tag})
    values = draw(course.owner_of(section), {}, Random(0), first=True)
    context = {
        "desk": desk,
        "assignment": found,
        "question": section,
        "sample": worked(course, section, grading.Line(values=dict(values))),
        "begun": work.count(),
        "reached": outcomes.total(),
        "funnel": [(label, outcomes[key]) for key, label in OUTCOMES.items() if outcomes[key]],
        "wrong": wrong,
        "tags": tags.most_common(10),
    }
    return render(request, "question.html", context)


class RegradeForm(forms.Form):
    lower = forms.BooleanField(
        label=gettext_lazy("Also take away marks that the old key gave wrongly"),
        required=False,
        help_text=gettext_lazy(
            "Those students were told that they were right, and had no second try."
        ),
    )


@at_desk(teacher=True)
def regrade(
    request: HttpRequest, desk: Desk, assignment: int, lesson: str, name: str
) -> HttpResponse:
    found, section = _question(desk, assignment, lesson, name)
    context = {"desk": desk, "assignment": found, "question": section}

    def act(form: RegradeForm) -> HttpResponse:
        lower = form.cleaned_data["lower"]
        if "apply" not in request.POST:
            proposal = marks.propose(desk, found, section, lower=lower)
            return render(
                request, "regrade.html", {**context, "proposal": proposal, "lower": lower}
            )
        changed = marks.regrade(desk, found, section, lower=lower)
        messages.success(
            request,
            gettext("Regraded. Students whose answers changed: {changed:,}.").format(
                changed=changed
            ),
        )
        return redirect("question", desk.classroom.id, assignment, lesson, name)

    intro = gettext(
        "First fix the key and publish the lesson, under Courses. Past answers are then marked"
        " again with the new key. You will see what changes before anything does."
    )
    form = RegradeForm(**posted(request))
    return form_page(
        request,
        form,
        act,
        title=gettext("Regrade"),
        intro=intro,
        submit=gettext("Preview"),
        **context,
    )
