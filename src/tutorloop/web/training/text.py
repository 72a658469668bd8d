"""Refits a class's models for free text from its labels."""

import secrets
from contextlib import suppress
from dataclasses import replace

from django.conf import settings

from tutorloop.course import Course
from tutorloop.course.rubrics import OTHER, rubric_of, sample_of, vocabulary_of
from tutorloop.files import model_files
from tutorloop.marking.freetext import evaluation, supplies
from tutorloop.marking.freetext.batch import TUNE_FROM
from tutorloop.marking.freetext.fitting import fit_shared, labelled
from tutorloop.marking.freetext.model import Model, Question, Shared, prior
from tutorloop.marking.freetext.reading import best_embedder
from tutorloop.marking.freetext.rubric import Label
from tutorloop.web import catalogue, fitted, jobs, labels, markers, models, sql

SHARE_FROM = 60  # labels
_TUNE_AFTER = 3600  # seconds, by when a teacher has usually finished marking


def prepare() -> None:
    """At each start: get the pretrained models, and refit whatever they or a course outdate."""
    supplies.embedder()
    supplies.entailment()
    labels.refit_classes(models.Classroom.objects.all())


def _course(classroom: int) -> Course:
    return catalogue.load(models.Classroom.objects.get(id=classroom).course.version_id)


def _shared(classroom: int, address: str = "") -> Shared:
    """The class's, in the form that has not seen this question's labels."""
    embedder, pointer = best_embedder(), fitted.find(classroom, markers.SHARED)
    if not pointer or pointer.basis != embedder:
        return prior(embedder)
    arrays = model_files.unpack("shared text", fitted.read(pointer.version))[1]
    wording = arrays.get(f"without {address}", arrays["wording"])
    return Shared(embedder, arrays["profile"], arrays["blend"], wording)


def _fit(classroom: int, course: Course, address: str) -> tuple[Model, Model | None] | None:
    """A model of all the labels, and the live one if it is of the same classes."""
    if not (posed := sample_of(course, address)) or posed.written.varies:
        return None
    rubric = rubric_of(posed, markers.added_branches(classroom, address))
    question = Question(rubric, vocabulary_of(course), best_embedder())
    places = {group.name: at for at, group in enumerate(rubric.classes)}
    rows = models.Label.objects.filter(classroom_id=classroom, question=address).order_by("id")
    latest: dict[str, Label] = {}
    columns = ("text", "name", "right", "batch", "source")
    for text, name, right, batch, source in rows.values_list(*columns):
        at = places.get(name, -1)
        if at < 0 or right != (rubric.classes[at].kind == 0):  # the author has changed that branch
            at = 0 if right else places[OTHER]
        latest.pop(key := question.read(text).key, None)
        latest[key] = Label(text, at, batch if source else 0)  # imported ones aren't alike
    pointer, live = fitted.find(classroom, f"text {address}"), None
    if pointer and pointer.basis == markers.basis_of(rubric, question.embedder):
        with suppress(models.Fitted.DoesNotExist):
            live = Model.loads(question, fitted.read(pointer.version))
    return Model.fit(question, _shared(classroom, address), [*latest.values()], live), live


def question(classroom: int, address: str) -> None:
    state = labels.state_of(classroom, address)
    if not (found := _fit(classroom, _course(classroom), address)):
        return
    new, live = found
    held = live is not None and not evaluation.is_no_worse(new, live)
    # Even then, a wording that a person has labelled is marked as they said.
    model = replace(live, known=new.known) if live and held else new
    basis, data = markers.basis_of(new.question.rubric, new.shared.embedder), model.dumps()
    with sql.writing():
        if labels.state_of(classroom, address)[1] < state[1]:  # never store what was just erased
            return
        version = fitted.save(classroom, f"text {address}", basis, data)
    names = [group.name for group in model.question.rubric.classes]
    report = evaluation.report(new, live if held else None)._asdict() | {
        "names": names,
        "labels": state,
    }
    report["held"] = len(labelled(new)) - len(labelled(model))
    models.Fitted.objects.filter(id=version).update(report=report)


def _labelled_models(classroom: int) -> dict[str, Model]:
    course = _course(classroom)
    asked = models.Label.objects.filter(classroom_id=classroom).values_list("question", flat=True)
    fits = {address: _fit(classroom, course, address) for address in sorted(asked.distinct())}
    return {address: found[0] for address, found in fits.items() if found}


def shared(classroom: int) -> None:
    current = _labelled_models(classroom)
    if (count := sum(len(labelled(model)) for model in current.values())) < SHARE_FROM:
        return
    new, refitted = fit_shared(current, prior(best_embedder()))
    before, after = (
        sum(evaluation.merit(model, evaluation.cross_validate(model)) for model in group.values())
        for group in (current, refitted)
    )
    with sql.writing():
        if after >= before:
            apart = {
                f"without {name}": m.shared.arrays()["wording"] for name, m in refitted.items()
            }
            data = model_files.pack("shared text", {}, new.arrays() | apart)
            fitted.save(classroom, markers.SHARED, new.embedder, data)
            for address in refitted:
                jobs.soon("text.question", classroom, address)
        tuned = models.Fitted.objects.filter(classroom_id=classroom, name=markers.TUNED).first()
        if model_files.has_ml() and count >= max(
            TUNE_FROM, 1.25 * tuned.report["labels"] if tuned else 0
        ):
            jobs.soon("text.tune", classroom, queue=jobs.SLOW, after=_TUNE_AFTER)


@sql.alone("tuned models")
def tune(classroom: int) -> None:
    state, current = labels.state_of(classroom), _labelled_models(classroom)
    count = sum(len(labelled(model)) for model in current.values())
    if count < TUNE_FROM or not supplies.entailment():
        return
    from tutorloop.marking.freetext.finetuning import fine_tune

    file = settings.MODELS / f"{secrets.token_hex(8)}.onnx"
    blend = fine_tune(current, file)
    with sql.writing():
        if blend[1] and labels.state_of(classroom)[1] >= state[1]:
            fitted.save(classroom, markers.TUNED, file.name, b"", {"blend": blend, "labels": count})
    sweep()


@sql.alone("tuned models")
def sweep() -> None:
    """Delete the tuned models that no class uses. It never runs beside `tune`."""
    used = set(
        models.Fitted.objects.filter(name__endswith=markers.TUNED).values_list("basis", flat=True)
    )
    for file in settings.MODELS.glob("*.onnx"):
        if file.name not in used:
            file.unlink()
