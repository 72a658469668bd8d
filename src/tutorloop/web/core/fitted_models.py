"""Keeps each class's live models. They are in the database, so a switch is one transaction."""

from functools import lru_cache
from typing import Any, NamedTuple

from tutorloop.web.core import sql
from tutorloop.web.models import FittedModel

Kind = FittedModel.Kind


class ModelKey(NamedTuple):
    """The columns that pick out one model."""

    classroom_id: int
    kind: Kind
    question: str = ""
    study_id: int | None = None
    condition_id: int | None = None


class LiveModel(NamedTuple):
    version: int
    basis: str


def find(key: ModelKey) -> LiveModel | None:
    row = sql.one_row(
        "SELECT id, basis FROM web_fitted WHERE classroom_id = %s AND kind = %s AND question = %s"
        " AND COALESCE(study_id, 0) = %s AND COALESCE(condition_id, 0) = %s",
        *(key.classroom_id, key.kind.value, key.question, key.study_id or 0, key.condition_id or 0),
    )
    return LiveModel(*row) if row else None


def read(version: int) -> bytes:
    """Returns a model's data. Raises `FittedModel.DoesNotExist` if it has just been replaced."""
    return bytes(FittedModel.objects.values_list("data", flat=True).get(id=version))


@lru_cache(maxsize=256)
def report(version: int) -> dict[str, Any]:
    """Returns the report that was saved with a model. It is empty if that has been replaced."""
    return FittedModel.objects.filter(id=version).values_list("report", flat=True).first() or {}


def live_report(key: ModelKey) -> dict[str, Any]:
    """Returns the report of whichever model is live, or an empty one."""
    return report(live.version) if (live := find(key)) else {}


def save(key: ModelKey, *, basis: str = "", data: bytes = b"", report: object = None) -> int:
    """Replaces the live model, and returns the new one's version."""
    with sql.writing():
        FittedModel.objects.filter(**key._asdict()).delete()
        fields = {"basis": basis, "data": data, "report": report or {}}
        return FittedModel.objects.create(**key._asdict(), **fields).id
