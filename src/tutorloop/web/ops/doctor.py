"""Checks an installation. It calls only the services that the operator has set up."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tutorloop.errors import InputError
from tutorloop.web.ops import storage


class CheckResult(NamedTuple):
    level: str  # "ok", "note" or "problem"
    name: str
    detail: str


def examine(data: Path) -> Iterator[CheckResult]:
    try:
        storage.open_existing(data)
    except (InputError, OSError) as error:
        yield CheckResult("problem", "storage", str(error))
        return
    from tutorloop.web.ops.checks import CHECKS  # now that Django has started

    for name, check in CHECKS.items():
        try:
            level, detail = check()
        except InputError as error:
            level, detail = "problem", str(error)
        yield CheckResult(level, name, detail)
