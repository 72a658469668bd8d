"""JSON kept as text, since PostgreSQL's own type would reorder a course's files and skills."""

import json
from typing import Any

from django.db import models


class JsonField(models.Field):
    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return value and json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value)
