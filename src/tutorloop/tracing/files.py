"""Reads logs: tidy tables, ASSISTments, DataShop, and three or four lines."""

import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from tutorloop.errors import InputError
from tutorloop.files import large_tables
from tutorloop.files.large_tables import LargeTable
from tutorloop.files.model_files import Array
from tutorloop.files.tables import to_figure
from tutorloop.tracing.log import Log, tagging_of

STUDENT = ("student", "student_id", "anon student id", "user_id", "user", "uid", "learner")
ITEM = ("item", "item_id", "problem_id", "question_id", "question", "problem name", "problem")
SKILLS = ("skills", "skill", "skill_id", "skill_name", "kc (default)", "kc", "concept", "concepts")
CORRECT = ("correct", "first attempt", "is_correct", "outcome", "result", "score")
ORDER = ("order_id", "answer_id")  # the same on every row of one answer
TIME = ("order_id", "first transaction time", "timestamp", "time")
_RESULTS = dict.fromkeys(("1", "true", "correct", "right", "yes", "y", "t"), 1.0)
_RESULTS |= dict.fromkeys(("0", "false", "incorrect", "wrong", "no", "n", "f", "hint"), 0.0)
_NO_SKILL = ("", ".", "na", "nan", "null")
_LINES = re.compile(rb"\s*(\d+(?:,\w+)?),*[\r\n]+(?:[-\d_]+,?)+[\r\n]")
_THREE_LINES = (
    "This format has no item ids. If an answer with several skills appears once for each,"
    " its result leaks into the next row, and scores will be too high."
)


class LoadedLog(NamedTuple):
    frame: LargeTable
    log: Log
    answer_of: Array  # for each row of the file, its row in the log
    notes: list[str]


def read_log(path: Path | str, skills: str | None = None, *, results: bool = True) -> LoadedLog:
    """Reads a log. `skills` names that column. Without `results`, results may all be empty."""
    path = Path(path)
    data = large_tables.read_unpacked(path)
    if lines := _LINES.match(data.removeprefix(b"\xef\xbb\xbf")[:200_000]):
        width = 4 if b"," in lines[1] else 3
        header = ("student", "item", "skills", "correct")
        frame = large_tables.from_rows(str(path), header, _in_lines(path, data, width))
        return _source(frame, skills, results, [_THREE_LINES] * (width == 3))
    if b"assistment_id" in data[:2000]:  # its own download has bytes that are not UTF-8
        data = data.decode(errors="replace").encode()
    needs = (STUDENT, CORRECT, (skills,) if skills else (*ITEM, *SKILLS))
    return _source(large_tables.parse(str(path), data, needs), skills, results, [])


def _in_lines(path: Path, data: bytes, width: int) -> Iterator[tuple[int, str, str, str, str]]:
    text = io.StringIO(data.decode("utf-8-sig", "replace"), newline=None)
    filled = ((number, line) for number, line in enumerate(text, 1) if line.strip(", \n"))
    lines = [(number, line.strip().rstrip(",").split(",")) for number, line in filled]
    for at in range(0, len(lines), width):
        (number, head), *rest = lines[at : at + width]
        columns = [cells for _, cells in rest]
        counted = width == 4 or head[0] == str(len(columns[0]) if columns else "")
        if len(rest) != width - 1 or len({*map(len, columns)}) > 1 or not counted:
            fault = f"a student needs {width} lines, with as many results as skills"
            raise InputError(f"{path}, line {number}: {fault}. Complete or remove them.")
        student = head[-1] if width == 4 else str(at // width + 1)
        # With no items, a blank makes the skill the item and stops rows from being merged.
        items = columns[0] if width == 4 else [""] * len(columns[0])
        yield from ((rest[-1][0], student, *row) for row in zip(items, *columns[-2:], strict=True))  # type: ignore[misc]


def _result(cell: str) -> float | None:
    """Reads a result as 1 or 0. Partial credit counts as right only if it is full."""
    figure = _RESULTS.get(cell.lower(), to_figure(cell))
    if figure is None or math.isnan(figure):
        return figure
    return float(figure == 1) if 0 <= figure <= 1 else None


def _source(frame: LargeTable, skills: str | None, results: bool, notes: list[str]) -> LoadedLog:
    if not len(frame):
        raise InputError(f"{frame.source} has no answers under its header.")
    student, students = frame.codes(STUDENT)
    if "" in students:
        fault = "there is no student. Name one, or remove the row."
        frame.refuse(student == students.index(""), STUDENT, fault)
    correct = frame.decoded(CORRECT, _result, "is not a result. Use 1 for right and 0 for wrong.")
    if results and np.isnan(correct).all():
        raise InputError(f"{frame.source} has no results. Fill them in with 1 and 0.")
    models = [name for name in frame.header if name.lower().startswith("kc (")]  # DataShop's
    listed, cells = frame.codes((skills,) if skills else (*SKILLS, *models))
    lists = [_skills_in(cell) for cell in cells]
    item, items = frame.codes(ITEM, ("step name",))
    if "" in items and "" in cells:
        if (bare := (item == items.index("")) & (listed == cells.index(""))).any():
            fault = "there is no item or skill. Add one, or remove the row."
            frame.refuse(bare, (*ITEM, *SKILLS), fault)
    order = _in_order(frame, student)
    student, item, listed, correct = (column[order] for column in (student, item, listed, correct))

    if frame.has(ORDER):
        starts = (np.diff(frame.codes(ORDER)[0][order], prepend=-1) != 0) | _changes(student, item)
    elif items == [""] or any(len(together) > 1 for together in lists):  # it has no need to repeat
        starts = np.ones(len(order), bool)
    else:
        starts = _answers_begin(student, item, listed)
    if merged := len(starts) - int(starts.sum()):
        notes.append(f"Rows that repeat an answer for another skill were merged: {merged:,}.")
    answer = np.cumsum(starts, dtype=np.int32) - 1
    listed = _merged(lists, listed, starts, answer)
    item, tagging, items, taggings = _named(item[starts], listed, items, lists)
    student, correct = student[starts], correct[starts].astype(np.float32)
    log = Log(student, item, tagging, correct, students, items, taggings)
    return LoadedLog(frame, log, answer[np.argsort(order)], notes)


def _skills_in(cell: str) -> list[str]:
    parts = (part.strip() for part in re.split(r"~~|[;|]", cell))
    return [part for part in parts if part.lower() not in _NO_SKILL]


def _merged(lists: list[list[str]], listed: Array, starts: Array, answer: Array) -> Array:
    """Returns each answer's place in `lists`, adding the lists that repeated rows add up to."""
    own: Array = listed[starts]
    joined: dict[tuple[int, int], int] = {}
    for at, more in zip(answer[~starts].tolist(), listed[~starts].tolist(), strict=True):
        if (pair := (int(own[at]), more)) not in joined:
            joined[pair] = len(lists)
            lists.append(lists[pair[0]] + lists[more])
        own[at] = joined[pair]
    return own


def _named(
    item: Array, listed: Array, items: list[str], lists: list[list[str]]
) -> tuple[Array, Array, list[str], list[tuple[str, ...]]]:
    """Numbers items and sets of skills. A row that lacks one of them uses the other for it."""
    pairs, pair = np.unique(item.astype(np.int64) * len(lists) + listed, return_inverse=True)
    names: dict[str, int] = {}
    taggings: dict[tuple[str, ...], int] = {}
    codes = []
    for at, of in zip(*divmod(pairs, len(lists)), strict=True):
        name = items[at] or ";".join(lists[of])
        tagging = taggings.setdefault(tagging_of(lists[of], name), len(taggings))
        codes.append((names.setdefault(name, len(names)), tagging))
    item, tagged = np.array(codes, np.int32)[pair].T
    return item, tagged, [*names], [*taggings]


def _changes(student: Array, item: Array) -> Array:
    changes: Array = (np.diff(student, prepend=-1) != 0) | (np.diff(item, prepend=-1) != 0)
    return changes


def _in_order(frame: LargeTable, student: Array) -> Array:
    """Orders rows by student, then by time if the file gives it as numbers or year-month-day."""
    times = frame.text(TIME)
    numbers = times.cast(pl.Float64, strict=False)
    # A bare "time" of small numbers is how long an answer took.
    is_clock = frame.has(TIME[:-1]) or (numbers.min() or 0) > 1e8  # type: ignore[operator]
    if is_clock and not numbers.has_nulls():
        return np.lexsort((numbers.to_numpy(), student))
    if times.str.contains(r"^\d{4}-\d\d-\d\d").all():
        return np.lexsort((times.rank("dense").to_numpy(), student))
    return np.argsort(student, kind="stable")


def _answers_begin(student: Array, item: Array, listed: Array) -> Array:
    """Marks the rows that begin an answer, and so are no repeat of one for a further skill.

    Results play no part.
    """
    same, starts = ~_changes(student, item), np.ones(len(student), bool)
    seen: set[int] = set()
    last = -2
    for at in np.flatnonzero(same & (np.diff(listed, prepend=-1) != 0)).tolist():
        seen = seen if last == at - 1 else {listed[at - 1]}
        starts[at], last = listed[at] in seen, at  # a skill that comes round again is a retry
        seen = {listed[at]} if starts[at] else seen | {listed[at]}
    return starts
