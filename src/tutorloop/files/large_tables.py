"""Reads and writes tables of millions of rows with polars, by the same rules as `tables`."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from tutorloop.errors import InputError
from tutorloop.files import tables
from tutorloop.files.model_files import Array
from tutorloop.files.tables import Names

MAX_BYTES = 2_000_000_000  # once unpacked


@dataclass(frozen=True)
class LargeTable:
    source: str
    header: list[str]
    cells: pl.DataFrame  # its columns are named by their places, since a header may repeat a name
    numbers: Array  # each row's number in the file

    def __len__(self) -> int:
        return len(self.numbers)

    def has(self, names: Names) -> bool:
        return tables.find_column(self.header, names) is not None

    def text(self, names: Names) -> pl.Series:
        """Returns a column as text, all empty if there is no such column."""
        if (at := tables.find_column(self.header, names)) is None:
            return pl.repeat("", len(self), eager=True)
        column = self.cells[:, at]
        text = column.cast(pl.String).fill_null("").str.strip_chars()
        return text.str.strip_suffix(".0") if column.dtype.is_float() else text

    def codes(
        self, names: Names, part: Names = (), *, fold: bool = False
    ) -> tuple[Array, list[str]]:
        """Returns a code for each row, and the codes' texts, each with column `part` added on."""
        text = self.text(names) + ": " + self.text(part) if self.has(part) else self.text(names)
        if fold:  # letter case makes no difference, and the first spelling stands
            first = pl.first("text").over(pl.col("text").str.to_lowercase())
            text = text.to_frame("text").select(first).to_series()
        kinds = text.unique(maintain_order=True)
        return text.cast(pl.Enum(kinds)).to_physical().to_numpy().astype(np.int32), kinds.to_list()

    def decoded(self, names: Names, read: Callable[[str], float | None], fault: str) -> Array:
        codes, kinds = self.codes(names)
        values = [read(kind) for kind in kinds]
        if None in values:
            at = values.index(None)
            self.refuse(codes == at, names, f"“{kinds[at][:40]}” {fault}")
        decoded: Array = np.array(values, float)[codes]
        return decoded

    def refuse(self, faulty: Array, names: Names, fault: str) -> NoReturn:
        column = self.header[tables.find_column(self.header, names) or 0]
        row = self.numbers[faulty.argmax()]
        raise InputError(f"{self.source}, row {row}, column “{column}”: {fault}")

    def write(self, path: Path, **added: Array) -> None:
        kind, names = tables.format_of(path), tables.unique_names([*self.header, *added])
        cells = self.cells.hstack([pl.Series(f"+{name}", values) for name, values in added.items()])
        cells.columns, buffer = names, io.BytesIO()
        if kind == ".xlsx":
            buffer.write(tables.to_bytes(names, cells.iter_rows(), kind))
        elif kind == ".parquet":
            cells.write_parquet(buffer)
        else:
            separator = "\t" if kind == ".tsv" else ","
            buffer.write("".join(tables.csv_lines([names], separator, len(self.header))).encode())
            guarded = pl.DataFrame([_guarded(column) for column in cells])
            guarded.write_csv(
                buffer, separator=separator, include_header=False, line_terminator="\r\n"
            )
        tables.save(path, buffer.getvalue())


def _guarded(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    suspects = column.filter(column.str.contains(r"^\s*[-+=@]")).unique()
    return column.replace({cell: f"'{cell}" for cell in suspects if tables.HARMFUL.match(cell)})


def read_unpacked(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            parts: list[bytes] = []
            while stream.tell() <= MAX_BYTES and (part := stream.read(2**26)):
                parts.append(part)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}). Save it again.") from None
    if sum(map(len, parts)) > MAX_BYTES:
        raise InputError(f"{path} unpacks to over {MAX_BYTES // 10**6:,} MB. Split it by student.")
    return b"".join(parts)


def from_rows(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> LargeTable:
    """Builds a table from rows that each start with their number in the file."""
    schema = {"number": pl.Int64} | {str(at): pl.String for at in range(len(header))}
    cells = pl.DataFrame(list(rows), schema, orient="row")
    return LargeTable(name, list(header), cells.drop("number"), cells["number"].to_numpy())


def parse(name: str, data: bytes, needs: Sequence[Names]) -> LargeTable:
    """Reads a table from bytes that are already unpacked."""
    kind = tables.format_of(Path(name))
    try:
        if kind == ".parquet":
            cells = pl.read_parquet(data)
            tables.header_row(name, [[cells.columns]], needs)
            return LargeTable(name, cells.columns, cells, np.arange(len(cells)) + 2)
        if kind != ".xlsx":
            return _delimited(name, data, needs)
    except (pl.exceptions.PolarsError, UnicodeDecodeError):
        pass  # the slower reader can say where the fault is
    table = tables.parse_table(name.removesuffix(".gz"), data, needs)
    return from_rows(name, table.header, zip(table.numbers, *table.columns, strict=True))


def _delimited(name: str, data: bytes, needs: Sequence[Names]) -> LargeTable:
    top = b"\n".join(data[:20_000].splitlines()[:20])
    separator, at, header = tables.find_header(name, top.decode("utf-8-sig"), needs)
    cells = pl.read_csv(
        data,
        has_header=False,
        separator=separator,
        skip_lines=at + 1,
        schema={str(place): pl.String for place in range(len(header))},
        eol_char="\n" if b"\n" in data else "\r",
    )
    filled = pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False)
    kept = cells.select(filled).to_series()
    return LargeTable(name, header, cells.filter(kept), kept.arg_true().to_numpy() + at + 2)
