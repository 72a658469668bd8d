"""One file's editor, and what its page asks for while a teacher types."""

from collections.abc import Iterator
from contextlib import suppress

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.datastructures import MultiValueDictKeyError
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe

from tutorloop.authoring import graph, preview, unmatched
from tutorloop.authoring.check import check_course
from tutorloop.course import Course, Finding
from tutorloop.course.findings import Mistake
from tutorloop.course.lessons import lesson_id
from tutorloop.course.linking import MEDIA, media_path
from tutorloop.dialogue import Message, view
from tutorloop.display.render import escape, is_remote
from tutorloop.display.render import render as render_markdown
from tutorloop.errors import InputError
from tutorloop.maths import MathsError
from tutorloop.web.courses import catalogue
from tutorloop.web.editor import drafts, lesson_usage
from tutorloop.web.editor.drafts import Workspace
from tutorloop.web.editor.insert_forms import FORMS, Insert
from tutorloop.web.editor.views.workspace import for_editors


@require_safe
@for_editors
def editor(request: HttpRequest, space: Workspace, file: str) -> HttpResponse:
    if (text := space.files.get(file)) is None:
        raise Http404
    forms = {name: form(auto_id=f"{name}-%s", label_suffix="") for name, form in FORMS.items()}
    context = {"space": space, "file": file, "forms": drafts.is_lesson(file) and forms}
    context |= {"text": drafts.normalise_newlines(text), "stamp": drafts.digest_of(text)}
    return render(request, "editor/editor.html", context)


@require_POST
@for_editors
def act(request: HttpRequest, space: Workspace, file: str, action: str) -> HttpResponse:
    if "/" in file or not (file in space.files or file.endswith(".md")) or len(file) > 200:
        raise Http404
    work = {"save": _save, "preview": _preview, "insert": _insert, "graph": _graph}[action]
    try:
        text = drafts.normalise_newlines(request.POST["text"])
        return JsonResponse(work(request, space, file, text))
    except drafts.EditConflict as clash:
        theirs, stamp = drafts.normalise_newlines(clash.text or ""), drafts.digest_of(clash.text)
        return JsonResponse({"detail": str(clash), "theirs": theirs, "stamp": stamp}, status=409)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    except MultiValueDictKeyError as missing:
        detail = gettext("The field {missing} is missing.").format(missing=missing)
        return JsonResponse({"detail": detail}, status=400)


def _save(request: HttpRequest, space: Workspace, file: str, text: str) -> dict[str, object]:
    drafts.store(space.row.slug, space.user, file, text, request.POST["stamp"])
    return {"stamp": drafts.digest_of(text)}


def _missing_media(course: Course, file: str) -> Iterator[Finding]:
    for found in MEDIA.finditer(text := course.files[file]):
        if (path := media_path(found)) not in course.media and not is_remote(path):
            yield Finding(
                file,
                text.count("\n", 0, found.start()) + 1,
                gettext("There is no picture “{path}”.").format(path=path),
                gettext("Add it with the Picture button."),
            )


def _findings(course: Course, file: str) -> list[Finding]:
    report = check_course(course, only=file)
    findings = [*report.errors, *report.warnings, *_missing_media(course, file)]
    return sorted(findings, key=lambda found: found.line)


def _preview(request: HttpRequest, space: Workspace, file: str, text: str) -> dict[str, object]:
    course = space.course(**{file: text})
    findings, lesson = _findings(course, file), course.lessons.get(lesson_id(file))
    sections = lesson.all_sections() if lesson and lesson.file == file else ()
    result: dict[str, object] = {
        "findings": [finding._asdict() for finding in findings[:100]],
        "sections": [
            {"id": s.id, "line": s.line, "kind": s.kind, "asks": bool(s.question)} for s in sections
        ],
    }
    if not (lesson and sections) or any(finding.level == "error" for finding in findings):
        return result
    seed = request.POST.get("seed", "")
    # A lesson that it links to may be half written.
    with suppress(Mistake, MathsError, KeyError):
        start, replies = request.POST.get("start", ""), request.POST.getlist("reply")
        number = int(seed[:9]) if seed.isdecimal() else 1
        exchanges, state = preview.play(course, lesson, start, replies, number)
        shown = view(course, state)
        answers = shown.answers if shown.wants in ("choice", "ready") else ()
        result["buttons"] = [*answers, *shown.requests]
        result["chat"] = [
            exchange._asdict() | {"messages": [_shown(course, m) for m in exchange.messages]}
            for exchange in exchanges
        ]
    return result


def _shown(course: Course, message: Message) -> dict[str, str]:
    html = render_markdown(catalogue.with_media(course, message.markdown)).html
    return {"kind": message.kind, "html": html}


def _insert(request: HttpRequest, space: Workspace, file: str, text: str) -> dict[str, object]:
    if request.POST["form"] not in FORMS:
        raise Http404
    form = FORMS[request.POST["form"]](request.POST, request.FILES)
    if not form.is_valid():
        raise InputError(
            " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)
        )
    typed = form.cleaned_data
    if not isinstance(form, Insert):
        path = space.add_picture(typed["file"].name, typed["file"].read())
        return {"snippet": f"![{escape(' '.join(typed['description'].split()))}]({path})"}
    new, line = form.edit(text, typed)
    before, after = (
        [f for f in _findings(space.course(**{file: t}), file) if f.level == "error"]
        for t in (text, new)
    )
    known = {old.message for old in before}
    if fault := next((f for f in after if f.line >= line and f.message not in known), None):
        raise InputError(fault.message)
    return {"text": new, "line": line}


def _graph(request: HttpRequest, space: Workspace, file: str, text: str) -> dict[str, object]:
    if not (lesson := space.course(**{file: text}).lessons.get(lesson_id(file))):
        raise Http404
    drawn = graph.lay_out(lesson)
    visits, simulated = lesson_usage.of_lesson(space.row, space.user, lesson)
    asked = [section for section in lesson.all_sections() if section.question]
    context = {
        "graph": drawn,
        "boxes": [(box, visits.get(box.address)) for box in drawn.boxes],
        "simulated": simulated,
        "visited": any(here.reached for here in visits.values()),
        "unmatched": sorted(
            (
                (s, group)
                for s in asked
                for group in unmatched.common_mistakes(s, visits[s.address].wrong)
            ),
            key=lambda pair: -pair[1].students,
        )[:6],
    }
    return {"html": render_to_string("editor/graph.html", context)}
