"""Labelling answers in students' own words, and seeing how well the tutor marks them."""

from collections import defaultdict
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from tutorloop import grading
from tutorloop.course.posing import Posed, pose
from tutorloop.course.rubrics import sample_of, vocabulary_of
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.display import charts
from tutorloop.errors import InputError
from tutorloop.files.tables import csv_lines
from tutorloop.policies import FORMATS
from tutorloop.web import label_tables, labels, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Answer
from tutorloop.web.views.learning import worked
from tutorloop.web.views.questions import Tally
from tutorloop.web.views.shared import download, form_page, posted

_GROUPED, _SHOWN = 400, 12  # wordings at a time; groups on a page
_TESTED_FROM = 10  # labels. A figure from fewer would mislead


class Wording(NamedTuple):
    id: int  # of one answer that has it
    text: str
    students: int
    verdict: str


def _posed(desk: Desk, lesson: str, name: str) -> Posed:
    if not (posed := sample_of(desk.course, f"{lesson}#{name}")):
        raise Http404
    return posed


def _unlabelled(desk: Desk, posed: Posed, *, checking: bool) -> QuerySet[Answer]:
    """Those that wait for a person, or with `checking`, those that the tutor marked itself."""
    answers = desk.answers().filter(Answer.UNLABELLED, question=posed.section.address)
    return answers.exclude(verdict="unsure") if checking else answers.filter(verdict="unsure")


def questions_in(desk: Desk) -> list[dict[str, Any]]:
    """For the inbox: each question that has had such answers, the longest queue first."""
    waiting = Count("id", filter=Answer.WAITING)
    rows = desk.answers().values("question").annotate(waiting=waiting, total=Count("id"))
    sections = desk.course.sections
    return [
        {**row, "section": sections[row["question"]]}
        for row in rows.order_by("-waiting", "question")
        if sample_of(desk.course, row["question"])
    ]


def _groups(desk: Desk, posed: Posed, answers: QuerySet[Answer]) -> list[dict[str, Any]]:
    from tutorloop.marking.freetext.grouping import group
    from tutorloop.marking.freetext.reading import best_embedder

    counted = answers.values("wording").annotate(students=Count("id"), first=Min("id"))
    sizes = dict(counted.order_by("-students", "first").values_list("first", "students")[:_GROUPED])
    # Replies to other numbers, or with other verdicts, never share a group.
    pools: dict[tuple[Any, ...], dict[str, Wording]] = defaultdict(dict)
    for one in Answer.objects.filter(id__in=sizes).order_by("id"):
        pool = pools[one.verdict, *one.values.items()]
        pool[one.text] = Wording(one.id, one.text, sizes[one.id], one.verdict)
    groups = []
    for (_, *pairs), pool in pools.items():
        counts = {text: wording.students for text, wording in pool.items()}
        drawn = pairs and pose(posed.section, {**posed.values, **dict(pairs)}).answer
        for texts in group(counts, vocabulary_of(desk.course), best_embedder()):
            size = sum(counts[text] for text in texts)
            groups.append({"wordings": [pool[t] for t in texts], "size": size, "key": drawn})
    return sorted(groups, key=lambda found: -found["size"])


@at_desk()
def answers(request: HttpRequest, desk: Desk, lesson: str, name: str) -> HttpResponse:
    posed, checking = _posed(desk, lesson, name), "check" in request.GET
    unlabelled = _unlabelled(desk, posed, checking=checking)
    if request.method == "POST":
        try:
            with sql.writing():
                _act(request, desk, posed, unlabelled)
        except InputError as error:
            typed = request.POST.get("feedback", "").strip()
            messages.error(request, f"{error} Your feedback was: {typed}" if typed else str(error))
        return redirect(request.get_full_path())
    given = desk.classroom.labels.filter(question=posed.section.address)
    given = given if desk.post.teaches else given.filter(by=desk.post.user_id)
    recent = given.values("batch").annotate(size=Count("id"), name=Min("name"), text=Min("text"))
    context = _context(desk, posed) | {
        "checking": checking,
        "groups": _groups(desk, posed, unlabelled)[:_SHOWN],
        "options": labels.options(desk.classroom, posed),
        "recent": recent.order_by("-batch")[:10],
        **unlabelled.aggregate(count=Count("id"), latest=Max("id")),
    }
    return render(request, "answers.html", context)


def _context(desk: Desk, posed: Posed) -> dict[str, Any]:
    sample = worked(desk.course, posed.section, grading.Line(values=dict(posed.values)))
    quiz = desk.course.lessons[posed.section.lesson].quiz
    return {"desk": desk, "question": posed.section, "sample": sample, "quiz": quiz}


class LabelForm(forms.Form):
    label = forms.CharField(required=False)
    undo = forms.IntegerField(required=False, min_value=0, max_value=10**9)
    latest = forms.IntegerField(required=False, min_value=0, max_value=10**15)
    credit = forms.IntegerField(required=False, min_value=0, max_value=99)
    name = forms.CharField(required=False, max_length=60)
    kind = forms.ChoiceField(required=False, choices=[(k, k) for k in label_tables.KINDS])
    feedback = forms.CharField(required=False, max_length=MAX_REPLY)


def _act(request: HttpRequest, desk: Desk, posed: Posed, unlabelled: QuerySet[Answer]) -> None:
    if not (form := LabelForm(request.POST)).is_valid():
        field, errors = next(iter(form.errors.items()))
        raise InputError(
            gettext("Check the {field}. {errors}").format(field=field, errors=errors[0])
        )
    typed = form.cleaned_data
    if typed["undo"]:
        labels.undo(desk, posed.section.address, typed["undo"])
        messages.success(request, gettext("Undone."))
        return
    known = {option.name: option for option in labels.options(desk.classroom, posed)}
    if "new" in request.POST and desk.post.teaches:
        made = (typed["name"], typed["kind"] or "wrong", typed["feedback"])
        option = labels.add_class(desk.classroom, posed, *made)
    elif typed["label"] in known:
        option = known[typed["label"]]
    else:
        raise InputError(gettext("That is not one of this question's classes. Choose again."))
    ticked = [int(n) for n in request.POST.getlist("answer")[:100] if n.isdecimal() and len(n) < 16]
    if not ticked:
        raise InputError(gettext("Tick at least one answer."))
    # Not one that has come in since the page was drawn: that is the teacher's to see.
    seen = unlabelled.filter(id__lte=typed["latest"] or 0)
    wordings = list(seen.filter(id__in=ticked).values_list("wording", flat=True))
    usual = 50 if option.kind == "almost" else 0
    percent = usual if typed["credit"] is None else typed["credit"]
    credit = percent / 100 if desk.course.lessons[posed.section.lesson].quiz else 0
    count = labels.give(desk, posed, seen.filter(wording__in=wordings), option, credit)
    messages.success(
        request,
        gettext("Labelled {count:,} as “{name}”.").format(
            count=count, name=option.name.replace("-", " ")
        ),
    )


@at_desk()
def accuracy(request: HttpRequest, desk: Desk, lesson: str, name: str) -> HttpResponse:
    posed, classroom = _posed(desk, lesson, name), desk.classroom
    address = posed.section.address
    stored = classroom.fitted.filter(name=f"text {address}").values_list("report", flat=True)
    report, state = stored.first() or {}, labels.state_of(classroom.id, address)
    pin = classroom.pins.filter(point="format", subject=address).first()
    context = _context(desk, posed) | {
        "labels": state[1],
        "needed": _TESTED_FROM,
        "learning": state[1] and report.get("labels") != state,
        **desk.answers()
        .filter(question=address)
        .aggregate(total=Count("id"), unsure=Count("id", filter=Q(verdict="unsure"))),
        "format": pin.action if pin else posed.written.format,
        "formats": _by_format(desk, address) if posed.written.can_switch else None,
    }
    if report.get("tested", 0) >= _TESTED_FROM:
        context["report"] = report
        context["confusion"] = list(zip(report["names"], report["confusion"], strict=True))
        points = [(str(size), share) for size, share in report["curve"]]
        context["curve"] = charts.line(points, gettext("Agreement by number of labels"))
    return render(request, "accuracy.html", context)


def _by_format(desk: Desk, address: str) -> list[dict[str, Any]]:
    posttests = desk.counted().filter(assignment__kind="posttest", waiting=0).exclude(finished=None)
    later = dict(posttests.values_list("student", "first"))
    work = desk.counted().filter(conversation__sheet__contains=f'"{address}"')
    lines = defaultdict(list)
    for student, sheet in work.exclude(assignment=None).values_list(
        "student", "conversation__sheet"
    ):
        if (line := grading.Sheet.loads(sheet).lines.get(address)) and line.outcome:
            lines[gettext("Multiple choice") if line.order else gettext("Own words")].append(
                (student, line)
            )
    rows = []
    for name, group in sorted(lines.items()):
        marked = [line.right_at_once for _, line in group if line.right_at_once is not None]
        scores = [later[student] for student in {s for s, _ in group} if student in later]
        rows.append(
            {
                "name": name,
                "asked": len(group),
                "right": Tally(sum(marked), len(marked)),
                "waiting": sum(line.waiting for _, line in group),
                "later": sum(scores) / len(scores) if scores else None,
            }
        )
    return rows


@require_POST
@at_desk(teacher=True)
def set_format(request: HttpRequest, desk: Desk, lesson: str, name: str) -> HttpResponse:
    posed, chosen = _posed(desk, lesson, name), request.POST.get("format")
    if posed.written.can_switch and chosen in (*FORMATS, "uniform"):
        address = posed.section.address
        desk.classroom.pins.update_or_create(
            point="format", subject=address, defaults={"action": chosen}
        )
        desk.note(f"Set how {address} is put: {chosen}.")
        messages.success(
            request, gettext("Saved. It applies from the next student to reach the question.")
        )
    return redirect("accuracy", desk.classroom.id, lesson, name)


@at_desk(teacher=True)
def export_labels(request: HttpRequest, desk: Desk) -> HttpResponseBase:
    return download("labels.csv", csv_lines(label_tables.rows(desk.classroom)))


class LabelsForm(forms.Form):
    file = forms.FileField(help_text="CSV or XLSX, with the columns question_id, answer and label.")


@at_desk(teacher=True)
def import_labels(request: HttpRequest, desk: Desk) -> HttpResponse:
    def act(form: LabelsForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        count = label_tables.add(desk, upload.name, upload.read(label_tables.MAX_BYTES + 1))
        messages.success(
            request,
            gettext("New labels: {count:,}. The tutor is learning from them.").format(count=count),
        )
        return redirect("inbox", desk.classroom.id)

    intro = gettext("Imported labels teach the tutor. They change nobody's marks.")
    form = LabelsForm(**posted(request))
    return form_page(
        request,
        form,
        act,
        desk=desk,
        title=gettext("Import labels"),
        intro=intro,
        submit=gettext("Import"),
    )
