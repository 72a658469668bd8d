"""Keeps each class's live models. They are in the database, so a switch is one transaction."""

from functools import lru_cache
from typing import Any, NamedTuple

from tutorloop.web import sql
from tutorloop.web.models import Fitted


class Pointer(NamedTuple):
    version: int
    basis: str


def find(classroom: int, name: str) -> Pointer | None:
    query = "SELECT id, basis FROM web_fitted WHERE classroom_id = %s AND name = %s"
    row = sql.one_row(query, classroom, name)
    return Pointer(*row) if row else None


def read(version: int) -> bytes:
    """Raises `Fitted.DoesNotExist` if it has just been replaced."""
    return bytes(Fitted.objects.values_list("data", flat=True).get(id=version))


@lru_cache(maxsize=256)
def report(version: int) -> dict[str, Any]:
    """Only for a model whose report is saved with it. Empty, if it has just been replaced."""
    return Fitted.objects.filter(id=version).values_list("report", flat=True).first() or {}


def save(classroom: int, name: str, basis: str, data: bytes, report: object = None) -> int:
    with sql.writing():
        Fitted.objects.filter(classroom_id=classroom, name=name).delete()
        fields = {"name": name, "basis": basis, "data": data, "report": report or {}}
        return Fitted.objects.create(classroom_id=classroom, **fields).id
