"""Labelling answers in students' own words, and seeing how well the tutor marks them."""

from collections import defaultdict
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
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
from tutorloop.grading.scores import RightAtOnce
from tutorloop.policies import FORMATS
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, download, form_page, whole_number
from tutorloop.web.courses.worked_answers import as_asked
from tutorloop.web.labelling import label_tables, labels, training
from tutorloop.web.models import Answer

_GROUPED, _SHOWN = 400, 12  # wordings at a time; groups on a page
_TESTED_FROM = 10  # labels. A figure from fewer would mislead


class Wording(NamedTuple):
    id: int  # of one answer that has it
    text: str
    students: int
    verdict: str


def _posed(access: StaffAccess, lesson: str, name: str) -> Posed:
    if not (posed := sample_of(access.course, f"{lesson}#{name}")):
        raise Http404
    return posed


def _unlabelled(access: StaffAccess, posed: Posed, *, checking: bool) -> QuerySet[Answer]:
    """Returns the answers that wait for a person, or with `checking` those the tutor marked."""
    answers = access.answers().filter(Answer.UNLABELLED, question=posed.section.address)
    return answers.exclude(verdict="unsure") if checking else answers.filter(verdict="unsure")


def questions_in(access: StaffAccess) -> list[dict[str, Any]]:
    """Lists each question that has had answers in own words, the longest queue first."""
    waiting = Count("id", filter=Answer.WAITING)
    rows = access.answers().values("question").annotate(waiting=waiting, total=Count("id"))
    sections = access.course.sections
    return [
        {**row, "section": sections[row["question"]]}
        for row in rows.order_by("-waiting", "question")
        if sample_of(access.course, row["question"])
    ]


def _groups(access: StaffAccess, posed: Posed, answers: QuerySet[Answer]) -> list[dict[str, Any]]:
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
        for texts in group(counts, vocabulary_of(access.course), best_embedder()):
            size = sum(counts[text] for text in texts)
            groups.append({"wordings": [pool[t] for t in texts], "size": size, "key": drawn})
    return sorted(groups, key=lambda found: -found["size"])


@for_staff()
def answers(request: HttpRequest, access: StaffAccess, lesson: str, name: str) -> HttpResponse:
    posed, checking = _posed(access, lesson, name), "check" in request.GET
    unlabelled = _unlabelled(access, posed, checking=checking)
    if request.method == "POST":
        try:
            with sql.writing():
                _act(request, access, posed, unlabelled)
        except InputError as error:
            typed = request.POST.get("feedback", "").strip()
            messages.error(request, f"{error} Your feedback was: {typed}" if typed else str(error))
        return redirect(request.get_full_path())
    given = access.classroom.labels.filter(question=posed.section.address)
    given = given if access.staff.teaches else given.filter(by=access.staff.user_id)
    recent = given.values("batch").annotate(size=Count("id"), name=Min("name"), text=Min("text"))
    context = _context(access, posed) | {
        "checking": checking,
        "groups": _groups(access, posed, unlabelled)[:_SHOWN],
        "options": labels.label_options(access.classroom, posed),
        "recent": recent.order_by("-batch")[:10],
        **unlabelled.aggregate(count=Count("id"), latest=Max("id")),
    }
    return render(request, "labelling/answers.html", context)


def _context(access: StaffAccess, posed: Posed) -> dict[str, Any]:
    sample = as_asked(access.course, posed.section, grading.Line(values=dict(posed.values)))
    quiz = access.course.lessons[posed.section.lesson].quiz
    return {"question": posed.section, "sample": sample, "quiz": quiz}


class LabelForm(forms.Form):
    label = forms.CharField(required=False)
    undo = forms.IntegerField(required=False, min_value=0, max_value=10**9)
    latest = forms.IntegerField(required=False, min_value=0, max_value=10**15)
    credit = forms.IntegerField(required=False, min_value=0, max_value=99)
    name = forms.CharField(required=False, max_length=60)
    kind = forms.ChoiceField(required=False, choices=[(k, k) for k in label_tables.KINDS])
    feedback = forms.CharField(required=False, max_length=MAX_REPLY)


def _act(
    request: HttpRequest, access: StaffAccess, posed: Posed, unlabelled: QuerySet[Answer]
) -> None:
    if not (form := LabelForm(request.POST)).is_valid():
        field, errors = next(iter(form.errors.items()))
        fault = gettext("Check the {field}. {errors}")
        raise InputError(fault.format(field=field, errors=errors[0]))
    typed = form.cleaned_data
    if typed["undo"]:
        labels.undo(access, posed.section.address, typed["undo"])
        messages.success(request, gettext("Undone."))
        return
    known = {option.name: option for option in labels.label_options(access.classroom, posed)}
    if "new" in request.POST and access.staff.teaches:
        made = (typed["name"], typed["kind"] or "wrong", typed["feedback"])
        option = labels.add_class(access.classroom, posed, *made)
    elif typed["label"] in known:
        option = known[typed["label"]]
    else:
        raise InputError(gettext("That is not one of this question's classes. Choose again."))
    ticked = [*filter(None, map(whole_number, request.POST.getlist("answer")[:100]))]
    if not ticked:
        raise InputError(gettext("Tick at least one answer."))
    # Not one that has come in since the page was drawn: that is the teacher's to see.
    seen = unlabelled.filter(id__lte=typed["latest"] or 0)
    wordings = list(seen.filter(id__in=ticked).values_list("wording", flat=True))
    usual = 50 if option.kind == "almost" else 0
    percent = usual if typed["credit"] is None else typed["credit"]
    credit = percent / 100 if access.course.lessons[posed.section.lesson].quiz else 0
    count = labels.give(access, posed, seen.filter(wording__in=wordings), option, credit)
    news = gettext("Labelled {count:,} as “{name}”.")
    messages.success(request, news.format(count=count, name=option.name.replace("-", " ")))


@for_staff()
def accuracy(request: HttpRequest, access: StaffAccess, lesson: str, name: str) -> HttpResponse:
    posed, classroom = _posed(access, lesson, name), access.classroom
    address = posed.section.address
    stored = classroom.fitted.filter(question=address, study=None).values_list("report", flat=True)
    report, state = stored.first() or {}, training.label_state(classroom.id, address)
    pin = classroom.pins.filter(point="format", subject=address).first()
    context = _context(access, posed) | {
        "labels": state[1],
        "needed": _TESTED_FROM,
        "learning": state[1] and report.get("labels") != state,
        **access.answers()
        .filter(question=address)
        .aggregate(total=Count("id"), unsure=Count("id", filter=Q(verdict="unsure"))),
        "format": pin.action if pin else posed.written.format,
        "formats": _by_format(access, address) if posed.written.can_switch else None,
    }
    if report.get("tested", 0) >= _TESTED_FROM:
        context["report"] = report
        context["confusion"] = list(zip(report["names"], report["confusion"], strict=True))
        points = [(str(size), share) for size, share in report["curve"]]
        context["curve"] = charts.line(points, gettext("Agreement by number of labels"))
    return render(request, "labelling/accuracy.html", context)


def _by_format(access: StaffAccess, address: str) -> list[dict[str, Any]]:
    marked_work = access.counted_work().filter(waiting=0).exclude(finished=None)
    posttests = marked_work.filter(assignment__kind="posttest")
    later = dict(posttests.values_list("student", "first"))
    work = access.counted_work().filter(conversation__sheet__contains=f'"{address}"')
    lines = defaultdict(list)
    sheets = work.exclude(assignment=None).values_list("student", "conversation__sheet")
    for student, sheet in sheets:
        if (line := grading.Sheet.loads(sheet).lines.get(address)) and line.outcome:
            name = gettext("Multiple choice") if line.order else gettext("Own words")
            lines[name].append((student, line))
    rows = []
    for name, group in sorted(lines.items()):
        marked = [line.right_at_once for _, line in group if line.right_at_once is not None]
        scores = [later[student] for student in {s for s, _ in group} if student in later]
        rows.append(
            {
                "name": name,
                "asked": len(group),
                "right": RightAtOnce(sum(marked), len(marked)),
                "waiting": sum(line.waiting for _, line in group),
                "later": sum(scores) / len(scores) if scores else None,
            }
        )
    return rows


@require_POST
@for_staff(teacher=True)
def set_format(request: HttpRequest, access: StaffAccess, lesson: str, name: str) -> HttpResponse:
    posed, chosen = _posed(access, lesson, name), request.POST.get("format")
    if posed.written.can_switch and chosen in (*FORMATS, "uniform"):
        address = posed.section.address
        pins = access.classroom.pins
        pins.update_or_create(point="format", subject=address, defaults={"action": chosen})
        access.audit(f"Set how {address} is put: {chosen}.")
        news = gettext("Saved. It applies from the next student to reach the question.")
        messages.success(request, news)
    return redirect("accuracy", access.classroom.id, lesson, name)


@for_staff(teacher=True)
def export_labels(request: HttpRequest, access: StaffAccess) -> HttpResponseBase:
    return download("labels.csv", csv_lines(label_tables.rows(access.classroom)))


class LabelsForm(forms.Form):
    file = forms.FileField(help_text="CSV or XLSX, with the columns question_id, answer and label.")


@for_staff(teacher=True)
def import_labels(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: LabelsForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        count = label_tables.add(access, upload.name, upload.read(label_tables.MAX_BYTES + 1))
        news = gettext("New labels: {count:,}. The tutor is learning from them.")
        messages.success(request, news.format(count=count))
        return redirect("inbox", access.classroom.id)

    intro = gettext("Imported labels teach the tutor. They change nobody's marks.")
    form = LabelsForm(**bound_if_posted(request))
    return form_page(
        request, form, act, title=gettext("Import labels"), intro=intro, submit=gettext("Import")
    )
