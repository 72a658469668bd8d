"""Commands that fit, test and report on models of knowledge, from a log of answers."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tutorloop.cli.output import TABLE, Json, Output, count, print_json, progress, show

if TYPE_CHECKING:
    from tutorloop.tracing.evaluation import Scores
    from tutorloop.tracing.files import LoadedLog
    from tutorloop.tracing.log import Log
    from tutorloop.tracing.tracer import Tracer

app = typer.Typer(help="Model what students know, from a log of answers.", no_args_is_help=True)


class TracingMethod(StrEnum):
    DEFAULT = "default"
    BKT = "bkt"
    DKT = "dkt"
    DKT_PAPER = "dkt-paper"


LogFile = Annotated[Path, typer.Argument(help=f"student, item, skills, correct. {TABLE}")]
MethodOption = Annotated[TracingMethod, typer.Option(help="Both kinds of DKT need the ml extra.")]
Skills = Annotated[str | None, typer.Option(help="The column of skills, if there are several.")]
Seed = Annotated[int, typer.Option(min=0, help="Chooses the students who are held out.")]


def _read(path: Path, skills: str | None, *, results: bool = True) -> "LoadedLog":
    from tutorloop.tracing.files import read_log

    source = read_log(path, skills, results=results)
    for note in source.notes:
        print(note, file=sys.stderr)
    return source


def _fit(log: "Log", method: TracingMethod) -> "Tracer":
    from tutorloop.tracing import models

    return models.fit(log, method, lambda steps: progress(steps, "Fitting"))


def _score_held_out(log: "Log", method: TracingMethod, seed: int) -> "Scores":
    from tutorloop.tracing import evaluation

    train, test = evaluation.split(log.answered(), seed)
    return evaluation.score(test, _fit(train, method).predict(test))


@app.command()
def fit(
    log: LogFile,
    output: Output,
    method: MethodOption = TracingMethod.DEFAULT,
    skills: Skills = None,
    json: Json = False,
) -> None:
    """Fit a model, and write it to a file."""
    from tutorloop.files.tables import check_output, save

    check_output(output, log)
    answers = _read(log, skills).log
    model = _fit(answers, method)
    if os.environ.get("RANK", "0") != "0":  # under torchrun, the first process speaks for all
        return
    save(output, model.dumps(), zipped=False)
    size, students, named = len(answers), len(answers.students), len(answers.skills)
    text = f"Fitted {count(size, 'answer')} by {count(students, 'student')} into {output}."
    show(json, text, method=method, answers=size, students=students, skills=named)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A file that fit wrote.")],
    log: LogFile,
    output: Output,
    skills: Skills = None,
    json: Json = False,
) -> None:
    """Add p_correct to each row, from that student's earlier rows only."""
    from tutorloop.files.tables import check_output_table
    from tutorloop.tracing import models

    check_output_table(output, log, model)
    tracer, source = models.load(model), _read(log, skills, results=False)
    chances = tracer.predict(source.log, lambda groups: progress(groups, "Predicting"))
    source.frame.write(output, p_correct=chances[source.answer_of].astype(float).round(6))
    rows = len(source.frame)
    show(json, f"Predicted {count(rows, 'row')} into {output}.", rows=rows)


@app.command()
def evaluate(
    log: LogFile,
    method: MethodOption = TracingMethod.DEFAULT,
    seed: Seed = 0,
    skills: Skills = None,
    json: Json = False,
) -> None:
    """Fit on four fifths of the students, and score the predictions for the rest."""
    scores = _score_held_out(_read(log, skills).log, method, seed)
    if json:
        print_json(method=method, **scores._asdict())
        return
    print(f"On {count(scores.answers, 'answer')} by {count(scores.students, 'held-out student')}:")
    for name, value in scores.headlines().items():
        shown = "none, as every result is the same" if value is None else f"{value:.4f}"
        print(f"  {name}: {shown}")
    for band in scores.calibration:
        print("  Given {predicted:.0%}, {observed:.0%} of {answers:,} were right".format(**band))


@app.command()
def report(
    log: LogFile,
    output: Output,
    method: MethodOption = TracingMethod.DEFAULT,
    seed: Seed = 0,
    skills: Skills = None,
    json: Json = False,
) -> None:
    """Write one HTML file: accuracy, the concept map, mastery and trajectories."""
    from tutorloop.files.tables import check_output, save
    from tutorloop.tracing.concepts import concept_map
    from tutorloop.tracing.report import report

    check_output(output, log)
    source = _read(log, skills)
    scores, model = _score_held_out(source.log, method, seed), _fit(source.log, method)
    found = concept_map(model, source.log)
    page = report(log.name, source.log.answered(), model, scores, found, source.notes)
    save(output, page.encode())
    links = [link._asdict() for link in found.links]
    show(json, f"Wrote {output}.", **scores._asdict(), concepts=found.concepts, links=links)
