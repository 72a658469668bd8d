"""Reads the JSON files of an OATutor content source."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from tutorloop.errors import InputError
from tutorloop.importers.archive import read_files
from tutorloop.importers.result import Unconvertible

T = TypeVar("T")
_IN_POOL = re.compile(r"(?:^|/)content-pool/([^/]+)/(.+)")
_INDEXES = ("coursePlans.json", "skillModel.json")


class PoolEntry(Struct, rename="camel"):
    """A problem, a step, a hint or a scaffold. Each uses some of these fields."""

    id: str = ""
    type: str = ""
    title: str = ""
    body: str = ""
    text: str = ""
    step_title: str = ""
    step_body: str = ""
    problem_type: str = ""
    answer_type: str = ""
    step_answer: list[str | float] = []
    hint_answer: list[str | float] = []
    choices: list[str | float] = []
    sub_hints: list["PoolEntry"] = []
    variabilization: dict[str, list[Any]] = {}
    oer: str = ""
    license: str = ""
    lesson: str = ""
    lesson_id: str = ""


class LessonPlan(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    topics: str = ""
    learning_objectives: dict[str, float] = {}


class CoursePlan(Struct, rename="camel"):
    course_name: str = ""
    lessons: list[LessonPlan] = []


class ContentPool:
    def __init__(self, source: Path) -> None:
        files = read_files(source, lambda n: n.endswith(_INDEXES) or bool(_IN_POOL.search(n)))
        # Each problem's files, by their paths within its folder.
        self.problems: dict[str, dict[str, bytes]] = defaultdict(dict)
        for name, data in files.items():
            if found := _IN_POOL.search(name):
                self.problems[found[1]][found[2]] = data
        if not self.problems:
            raise InputError(
                f"{source} has no content-pool folder, so it is not OATutor content."
                " Give the folder or archive that holds content-pool and coursePlans.json."
            )
        indexes = {name.rpartition("/")[2]: data for name, data in files.items()}
        self.missing = [name for name in _INDEXES if name not in indexes]
        try:
            self.plans = decode(indexes.get(_INDEXES[0], b"[]"), list[CoursePlan], _INDEXES[0])
            self.skills = decode(indexes.get(_INDEXES[1], b"{}"), dict[str, list[str]], _INDEXES[1])
        except Unconvertible as error:
            raise InputError(f"{source}: {error} Correct or remove that file.") from None


def decode(data: bytes | None, shape: type[T], name: str) -> T:
    if data is None:
        raise Unconvertible(f"{name} is missing.")
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=shape)
    except UnicodeDecodeError:
        raise Unconvertible(f"{name} is not UTF-8 text.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unconvertible(f"{name} can't be read: {error}.") from None
