"""How an assignment's questions went, and regrading one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop import grading
from tutorloop.course import Section
from tutorloop.course.findings import Mistake
from tutorloop.course.posing import draw, pose
from tutorloop.maths import MathsError
from tutorloop.web import quiz_keys, regrading, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Assignment, Progress
from tutorloop.web.views.learning import worked
from tutorloop.web.views.shared import form_page, posted
from tutorloop.web.views.timing import lost_time, yet_to_start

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
_PREVIEWED = 200  # students, before a regrade


class Tally(NamedTuple):
    """Of the first attempts that have been marked."""

    right: int
    marked: int

    @property
    def share(self) -> float | None:
        return self.right / self.marked if self.marked else None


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
    firsts: dict[str, Counter[bool | None]] = defaultdict(Counter)
    waiting: Counter[str] = Counter()
    skills = grading.by_skill(questions) if found.is_quiz else {}
    scores = defaultdict(list)
    for sheet in _sheets(desk.counted().filter(assignment=found)):
        for address, line in sheet.lines.items():
            outcomes[address][line.outcome] += 1
            firsts[address][line.right_at_once] += 1
            waiting[address] += line.waiting
            for tag in {wrong.tag for wrong in line.mistakes if wrong.tag} if line.wrong else ():
                tags[address][tag] += 1
        for name, group in skills.items():
            scores[name].append(grading.score(sheet, group))
    rows = []
    for question in questions:
        counts, first = outcomes[question.address], firsts[question.address]
        reached = counts.total() - counts[""]
        rows.append(
            {
                "question": question,
                "lesson": desk.course.lessons[question.lesson].title,
                "reached": reached,
                "right": Tally(first[True], first[True] + first[False]),
                "waiting": waiting[question.address],
                "stopped": counts["open"],
                "tag": next(iter(tags[question.address].most_common(1)), None),
            }
        )
    by_skill = [
        (name, grading.Score(fmean(s.share for s in own), sum(s.waiting for s in own)))
        for name, own in scores.items()
    ]
    context = {"desk": desk, "assignment": found, "rows": rows, "skills": by_skill}
    return render(request, "assignment.html", context | _arrangements(desk, found))


def _arrangements(desk: Desk, assignment: Assignment) -> dict[str, Any]:
    """Who has it and when, and whether a quiz's answers are out."""
    prefetch_related_objects([assignment], "dates")
    students = desk.students().filter(active=True)
    extended = {dates.student_id: dates.due for dates in assignment.dates.all()}
    sections = desk.classroom.sections.filter(dates__assignment=assignment)
    found: dict[str, Any] = {
        "chosen": list(students.filter(chosen_for=assignment)),
        "sections": [(section, *assignment.section_window(section.id)) for section in sections],
        "extensions": [
            (student, extended[student.id], assignment.window(student)[1])
            for student in students.filter(dates__assignment=assignment)
        ],
    }
    if assignment.is_quiz:
        found["still_taking"] = quiz_keys.still_taking(assignment)
        found["lost_time"] = lost_time(desk, assignment, yet_to_start(desk, assignment))
        found["extra_time"] = assignment.minutes and students.filter(extra_time__gt=0).count()
    return found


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
        key
        for line in lines
        for key in {(w.reading, w.tag, *w.values.items()) for w in line.mistakes}
    )
    wrong = []
    for (reading, tag, *pairs), count in answers.most_common(12):
        with suppress(Mistake, MathsError):  # the question has changed since
            right = pose(section, dict(pairs)).unlettered_answer  # type: ignore[arg-type]
            wrong.append({"reading": reading, "tag": tag, "count": count, "right": right})
    tags = Counter(tag for line in lines for tag in {w.tag for w in line.mistakes if w.tag})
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


def _also_set_in(desk: Desk, assignment: Assignment, question: Section) -> list[Assignment]:
    """This teacher's other assignments that have the question."""
    taught = {"classroom__staff__user": desk.post.user, "classroom__staff__teaches": True}
    alike = {"classroom__course": desk.classroom.course_id, "classroom__archived": False}
    others = Assignment.objects.filter(**taught, **alike).exclude(id=assignment.id)
    return [item for item in others.select_related("classroom") if question.lesson in item.lessons]


def _preview(assignment: Assignment, proposal: regrading.Proposal) -> list[dict[str, Any]]:
    shown = {change.conversation: change for change in proposal.changes[:_PREVIEWED]}
    work = assignment.work.filter(pk__in=shown).select_related("student", "conversation")
    return [
        {
            "student": item.student,
            "change": shown[item.pk],
            "before": item.result(assignment),
            "after": regrading.score_after(shown[item.pk], item),
        }
        for item in work.order_by("student")
    ]


@at_desk(teacher=True)
def regrade(
    request: HttpRequest, desk: Desk, assignment: int, lesson: str, name: str
) -> HttpResponse:
    found, section = _question(desk, assignment, lesson, name)
    context = {"desk": desk, "assignment": found, "question": section}
    work, by = desk.work().filter(assignment=found), desk.post.user_id

    def act(form: RegradeForm) -> HttpResponse:
        lower, others = form.cleaned_data["lower"], _also_set_in(desk, found, section)
        if "apply" not in request.POST:
            proposal = regrading.propose(work, desk.course, section, by=by, lower=lower)
            preview = {"proposal": proposal, "rows": _preview(found, proposal), "others": others}
            return render(request, "regrade.html", {**context, **preview, "lower": lower})
        with sql.writing():
            proposal = regrading.propose(work, desk.course, section, by=by, lower=lower)
            regrading.apply(proposal)
            changed = len(proposal.changes)
            desk.note(f"Regraded {section.address} in “{found.title}”: {changed} changed.")
        done = gettext("Regraded. Students whose answers changed: {changed:,}.")
        messages.success(request, done.format(changed=changed))
        if others:
            reminder = gettext("This question is also set in {others}. Regrade it there too.")
            titles = ", ".join(f"“{other.title}” ({other.classroom.name})" for other in others)
            messages.warning(request, reminder.format(others=titles))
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
