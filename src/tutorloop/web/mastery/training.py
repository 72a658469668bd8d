"""The jobs that refit a class's model of knowledge, and its exam forecasts.

Each imports what it fits with, so that a web process can queue it without loading SciPy.
"""

from tutorloop.errors import InputError
from tutorloop.web.core import fitted_models, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.mastery import skill_scores
from tutorloop.web.models import Enrolment, Evidence, FittedModel, Forecast

MIN_STUDENTS = 20  # with fewer, links between skills are noise


def refit_tracer(classroom: int) -> None:
    from tutorloop.tracing import evaluation
    from tutorloop.tracing.concepts import concept_map
    from tutorloop.tracing.fitting import fit_blend
    from tutorloop.tracing.log import Log

    forecast(classroom, None)
    marked = Evidence.objects.filter(student__classroom=classroom).exclude(credit=None)
    rows = marked.order_by("id").values_list("student", "question", "skills", "credit")
    log = Log.of(
        (str(who), item, on.split("\n"), credit == 1) for who, item, on, credit in rows.iterator()
    )
    if len(log.students) < MIN_STUDENTS:
        return
    train, test = evaluation.split(log)
    model = fit_blend(log)
    report = {
        "students": len(log.students),
        "answers": len(log),
        "accuracy": evaluation.score(test, fit_blend(train).predict(test)).accuracy,
        "links": concept_map(model, log).links,
        "ease": {item: round(model.ease(item), 3) for item in log.items},
    }
    fitted_models.save(ModelKey(classroom, Kind.TRACER), data=model.dumps(), report=report)


def fit_forecaster(classroom: int) -> None:
    from tutorloop.tracing import exam

    pending = FittedModel.objects.filter(classroom_id=classroom, kind=Kind.EXAM_SCORES).first()
    if not pending or "rows" not in pending.report:
        return
    rows, scores = ([row[at] for row in pending.report["rows"]] for at in (0, 1))
    skills = sorted({skill for row in rows for skill in row})
    try:
        model = exam.fit(skill_scores.columns_of(rows, skills), scores, rising=True)
    except InputError as error:
        FittedModel.objects.filter(id=pending.id).update(report={"refusal": str(error)})
        return
    baseline = model.forecast(skill_scores.columns_of(rows[:1], skills)).baseline
    report = model.facts | {"baseline": baseline}
    with sql.writing():
        if FittedModel.objects.filter(id=pending.id).delete()[0]:  # unless newer scores have come
            key = ModelKey(classroom, Kind.FORECASTER)
            fitted_models.save(key, basis=pending.basis, data=model.dumps(), report=report)
    forecast(classroom, None)


def forecast(classroom: int, student: int | None) -> None:
    """Forecasts the exam for one student, or for all."""
    from tutorloop.tracing import exam

    key = ModelKey(classroom, Kind.FORECASTER)
    if not (pointer := fitted_models.find(key)):
        return
    model = exam.Forecaster.loads(fitted_models.read(pointer.version))
    model.facts = (
        fitted_models.report(pointer.version) | model.facts
    )  # 0.1.0 kept the scale only there
    students = Enrolment.objects.filter(classroom_id=classroom)
    students = students.filter(id=student) if student else students
    skills = list(model.categories)
    # From under half of the skills, a forecast would be mostly the class's average.
    scores = {
        who: own
        for who, own in skill_scores.from_source(students, pointer.basis).items()
        if 2 * len(own.keys() & set(skills)) >= len(skills)
    }
    new = []
    if scores:
        found = model.forecast(skill_scores.columns_of(list(scores.values()), skills))
        for (who, own), predicted, shares in zip(
            scores.items(), found.predicted, found.shares.tolist(), strict=True
        ):
            ranked = sorted(zip(shares, skills, strict=True))
            parts = [[skill, own.get(skill), share] for share, skill in ranked]
            new.append(Forecast(student_id=who, predicted=predicted, parts=parts))
    with sql.writing():
        Forecast.objects.filter(student__in=students).delete()
        if fitted_models.find(key) == pointer:
            still = set(students.values_list("id", flat=True))
            Forecast.objects.bulk_create(row for row in new if row.student_id in still)
