"""What the commands share: options, counts and progress bars."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
TABLE = "CSV, TSV, XLSX or Parquet, gzipped or not."
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
Data = Annotated[
    Path | None,
    typer.Option(
        envvar="TUTORLOOP_DATA",
        help="The server's data folder. By default, one in your user's data folder.",
    ),
]


def print_json(**fields: object) -> None:
    print(json.dumps(fields))


def show(as_json: bool, text: str, /, **fields: object) -> None:
    """Prints a command's result: the fields as one JSON object, or else the text."""
    print(json.dumps(fields) if as_json else text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def progress(items: Sequence[T], label: str) -> Iterable[T]:
    """Shows a progress bar on a terminal's standard error, and nothing anywhere else."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)
