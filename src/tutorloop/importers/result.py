"""What an import produced, and what it could not."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Remark(NamedTuple):
    source: str
    reason: str


class Unconvertible(Exception):
    """Raised for an item that can't be imported. The message is the reason."""


@dataclass
class Imported:
    files: dict[str, bytes] = field(default_factory=dict)
    questions: int = 0
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)  # imported, but changed or doubtful

    def readme(self) -> str:
        lines = ["# About this import", "", f"{self.questions:,} questions were imported."]
        for title, remarks in (("Skipped", self.skipped), ("To look at", self.notes)):
            if remarks:
                lines += ["", f"## {title}", "", *(f"- `{r.source}`: {r.reason}" for r in remarks)]
        return "\n".join(lines) + "\n"
