"""A class's live models for free text, as a web process uses them."""

from functools import lru_cache
from typing import NamedTuple

from django.conf import settings

from tutorloop.course import Course
from tutorloop.course.model import Branch, Text
from tutorloop.course.posing import Posed
from tutorloop.course.rubrics import rubric_of, vocabulary_of
from tutorloop.dialogue.marker import ExampleMarker, Judged
from tutorloop.display.render import escape
from tutorloop.errors import InputError
from tutorloop.marking.freetext import entailment
from tutorloop.marking.freetext.model import PreparedRubric, QuestionModel
from tutorloop.marking.freetext.reading import best_embedder
from tutorloop.marking.freetext.rubric import Rubric
from tutorloop.web.core import fitted_models
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.core.server_log import log
from tutorloop.web.models import AddedClass, FittedModel


class ModelLocation(NamedTuple):
    """Whose markers a conversation uses: its class's, or its study's."""

    classroom: int
    study: int | None  # which has its own frozen copies


def added_branches(classroom: int, question: str) -> tuple[Branch, ...]:
    added = AddedClass.objects.filter(classroom_id=classroom, question=question).order_by("id")
    return tuple(
        Branch(kind, -number, tag=name, feedback=(Text(escape(words), 0),) if words else ())
        for number, name, kind, words in added.values_list("id", "name", "kind", "feedback")
    )


def basis_of(rubric: Rubric, embedder: str) -> str:
    return f"{embedder} {rubric.digest}"


def judge(
    location: ModelLocation | None, course: Course, posed: Posed, reply: str
) -> Judged | None:
    try:
        own = _own_model(location, course, posed) if location else None
        if own:
            return Judged(own[0].judge(reply), (*posed.question.branches, *own[1]), own[2])
        return ExampleMarker().judge(course, posed, reply)
    except InputError as error:  # a damaged model is the operator's to mend, and the lesson goes on
        log.error("%s", error)
        return None


def label(
    location: ModelLocation | None, course: Course, posed: Posed, reply: str
) -> Judged | None:
    """Finds a teacher's label for a reply that matches one of the author's examples."""
    try:
        own = _own_model(location, course, posed) if location else None
    except InputError as error:
        log.error("%s", error)
        return None
    if own and (judgement := own[0].overruling(reply)):
        return Judged(judgement, (*posed.question.branches, *own[1]), own[2])
    return None


def _own_model(
    location: ModelLocation, course: Course, posed: Posed
) -> tuple[QuestionModel, tuple[Branch, ...], str] | None:
    (classroom, study), address = location, posed.section.address
    if not (pointer := fitted_models.find(ModelKey(classroom, Kind.MARKER, address, study))):
        return None
    added, embedder = added_branches(classroom, address), best_embedder()
    # A class that was added a moment ago is not in the model yet.
    for count in range(len(added), -1, -1):
        if pointer.basis == basis_of(rubric := rubric_of(posed, added[:count]), embedder):
            try:
                tuned = fitted_models.find(ModelKey(classroom, Kind.ENTAILMENT, study_id=study))
                model = _load(pointer.version, tuned, course, rubric, embedder)
            except FittedModel.DoesNotExist:
                return _own_model(location, course, posed)
            version = f"{pointer.version}+{tuned.version}" if tuned else pointer.version
            return model, added[:count], f"{embedder}/{version}"
    return None


@lru_cache(maxsize=48)
def _load(
    version: int,
    tuned: fitted_models.LiveModel | None,
    course: Course,
    rubric: Rubric,
    embedder: str,
) -> QuestionModel:
    slow = entailment.untuned()
    if slow and tuned and (file := settings.MODELS / tuned.basis).is_file():
        blend = FittedModel.objects.get(id=tuned.version).report["blend"]
        slow = entailment.live(file, tuple(blend))
    return QuestionModel.loads(
        PreparedRubric(rubric, vocabulary_of(course), embedder), fitted_models.read(version), slow
    )
