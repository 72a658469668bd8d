"""Writes one self-contained HTML file about a log."""

from collections.abc import Iterator, Sequence

import numpy as np

from tutorloop.display import charts, reports
from tutorloop.display.reports import Html, element
from tutorloop.tracing import pictures
from tutorloop.tracing.concepts import ConceptMap, SkillLink
from tutorloop.tracing.evaluation import Scores
from tutorloop.tracing.log import Log
from tutorloop.tracing.mastery import Mastery, SkillResult
from tutorloop.tracing.tracer import Tracer

STUDENTS, SKILLS, TRAJECTORIES = 300, 40, 20  # that are shown, at most


def report(
    title: str, log: Log, model: Tracer, scores: Scores, found: ConceptMap, notes: Sequence[str]
) -> str:
    sizes = f"{len(log):,} answers by {len(log.students):,} students, on {len(log.skills):,} skills"
    opening = [element("p", f"{sizes}."), *(element("p", note, kind="banner") for note in notes)]
    parts = [*opening, *_accuracy(scores), *_concepts(*found), *_students(log, model)]
    return reports.page(title, parts)


def _accuracy(scores: Scores) -> Iterator[Html]:
    yield element("h2", "How well answers are predicted")
    yield element("p", f"On {scores.students:,} students who were held out of fitting.")
    figures = ["–" if x is None else f"{x:.3f}" for x in scores.headlines().values()]
    yield reports.table("Scores", [*scores.headlines()], [figures])
    bands = scores.calibration
    rows = [(f"{b['predicted']:.0%}", f"{b['observed']:.0%}", b["answers"]) for b in bands]
    points = [(f"{b['predicted']:.0%}", b["observed"]) for b in bands]
    yield element("p", "The share of answers that were right, by the chance that they were given:")
    yield Html(charts.line(points, "Observed against predicted"))
    table = reports.table("Calibration", ["Predicted", "Observed", "Answers"], rows)
    yield reports.folded("As a table", table)


def _concepts(links: list[SkillLink], concepts: list[list[str]]) -> Iterator[Html]:
    yield element("h2", "Concept map")
    if not links:
        yield element("p", "No skill says more about another than that some students are stronger.")
        return
    meaning = "An arrow means that an answer on one skill says much about another."
    yield element("p", f"{meaning} It need not be a cause.")
    yield pictures.concept_map([skill for concept in concepts for skill in concept], links, ())
    if len(concepts) > 1:
        rows = [(number, ", ".join(skills)) for number, skills in enumerate(concepts, 1)]
        yield reports.table("Concepts", ["Concept", "Skills that go together"], rows)


def _students(log: Log, model: Tracer) -> Iterator[Html]:
    shown = np.unique(log.student)[:STUDENTS]
    ease = {at: model.ease(log.items[at]) for at in np.unique(log.item[log.student <= shown[-1]])}
    answers, masteries = {}, {}
    for at in shown:
        rows = range(*np.searchsorted(log.student, [at, at + 1]))
        name = log.students[at]
        answers[name] = [
            SkillResult(log.taggings[log.tagging[r]], bool(log.correct[r]), ease[log.item[r]])
            for r in rows
        ]
        masteries[name] = Mastery.after(answers[name])
    skills = log.skills[:SKILLS]
    yield element("h2", "Who knows what")
    extent = f"The first {len(shown)} students, and the {len(skills)} commonest skills."
    yield element("p", f"{extent} {pictures.KEY}")
    yield pictures.heat_map(skills, masteries.items(), list(masteries.values()))
    yield element("h2", "Learning trajectories")
    for name in list(answers)[:TRAJECTORIES]:
        label = f"Student {name}"
        yield reports.folded(label, pictures.trajectories(answers[name], label=label))
