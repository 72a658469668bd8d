"""Marks a table of answers, given tables of questions and of labelled answers."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tutorloop.errors import InputError
from tutorloop.files.tables import Table
from tutorloop.marking.freetext.entailment import DEBERTA, UNTUNED, UNTUNED_BLEND, Entailment
from tutorloop.marking.freetext.model import PreparedRubric, QuestionModel, prior
from tutorloop.marking.freetext.rubric import (
    ANSWER,
    ID,
    LABEL,
    SURE,
    AnswerClass,
    Judgement,
    LabelledReply,
    Rubric,
)
from tutorloop.marking.freetext.words import Vocabulary

PROMPT = ("question", "prompt")
REFERENCE = ("reference_answer", "reference", "model answer")
MAX_KINDS = 30
TUNE_FROM = 100  # labels
_RIGHT = ("correct", "right", "true", "yes")

# Wraps a list as it is worked through, with a few words on what is being done.
StageBar = Callable[[Sequence[Any], str], Iterable[Any]]


class MarkedAnswer(NamedTuple):
    predicted: str
    confidence: float
    sure: bool


def _quietly(items: Sequence[Any], _: str) -> Iterable[Any]:
    return items


class BatchMarker:
    """Marks tables of answers to a table of questions, learning from any labelled answers."""

    def __init__(self, questions: Table, train: Table | None, embedder: str) -> None:
        self.source, self.embedder = questions.source, embedder
        self.rubrics = _read_questions(questions)
        references = (text for rubric in self.rubrics.values() for text in rubric.references)
        self.vocabulary = Vocabulary([*(r.prompt for r in self.rubrics.values()), *references])
        rows = self._read_labels(train) if train else []
        self.names = self._kinds(rows)
        place = {name.casefold(): at for at, name in enumerate(self.names)}
        others = [AnswerClass(name, at) for at, name in enumerate(self.names) if at]
        self.rubrics = {
            k: r._replace(classes=(*r.classes, *others)) for k, r in self.rubrics.items()
        }
        self.labels: dict[str, list[LabelledReply]] = defaultdict(list)
        self.weights: dict[str, list[float]] = defaultdict(list)
        for name, answer, label, weight in rows:
            self.labels[name].append(LabelledReply(answer, place[label.casefold()]))
            self.weights[name].append(weight)

    def ids_in(self, table: Table) -> list[str]:
        """Returns a table's question ids as the table of questions spells them, in any case."""
        spelt = {name.casefold(): name for name in self.rubrics}
        ids = [n if n in self.rubrics else spelt.get(n.casefold(), n) for n in table.column(ID)]
        for name, number in zip(ids, table.numbers, strict=True):
            if name not in self.rubrics:
                raise InputError(
                    f"{table.source}, row {number}: {self.source} has no question “{name[:60]}”."
                    " Add it there, or correct the id."
                )
        return ids

    def _read_labels(self, train: Table) -> list[tuple[str, str, str, float]]:
        """Reads the rows that have a label, as (question id, answer, label, weight)."""
        weights = [1 if math.isnan(weight) else weight for weight in train.figures(("weight",))]
        if min(weights, default=1) <= 0:
            number = train.numbers[weights.index(min(weights))]
            raise InputError(f"{train.source}, row {number}: a weight must be more than 0.")
        columns = self.ids_in(train), train.column(ANSWER), train.column(LABEL), weights
        rows = zip(*columns, strict=True)
        return [row for row in rows if row[2]]

    def _kinds(self, rows: Sequence[tuple[str, str, str, float]]) -> list[str]:
        """Lists the labels, with the one that means right first."""
        spelt = {row[2].casefold(): row[2] for row in reversed(rows)}
        if len(spelt) > MAX_KINDS:
            raise InputError(f"There are over {MAX_KINDS} different labels. Merge some of them.")
        right = next((name for name in _RIGHT if name in spelt), None)
        if right is None and len(spelt) > 1:  # such as marks: take the one most like the references
            right = max(sorted(spelt), key=lambda label: self._rightness(rows, label))
        first = spelt.pop(right) if right else "correct"
        return [first, *(sorted(spelt.values()) or ["incorrect"])]

    def _rightness(self, rows: Sequence[tuple[str, str, str, float]], label: str) -> float:
        sample = [row for row in rows if row[2].casefold() == label]
        features = (self.question(n).describe([a]) for n, a, *_ in sample[:: len(sample) // 80 + 1])
        chances = [prior(self.embedder).chances(one)[0, 0] for one in features]
        return float(np.sum(chances) / (len(chances) + 3))  # a rare label must not win by luck

    def question(self, name: str) -> PreparedRubric:
        return PreparedRubric(self.rubrics[name], self.vocabulary, self.embedder)

    def models(
        self, wanted: Iterable[str], progress: StageBar = _quietly
    ) -> dict[str, QuestionModel]:
        start = prior(self.embedder, len(self.names))
        models = {
            name: QuestionModel.fit(self.question(name), start, self.labels.get(name, ()))
            for name in progress(sorted({*wanted, *self.labels}), "Reading labels")
        }
        if not self.labels:
            return models
        from tutorloop.marking.freetext.fitting import fit_shared

        return fit_shared(models, start)[1]

    def with_entailment(
        self, models: Mapping[str, QuestionModel], progress: StageBar
    ) -> dict[str, QuestionModel]:
        with tempfile.TemporaryDirectory() as scratch:
            file, blend = DEBERTA.folder / UNTUNED, UNTUNED_BLEND
            if sum(map(len, self.labels.values())) >= TUNE_FROM:
                from tutorloop.marking.freetext.finetuning import fine_tune

                file = Path(scratch, "tuned.onnx")
                blend = fine_tune(models, file, lambda steps: progress(steps, "Tuning"))
            slow = Entailment(file, blend) if blend[1] else None
        return {name: replace(model, entailment=slow) for name, model in models.items()}

    def mark(
        self, answers: Table, *, entailment: bool = False, progress: StageBar = _quietly
    ) -> list[MarkedAnswer]:
        rows = list(zip(self.ids_in(answers), answers.column(ANSWER), strict=True))
        models = self.models((name for name, _ in rows), progress)
        models = self.with_entailment(models, progress) if entailment else models
        judged = (models[name].judge(text) for name, text in progress(rows, "Marking"))
        return [self._marked(one, max(one.chances) >= SURE) for one in judged]

    def mark_by_bayes(
        self, answers: Table, threshold: float, progress: StageBar = _quietly
    ) -> list[MarkedAnswer]:
        from tutorloop.marking.freetext.bayes import NaiveBayes, entropy

        ids = self.ids_in(answers)
        models = {
            name: NaiveBayes(
                self.rubrics[name], self.vocabulary, self.labels[name], self.weights[name]
            )
            for name in progress(sorted(set(ids)), "Choosing features")
        }
        judged = (
            models[n].judge(text) for n, text in zip(ids, answers.column(ANSWER), strict=True)
        )
        return [self._marked(one, entropy(one) < threshold and not one.doubt) for one in judged]

    def _marked(self, judgement: Judgement, sure: bool) -> MarkedAnswer:
        return MarkedAnswer(self.names[judgement.best], round(max(judgement.chances), 4), sure)


def _read_questions(table: Table) -> dict[str, Rubric]:
    """Reads rubrics. A question has a row for each reference answer, and its text on any one."""
    rubrics: dict[str, Rubric] = {}
    columns = map(table.column, (ID, PROMPT, REFERENCE, ("must_say",)))
    for number, name, prompt, reference, terms in zip(table.numbers, *columns, strict=True):
        if not (name and reference):
            missing = "reference answer" if name else "question id"
            raise InputError(f"{table.source}, row {number}: there is no {missing}. Add one.")
        earlier, (right,) = rubrics.get(name, Rubric("", (AnswerClass("correct", 0),)))
        must_say = tuple(tuple(group.split("|")) for group in terms.split(";") if group.strip())
        right = right._replace(
            examples=(*right.examples, reference), must_say=right.must_say or must_say
        )
        rubrics[name] = Rubric(earlier or prompt, (right,))
    return rubrics
