"""Reads a spreadsheet with a question in each row."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tutorloop.course.question_type import QUOTES, question_types
from tutorloop.files.tables import read_table
from tutorloop.importers.banks import answers
from tutorloop.importers.items import Item, Option, typed_as
from tutorloop.importers.result import Remark, Unconvertible

COLUMNS = {
    "question": ("question", "questions", "prompt"),
    "answer": ("answer", "right answer", "correct answer", "answers"),
    "wrong answers": ("wrong answers", "wrong answer", "wrong", "distractors"),
    "feedback": ("feedback",),
    "hints": ("hints", "hint"),
    "skill": ("skill", "skills"),
    "lesson": ("lesson",),
}
EXAMPLES = [
    [
        "What is 7 × 8?",
        "56",
        "15 | 54",
        "That is 7 + 8. | That is 6 × 9.",
        "Double 7 × 4.",
        "times tables",
        "Times tables",
    ],
    [
        "Which gas do plants take in?",
        "carbon dioxide",
        "oxygen | nitrogen",
        "Think of what we breathe out.",
        "",
        "plants",
        "Plants",
    ],
]


def read_sheet(path: Path) -> Iterator[Item | Remark]:
    table = read_table(path, [COLUMNS["question"], COLUMNS["answer"]])
    for number, *cells in zip(table.numbers, *map(table.column, COLUMNS.values()), strict=True):
        yield answers.fill_or_skip(Item(source=f"{path.name}, row {number}"), partial(_read, cells))


def _list(cell: str) -> list[str]:
    """Splits a cell at line breaks and bars, except bars that may be maths, as in 2|x|."""
    bars = r"\|" if not re.search(r"\|[^|\s]{1,5}\|(?!\w)", cell) else r" \| "
    return [part.strip() for part in re.split(rf"\n|{bars}", cell)] if cell else []


def _read(cells: list[str], item: Item) -> None:
    item.prompt, answer, wrong, feedback, hints, item.settings["skills"], item.group = cells
    if not (item.prompt and answer):
        raise Unconvertible("It needs both a question and an answer.")
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?: [\d:]+)?", answer):
        raise Unconvertible(
            "Its answer was turned into a date. Format the column as text, and type it again."
        )
    rights = [text for text in _list(answer) if text]
    wrongs, comments = _list(wrong), _list(feedback)
    if len(comments) > 1 and len(comments) != len(wrongs):
        raise Unconvertible(
            f"It has {len(wrongs)} wrong answers and {len(comments)} pieces of feedback. Give"
            " one, or one for each."
        )
    each = comments if len(comments) == len(wrongs) else [""] * len(wrongs)
    item.wrong, item.hints = "" if each is comments else feedback, _list(hints)
    item.options = [
        *map(Option, rights),
        *(Option(text, 0, comment) for text, comment in zip(wrongs, each, strict=True) if text),
    ]
    kinds = {typed_as(option.text) for option in item.options}
    item.type = kinds.pop() if len(kinds) == 1 else "text"
    if question_types()[item.type].key == QUOTES and any(wrongs):
        item.type, item.settings["shuffle"] = "choice", "yes"
