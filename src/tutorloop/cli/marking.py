"""Commands that mark a table of replies."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import TABLE, Json, Output, count, progress, show
from tutorloop.errors import InputError

app = typer.Typer(help="Mark a table of replies.", no_args_is_help=True)

_KEY_COLUMNS = ("expected", "key", "correct answer", "expected answer")
_REPLY_COLUMNS = ("reply", "student input", "student answer", "response", "answer")


@app.command()
def maths(
    table: Annotated[Path, typer.Argument(help=TABLE)],
    output: Output,
    expected: Annotated[str | None, typer.Option(help="The column of keys.")] = None,
    reply: Annotated[str | None, typer.Option(help="The column of replies.")] = None,
    units: Annotated[bool, typer.Option("--units", help="Read letters as units.")] = False,
    json: Json = False,
) -> None:
    """Mark maths replies by value. Adds the columns verdict, reading and note."""
    from tutorloop.files.tables import check_output_table, read_table
    from tutorloop.marking import check_maths

    check_output_table(output, table)
    names = ((expected,) if expected else _KEY_COLUMNS, (reply,) if reply else _REPLY_COLUMNS)
    rows = read_table(table, needs=names)
    keys, replies = (rows.column(options) for options in names)
    marks = []
    for at in progress(range(len(keys)), "Marking"):
        try:
            marks.append(check_maths(keys[at], replies[at], units=units))
        except InputError as error:
            raise InputError(f"{table}, row {rows.numbers[at]}: {error} Correct it.") from None
    rows.write(
        output,
        verdict=[mark.verdict.value for mark in marks],
        reading=[mark.reading for mark in marks],
        note=[mark.detail if mark.verdict == "unreadable" else mark.note for mark in marks],
    )
    totals = Counter(mark.verdict.value for mark in marks)
    summary = ", ".join(f"{number:,} {verdict}" for verdict, number in totals.most_common())
    text = f"Marked {count(len(marks), 'reply', 'replies')} into {output}: {summary}."
    show(json, text, rows=len(marks), verdicts=totals)


class MarkingMethod(StrEnum):
    DEFAULT = "default"
    QUICK = "quick"
    BAYES = "naive-bayes"


@app.command()
def text(
    answers: Annotated[Path, typer.Argument(help=f"question_id, answer. {TABLE}")],
    questions: Annotated[Path, typer.Option(help="question_id, question, reference_answer.")],
    output: Output,
    train: Annotated[Path | None, typer.Option(help="question_id, answer, label.")] = None,
    method: Annotated[
        MarkingMethod, typer.Option(help="quick leaves out the ml extra's entailment model.")
    ] = MarkingMethod.DEFAULT,
    entropy: Annotated[
        float, typer.Option(min=0, help="Naive Bayes is sure below this many bits.")
    ] = 1.0,
    json: Json = False,
) -> None:
    """Mark answers given in students' own words. Adds predicted, confidence and sure."""
    from tutorloop.files.tables import check_output_table, read_table
    from tutorloop.marking.freetext import batch, supplies
    from tutorloop.marking.freetext.rubric import ANSWER, ID, LABEL

    check_output_table(output, answers, questions, train)
    rows = read_table(answers, (ID, ANSWER))
    asked = read_table(questions, (ID, batch.PROMPT, batch.REFERENCE))
    labelled = read_table(train, (ID, ANSWER, LABEL)) if train else None
    if method == MarkingMethod.BAYES:
        marks = batch.BatchMarker(asked, labelled, "letters").mark_by_bayes(rows, entropy, progress)
    else:
        task = batch.BatchMarker(asked, labelled, supplies.embedder())
        slow = method == MarkingMethod.DEFAULT and supplies.entailment()
        marks = task.mark(rows, entailment=slow, progress=progress)
    rows.write(
        output,
        predicted=[mark.predicted for mark in marks],
        confidence=[mark.confidence for mark in marks],
        sure=[str(mark.sure).lower() for mark in marks],
    )
    totals, sure = Counter(mark.predicted for mark in marks), sum(mark.sure for mark in marks)
    summary = f"Marked {count(len(marks), 'answer')} into {output}, and is sure of {sure:,}."
    show(json, summary, rows=len(marks), sure=sure, predicted=totals)


def models() -> None:
    """Download the pretrained models now, such as to copy them to a server with no internet."""
    from tutorloop.marking.freetext import supplies

    for folder in supplies.download():
        print(f"Ready: {folder}")
