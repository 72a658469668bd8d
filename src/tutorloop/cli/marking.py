"""Commands that mark a table of replies."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import Json, count, print_json, progress

app = typer.Typer(help="Mark a table of replies.", no_args_is_help=True)

_KEY_COLUMNS = ("expected", "key", "correct answer", "expected answer")
_REPLY_COLUMNS = ("reply", "student input", "student answer", "response", "answer")


@app.command()
def maths(
    table: Annotated[Path, typer.Argument(help="CSV, TSV, XLSX or Parquet, gzipped or not.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Where to write the marked table.")
    ],
    expected: Annotated[str | None, typer.Option(help="The column of keys.")] = None,
    reply: Annotated[str | None, typer.Option(help="The column of replies.")] = None,
    units: Annotated[bool, typer.Option("--units", help="Read letters as units.")] = False,
    json: Json = False,
) -> None:
    """Mark maths replies by value. Adds the columns verdict, reading and note."""
    from tutorloop.errors import InputError
    from tutorloop.marking import check_maths
    from tutorloop.tables import check_destination, read_table

    check_destination(output, table)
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
    if json:
        print_json(rows=len(marks), verdicts=totals)
    else:
        summary = ", ".join(f"{number:,} {verdict}" for verdict, number in totals.most_common())
        print(f"Marked {count(len(marks), 'reply', 'replies')} into {output}: {summary}.")
