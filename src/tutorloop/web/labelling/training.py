"""The jobs that refit a class's markers from its labels.

Each imports what needs SciPy itself, so that a web process can queue it without loading that.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from django.conf import settings
from django.db.models import Count, Max, QuerySet

from tutorloop.course import Course
from tutorloop.course.rubrics import OTHER, rubric_of, sample_of, vocabulary_of
from tutorloop.files import model_files
from tutorloop.marking.freetext import supplies
from tutorloop.marking.freetext.batch import TUNE_FROM
from tutorloop.marking.freetext.model import PreparedRubric, QuestionModel, SharedModel, prior
from tutorloop.marking.freetext.reading import best_embedder
from tutorloop.marking.freetext.rubric import LabelledReply
from tutorloop.web import models
from tutorloop.web.core import fitted_models, jobs, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.courses import catalogue
from tutorloop.web.labelling import markers
from tutorloop.web.models import Answer, Classroom, FittedModel

_MARKERS = (Kind.MARKER, Kind.SHARED_MARKER, Kind.ENTAILMENT)
SHARE_FROM = 60  # labels
_TUNE_AFTER = 3600  # seconds, by when a teacher has usually finished marking


def prepare() -> None:
    """Gets the pretrained models at each start, and refits whatever they or a course outdate."""
    supplies.embedder()
    supplies.entailment()
    refit_classes(Classroom.objects.all())


def _course(classroom: int) -> Course:
    return catalogue.load(Classroom.objects.get(id=classroom).course.version_id)


def _shared(classroom: int, address: str = "") -> SharedModel:
    """Loads the class's shared model, in the form that has not seen this question's labels."""
    embedder, pointer = best_embedder(), fitted_models.find(ModelKey(classroom, Kind.SHARED_MARKER))
    if not pointer or pointer.basis != embedder:
        return prior(embedder)
    arrays = model_files.unpack("shared text", fitted_models.read(pointer.version))[1]
    wording = arrays.get(f"without {address}", arrays["wording"])
    return SharedModel(embedder, arrays["profile"], arrays["blend"], wording)


def _fit(
    classroom: int, course: Course, address: str
) -> tuple[QuestionModel, QuestionModel | None] | None:
    """Fits a model to all the labels.

    Returns it with the live one, if that has the same classes.
    """
    if not (posed := sample_of(course, address)) or posed.written.varies:
        return None
    rubric = rubric_of(posed, markers.added_branches(classroom, address))
    question = PreparedRubric(rubric, vocabulary_of(course), best_embedder())
    places = {group.name: at for at, group in enumerate(rubric.classes)}
    rows = models.Label.objects.filter(classroom_id=classroom, question=address).order_by("id")
    latest: dict[str, LabelledReply] = {}
    columns = ("text", "name", "right", "batch", "source")
    for text, name, right, batch, source in rows.values_list(*columns):
        at = places.get(name, -1)
        if at < 0 or right != (rubric.classes[at].kind == 0):  # the author has changed that branch
            at = 0 if right else places[OTHER]
        latest.pop(key := question.read(text).key, None)
        latest[key] = LabelledReply(text, at, batch if source else 0)  # imported ones aren't alike
    pointer, live = fitted_models.find(ModelKey(classroom, Kind.MARKER, address)), None
    if pointer and pointer.basis == markers.basis_of(rubric, question.embedder):
        with suppress(FittedModel.DoesNotExist):
            live = QuestionModel.loads(question, fitted_models.read(pointer.version))
    return QuestionModel.fit(question, _shared(classroom, address), [*latest.values()], live), live


def refit_question(classroom: int, address: str) -> None:
    from tutorloop.marking.freetext import evaluation
    from tutorloop.marking.freetext.fitting import labelled

    state = label_state(classroom, address)
    if not (found := _fit(classroom, _course(classroom), address)):
        return
    new, live = found
    held = live is not None and not evaluation.is_no_worse(new, live)
    # Even then, a wording that a person has labelled is marked as they said.
    model = replace(live, known=new.known) if live and held else new
    basis, data = markers.basis_of(new.question.rubric, new.shared.embedder), model.dumps()
    with sql.writing():
        if label_state(classroom, address)[1] < state[1]:  # never store what was just erased
            return
        key = ModelKey(classroom, Kind.MARKER, address)
        version = fitted_models.save(key, basis=basis, data=data)
    names = [group.name for group in model.question.rubric.classes]
    report = evaluation.report(new, live if held else None)._asdict()
    report |= {"names": names, "labels": state}
    report["held"] = len(labelled(new)) - len(labelled(model))
    FittedModel.objects.filter(id=version).update(report=report)


def _labelled_models(classroom: int) -> dict[str, QuestionModel]:
    course = _course(classroom)
    asked = models.Label.objects.filter(classroom_id=classroom).values_list("question", flat=True)
    fits = {address: _fit(classroom, course, address) for address in sorted(asked.distinct())}
    return {address: found[0] for address, found in fits.items() if found}


def refit_shared(classroom: int) -> None:
    from tutorloop.marking.freetext import evaluation
    from tutorloop.marking.freetext.fitting import fit_shared, labelled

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
            key = ModelKey(classroom, Kind.SHARED_MARKER)
            fitted_models.save(key, basis=new.embedder, data=data)
            for address in refitted:
                jobs.soon(refit_question, classroom, address)
        tuned = fitted_models.live_report(ModelKey(classroom, Kind.ENTAILMENT))
        if model_files.has_ml() and count >= max(TUNE_FROM, 1.25 * tuned.get("labels", 0)):
            jobs.soon(tune_entailment, classroom, queue=jobs.SLOW, after=_TUNE_AFTER)


@sql.named_lock("tuned models")
def tune_entailment(classroom: int) -> None:
    from tutorloop.marking.freetext.fitting import labelled

    state, current = label_state(classroom), _labelled_models(classroom)
    count = sum(len(labelled(model)) for model in current.values())
    if count < TUNE_FROM or not supplies.entailment():
        return
    from tutorloop.marking.freetext.finetuning import fine_tune

    file = settings.MODELS / f"{secrets.token_hex(8)}.onnx"
    blend = fine_tune(current, file)
    with sql.writing():
        if blend[1] and label_state(classroom)[1] >= state[1]:
            key, report = ModelKey(classroom, Kind.ENTAILMENT), {"blend": blend, "labels": count}
            fitted_models.save(key, basis=file.name, report=report)
    delete_unused_files()


@sql.named_lock("tuned models")
def delete_unused_files() -> None:
    """Deletes the tuned models that no class uses. It never runs beside `tune_entailment`."""
    used = set(FittedModel.objects.filter(kind=Kind.ENTAILMENT).values_list("basis", flat=True))
    for file in settings.MODELS.glob("*.onnx"):
        if file.name not in used:
            file.unlink()


def queue_refits(classroom: int, addresses: Iterable[str]) -> None:
    for address in addresses:
        jobs.soon(refit_question, classroom, address)
    jobs.soon(refit_shared, classroom, queue=jobs.SLOW, after=jobs.REFIT_AFTER)


def refit_classes(classrooms: QuerySet[Classroom]) -> None:
    for classroom in classrooms.filter(archived=False, labels__isnull=False).distinct():
        queue_refits(classroom.id, classroom.labels.values_list("question", flat=True).distinct())


def refit_course(course: models.StoredCourse, **_: object) -> None:
    refit_classes(course.classroom_set.all())


def label_state(classroom: int, address: str = "") -> list[int]:
    """Returns the latest label's id and the count, which between them show any change."""
    given = models.Label.objects.filter(classroom_id=classroom)
    given = given.filter(question=address) if address else given
    found = given.aggregate(last=Max("id"), count=Count("id"))
    return [found["last"] or 0, found["count"]]


def forget_answers(answers: QuerySet[Answer]) -> None:
    """Drops every model that learned from answers about to be erased, and queues new ones."""
    taught = Classroom.objects.filter(labels__source__in=answers)
    FittedModel.objects.filter(classroom__in=taught, kind__in=_MARKERS).delete()
    refit_classes(taught)
    jobs.soon(delete_unused_files, queue=jobs.SLOW)
