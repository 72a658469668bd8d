"""What the tutor learns from, and what it has learned."""

from django.db import models
from django.db.models.functions import Coalesce

from tutorloop.web.models.classes import Classroom, Enrolment
from tutorloop.web.models.fields import JsonField
from tutorloop.web.models.studies import Condition, Study
from tutorloop.web.models.work import Progress


class Answer(models.Model):
    """A reply in a student's own words."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, "answers", db_index=False)
    work = models.ForeignKey(Progress, models.CASCADE, "answers")
    student = models.ForeignKey(Enrolment, models.CASCADE, "answers")
    turn = models.IntegerField()
    question = models.TextField()
    text = models.TextField()
    wording = models.TextField()  # the same for replies that differ only in case or punctuation
    values = JsonField()  # the draw, if the right answer depends on it
    verdict = models.CharField(max_length=12)  # the tutor's own
    tag = models.TextField()
    batch = models.IntegerField(null=True)  # of its latest label
    # By a teacher's own mark or a fixed key, or replaced by a later answer in a quiz.
    settled = models.BooleanField(default=False)

    UNLABELLED = models.Q(batch=None, settled=False)
    WAITING = UNLABELLED & models.Q(verdict="unsure")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["work", "turn"], name="one_answer")]
        indexes = [models.Index(fields=["classroom", "batch", "verdict"], name="answers_waiting")]


class Label(models.Model):
    """A person's view of one wording. It outlives the term, but not its student's erasure."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, "labels")
    source = models.ForeignKey(Answer, models.CASCADE, null=True)  # nothing, if it was imported
    question = models.TextField()
    text = models.TextField()
    name = models.TextField()  # of the class of answer
    right = models.BooleanField()  # in case the author removes that class
    credit = models.FloatField()
    batch = models.IntegerField()  # labels given at one stroke share it, and are undone together
    by = models.IntegerField()  # the account


class AddedClass(models.Model):
    """A class of answer that a teacher made in the inbox."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, "added_classes")
    question = models.TextField()
    name = models.CharField(max_length=60)
    kind = models.CharField(max_length=6)  # of its branch
    feedback = models.TextField()


class FittedModel(models.Model):
    """A live model. A refit replaces the row, so its id is the model's version."""

    class Kind(models.TextChoices):
        TRACER = "tracing"
        FORECASTER = "exam"
        EXAM_SCORES = "exam scores"  # an upload that is being fitted, or that gave no forecast
        PACING = "pacing"
        TACTIC = "tactic"
        MARKER = "text"  # of one question
        SHARED_MARKER = "text shared"
        ENTAILMENT = "text entailment"

    classroom = models.ForeignKey(Classroom, models.CASCADE, "fitted", db_index=False)
    kind = models.TextField()
    question = models.TextField(default="")
    # A study has frozen copies of its class's markers, and each condition has its own policies.
    study = models.ForeignKey(Study, models.CASCADE, null=True)
    condition = models.ForeignKey(Condition, models.CASCADE, null=True)
    basis = models.TextField()  # what it was fitted to, so that a stale one is not used
    report = JsonField()
    at = models.DateTimeField(auto_now_add=True)
    data = models.BinaryField()

    class Meta:
        db_table = "web_fitted"
        constraints = [
            models.UniqueConstraint(
                *("classroom", "kind", "question", Coalesce("study", 0), Coalesce("condition", 0)),
                name="one_model",
            )
        ]


class Pin(models.Model):
    """A teacher's choice at a decision point, in place of the tutor's."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, "pins", db_index=False)
    point = models.CharField(max_length=12)
    subject = models.TextField()
    action = models.CharField(max_length=20)  # or "uniform"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["classroom", "point", "subject"], name="one_pin")
        ]


class Evidence(models.Model):
    """What one asking of a question showed of a student's knowledge, with any correction."""

    work = models.ForeignKey(Progress, models.CASCADE, "evidence")
    student = models.ForeignKey(Enrolment, models.CASCADE, "evidence")
    turn = models.IntegerField()
    question = models.TextField()
    skills = models.TextField()  # a line each
    credit = models.FloatField(null=True)  # from 0 to 1, or nothing while it waits for a mark
    ease = models.FloatField()
    places = models.TextField(default="")  # among the student's answers on each of its skills


class Knowledge(models.Model):
    student = models.OneToOneField(Enrolment, models.CASCADE, primary_key=True)
    mastery = models.TextField()  # a `tracing.mastery.Mastery`


class Forecast(models.Model):
    """A student's predicted exam mark, which only staff see."""

    student = models.OneToOneField(Enrolment, models.CASCADE, primary_key=True)
    predicted = models.FloatField()
    parts = JsonField()  # [skill, score or nothing, Shapley value], the most negative first
