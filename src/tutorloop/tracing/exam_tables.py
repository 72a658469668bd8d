"""Picks out what an exam can be forecast from, in a user's table."""

import math
import re
from collections.abc import Mapping, Sequence

from tutorloop.errors import InputError
from tutorloop.files.tables import Table, find_column, to_figure
from tutorloop.tracing.exam import Columns

MAX_COLUMNS = 1000
_IDENTIFIES = re.compile(
    r"(?:(?:student|user|pupil|learner|sis|school|login|first|last|full)[ _-]*){0,2}"
    r"(?:id|name|number)|student|user|pupil|learner|e-?mail|id number|index|row|unnamed: ?\d+|",
    re.I,
)


def predictors(table: Table, others: Sequence[str]) -> Columns:
    """Picks the columns to forecast from. One that is mostly numbers must be all numbers."""
    if len(table.header) > MAX_COLUMNS:
        raise InputError(
            f"{table.source} has over {MAX_COLUMNS:,} columns. Keep those that matter."
        )
    kinds: dict[str, list[str] | None] = {}
    for at, name in enumerate(table.header):
        taken = [find_column(table.header, (other,)) for other in others]
        if _IDENTIFIES.fullmatch(name) or at in taken:
            continue
        if table.header.count(name) > 1:
            raise InputError(f"{table.source} has two columns called “{name}”. Rename one.")
        figures = [to_figure(cell) for cell in table.column((name,))]
        numbers = sum(figure is not None and not math.isnan(figure) for figure in figures)
        kinds[name] = None if numbers >= 4 * figures.count(None) else []
    return columns_for(table, kinds)


def columns_for(table: Table, kinds: Mapping[str, list[str] | None]) -> Columns:
    if not table.numbers:
        raise InputError(f"{table.source} has no students under its header.")
    return {
        name: table.figures((name,)) if kind is None else table.column((name,))
        for name, kind in kinds.items()
    }
