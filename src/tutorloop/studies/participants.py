"""A study's data: a row for each student who was assigned, and what its columns mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tutorloop.errors import InputError
from tutorloop.files.model_files import Array
from tutorloop.files.tables import Table

CODEBOOK = {
    "student": "A pseudonym.",
    "condition": "As assigned, whatever they then did. With both conditions, the first.",
    "class": "The class, where classes were assigned.",
    "pretest": "The pre-test score. Empty while it has answers to be marked.",
    "posttest": "The score on the test that follows the condition. Empty until it is all marked.",
    "second_posttest": "With both conditions, the score after the second.",
    "delayed": "The score on the delayed post-test.",
    "minutes": "Minutes of study. Idle time is left out, except on outside material.",
    "dropped_out": "1 if they finished the first lesson but not the last, 0 if both, else empty.",
    "rushed": "1 if they spent less than the study's minimum time.",
    "asked": "Steps that the tutor asked.",
    "told": "Steps that the tutor told.",
    "local_reward": "For the mean lesson: 150 for a check right at once, less the seconds taken.",
    "global_reward": "150 for each question's worth of post-test score, less all seconds of study.",
    "pretest:": "The pre-test score on that skill.",
    "posttest:": "The post-test score on that skill.",
    "unmarked:": "1 if they took that test, and it has answers still to be marked.",
    "agree:": "From 1, strongly disagree, to 5, strongly agree.",
    "choice:": "The option chosen.",
    "open:": "What they wrote.",
}
TEXT_COLUMNS = ("student", "condition", "class", "choice:", "open:")


def meaning(column: str) -> str | None:
    return CODEBOOK.get("".join(column.partition(":")[:2]))


@dataclass(frozen=True)
class Participants:
    conditions: list[str]  # the one that others are compared with is first
    columns: dict[str, Array]  # numbers with NaN for missing, or text
    out_of: float | None = 1  # the top score, if it is known
    flow: Sequence[tuple[str, int]] = ()  # the stages before assignment

    @classmethod
    def of(
        cls,
        conditions: Sequence[str],
        rows: Sequence[Mapping[str, object]],
        flow: Sequence[tuple[str, int]] = (),
    ) -> "Participants":
        given = (name for row in rows for name in row)
        names = dict.fromkeys(["student", "condition", "pretest", "posttest", *given])
        columns = {
            name: np.array([row.get(name) or "" for row in rows], object)
            if name.startswith(TEXT_COLUMNS)
            else np.array([row.get(name) for row in rows], float)
            for name in names
        }
        return cls(list(conditions), columns, 1, flow)

    def __len__(self) -> int:
        return len(self.columns["condition"])

    def __getitem__(self, name: str) -> Array:
        return self.columns.get(name, np.full(len(self), np.nan))

    @property
    def condition(self) -> Array:
        return np.array([self.conditions.index(name) for name in self["condition"]], int)

    @property
    def clusters(self) -> Array | None:
        return np.unique(self["class"], return_inverse=True)[1] if "class" in self.columns else None

    def named(self, prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in self.columns if name.startswith(prefix)]

    def rows(self) -> Iterator[list[object]]:
        yield list(self.columns)
        for row in zip(*(column.tolist() for column in self.columns.values()), strict=True):
            rounded = (round(cell, 6) if isinstance(cell, float) else cell for cell in row)
            yield ["" if cell != cell else cell for cell in rounded]


def from_table(
    table: Table, names: Mapping[str, Sequence[str]], out_of: float | None
) -> Participants:
    """Reads a user's table. `names` gives the columns that don't go by the codebook's names."""
    own = {name: (name,) for name in table.header if ":" in name and meaning(name)}
    usual = {name: (name,) for name in CODEBOOK if ":" not in name and name != "class"}
    wanted = usual | own | dict(names)
    columns: dict[str, Array] = {
        name: np.array(table.column(found), object)
        if name.startswith(TEXT_COLUMNS)
        else np.array(table.figures(found))
        for name, found in wanted.items()
        if table.has(found)
    }
    given = columns["condition"]
    spelt = {cell.casefold(): cell for cell in given[::-1]}
    columns["condition"] = np.array([spelt[cell.casefold()] for cell in given], object)

    def refuse(faulty: Array, fault: str) -> None:
        if faulty.any():
            raise InputError(f"{table.source}, row {table.numbers[faulty.argmax()]}: {fault}")

    for name in ("condition", "class"):
        empty = columns.get(name, np.ones(1)) == ""
        refuse(empty, f"there is no {name}. Fill it in, or remove the row.")
    if not 2 <= len(spelt) <= 20:
        raise InputError(f"{table.source} needs 2 to 20 conditions, and has {len(spelt):,}.")
    if "class" in columns:
        first = dict(zip(columns["class"][::-1], columns["condition"][::-1], strict=True))
        mixed = columns["condition"] != np.array([first[name] for name in columns["class"]], object)
        refuse(mixed, "that class has two conditions, so classes were not what was assigned.")
    if "student" in columns:
        once = np.zeros(len(table.numbers), bool)
        once[np.unique(columns["student"], return_index=True)[1]] = True
        repeated = ~once & (columns["student"] != "")
        refuse(repeated, "that student is there twice. Give each one row.")
    highest = np.fmax(columns["pretest"], columns["posttest"])
    refuse(highest > (out_of or np.inf), f"a score is over the top score of {out_of}.")
    order = sorted(spelt.values(), key=lambda name: (name.casefold() != "control", name))
    return Participants(order, columns, out_of or (None if (highest > 1).any() else 1))
