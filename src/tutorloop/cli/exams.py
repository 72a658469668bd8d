"""Commands that forecast exam scores from a table."""

from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import TABLE, Json, Output, count, show

app = typer.Typer(help="Forecast exam scores, with reasons.", no_args_is_help=True)

Scores = Annotated[Path, typer.Argument(help=f"A row for each student. {TABLE}")]


@app.command()
def fit(
    table: Scores,
    target: Annotated[str, typer.Option(help="The column of exam scores.")],
    output: Output,
    ignore: Annotated[list[str] | None, typer.Option(help="A column not to use.")] = None,
    paper: Annotated[bool, typer.Option("--paper", help="1,000 trees at a rate of 0.01.")] = False,
    json: Json = False,
) -> None:
    """Fit a forecast from every other column, except names and ids."""
    from tutorloop.files.tables import check_output, read_table, save
    from tutorloop.tracing import exam, exam_tables

    check_output(output, table)
    rows = read_table(table, [(name,) for name in (target, *(ignore or ()))])
    columns = exam_tables.predictors(rows, [target, *(ignore or ())])
    model = exam.fit(columns, rows.marks((target,)), paper=paper)
    save(output, model.dumps(), zipped=False)
    text = (
        "Fitted {students:,} students. On those held out it typically missed by {error:.3g},"
        " and the average by {error_of_mean:.3g}."
    )
    show(json, text.format(**model.facts), **model.facts, columns=list(model.categories))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A file that fit wrote.")],
    table: Scores,
    output: Output,
    json: Json = False,
) -> None:
    """Add predicted, its 80% interval, and the baseline and Shapley values that add up to it."""
    from tutorloop.files.tables import check_output_table, read_table
    from tutorloop.tracing import exam, exam_tables

    check_output_table(output, table, model)
    forecaster = exam.Forecaster.loads(model.read_bytes(), str(model))
    rows = read_table(table, [(name,) for name in forecaster.categories])
    found = forecaster.forecast(exam_tables.columns_for(rows, forecaster.categories))
    shares = zip(forecaster.categories, found.shares.T.tolist(), strict=True)
    rows.write(
        output,
        predicted=found.predicted.tolist(),
        baseline=[found.baseline] * len(rows.numbers),
        **{f"shap:{name}": values for name, values in shares},
        low=found.interval[0].tolist(),
        high=found.interval[1].tolist(),
    )
    text = f"Forecast {count(len(rows.numbers), 'student')} into {output}."
    show(json, text, rows=len(rows.numbers), baseline=found.baseline, margin=found.margin)
