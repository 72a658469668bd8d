"""Reads and writes users' tables: CSV, TSV, XLSX or Parquet, gzipped or not."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from polars.exceptions import PolarsError

from tutorloop.errors import InputError

MAX_BYTES = 500_000_000  # once unpacked
_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20  # how far down the header may be
# A spreadsheet runs a cell that starts like this, unless it is only a number.
_FORMULA = r"^(?:[=@\t\r]|[-+].*(?:[A-Za-z]{2,}[\w.]*\s*\(|[|!]|\b[A-Za-z]{1,3}\$?\d))"

Names = Sequence[str]  # the names that one column may go by, the best first


@dataclass(frozen=True)
class Table:
    source: str
    frame: pl.DataFrame
    header: list[str]  # as written; the frame's own names are only positions
    numbers: list[int]  # each row's number in the file, as a spreadsheet shows it

    def find(self, names: Names) -> int | None:
        return _find(self.header, names)

    def column(self, names: Names) -> list[str]:
        """The cells as text, with nothing for an empty one. All are empty if it is absent."""
        at = self.find(names)
        if at is None:
            return [""] * self.frame.height
        return self.frame.to_series(at).cast(pl.String).fill_null("").str.strip_chars().to_list()

    def write(self, path: Path, **added: Sequence[object]) -> None:
        """The same rows and columns, then the new ones. A name that is taken gets a number."""
        names: list[str] = []
        for name in (*self.header, *added):
            options = (f"{name}_{count}" for count in range(2, len(names) + 3))
            taken = {other.lower() for other in names}
            names.append(next(n for n in (name or "column", *options) if n.lower() not in taken))
        extra = [pl.Series(f"new {name}", values) for name, values in added.items()]
        frame = self.frame.with_columns(extra)
        frame.columns = names
        data = to_bytes(frame, _format(path))
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(gzip.compress(data, 6) if path.suffix.lower() == ".gz" else data)
        partial.replace(path)


def to_bytes(frame: pl.DataFrame, kind: str) -> bytes:
    """Whatever users typed stays text when the file is opened in a spreadsheet."""
    buffer = io.BytesIO()
    if kind == ".parquet":
        frame.write_parquet(buffer)
    elif kind == ".xlsx":
        from xlsxwriter import Workbook

        with Workbook(buffer, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
            frame.write_excel(book, autofit=frame.height < 5000, table_style="Table Style Light 1")
    else:
        safe = frame.with_columns(pl.col(pl.String).str.replace(f"(?s)({_FORMULA})", "'${1}"))
        safe.columns = [re.sub(f"({_FORMULA})", r"'\1", name) for name in frame.columns]
        safe.write_csv(buffer, separator="\t" if kind == ".tsv" else ",")
    return buffer.getvalue()


def check_destination(path: Path, source: Path) -> None:
    """Refuse a bad output path before the work is done, rather than after."""
    _format(path)
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another.")
    if path.resolve() == source.resolve():
        raise InputError(f"That would overwrite {source}. Choose another name for the output.")


def read_table(path: Path, needs: Sequence[Names]) -> Table:
    """The header is the first row that has every column in `needs`. Empty rows are left out."""
    with path.open("rb") as stream:
        return parse_table(str(path), stream.read(MAX_BYTES + 1), needs)


def parse_table(name: str, data: bytes, needs: Sequence[Names]) -> Table:
    kind = _format(Path(name))
    try:
        if name.lower().endswith(".gz"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        members = zipfile.ZipFile(io.BytesIO(data)).infolist() if kind == ".xlsx" else []
        if max(len(data), sum(member.file_size for member in members)) > MAX_BYTES:
            raise InputError(f"{name} unpacks to over {MAX_BYTES // 10**6} MB. Split it.")
        if kind == ".parquet":
            frame = pl.read_parquet(data)
            _header_row(name, [[frame.columns]], needs)
            return Table(name, frame, frame.columns, list(range(2, frame.height + 2)))
        rows = _sheet_rows(name, data, needs) if kind == ".xlsx" else _text_rows(name, data, needs)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: not UTF-8. Save it as “CSV UTF-8” or XLSX."
        ) from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, PolarsError, csv.Error) as error:
        raise InputError(
            f"{name} is not a readable {kind} file ({error}). Save it again."
        ) from None
    return _table(name, rows, needs)


def _format(path: Path) -> str:
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind not in _FORMATS:
        raise InputError(f"{path} is not a kind of table. Use .csv, .tsv, .xlsx or .parquet.")
    return kind


def _plain_name(name: str) -> str:
    return "".join(re.findall(r"[^\W_]+", name.casefold()))


def _find(header: Sequence[str], names: Names) -> int | None:
    plain = [_plain_name(cell) for cell in header]
    return next((plain.index(n) for n in map(_plain_name, names) if n in plain), None)


def _header_row(
    name: str, readings: list[list[list[str]]], needs: Sequence[Names]
) -> tuple[int, int]:
    """Which reading of the file has the header, and in which row."""
    rows = [
        (i, at, row) for i, rows in enumerate(readings) for at, row in enumerate(rows[:_TITLE_ROWS])
    ]
    if not any(any(row) for *_, row in rows):
        raise InputError(f"{name} is empty.")
    which, at, best = max(
        rows,
        key=lambda item: (
            sum(_find(item[2], n) is not None for n in needs),
            -item[1],
            len(item[2]),
        ),
    )
    if missing := next((names for names in needs if _find(best, names) is None), None):
        found = ", ".join(cell[:30] for cell in best[:12] if cell)
        raise InputError(f"{name} has no column called “{missing[0]}”. Its columns are: {found}.")
    return which, at


def _text_rows(name: str, data: bytes, needs: Sequence[Names]) -> list[list[str]]:
    text = data.decode("utf-8-sig")
    top = text[:20_000].splitlines()[:_TITLE_ROWS]
    readings = [list(csv.reader(top, delimiter=s, skipinitialspace=True)) for s in _SEPARATORS]
    separator = _SEPARATORS[_header_row(name, readings, needs)[0]]
    stream = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    try:
        rows += csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error:
        fault = "a quote is never closed, or text follows it. Double any quote inside a cell"
        raise InputError(f"{name}, row {len(rows) + 1}: {fault}.") from None
    return rows


def _sheet_rows(name: str, data: bytes, needs: Sequence[Names]) -> list[list[str]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        sheets = [
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for sheet in book.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise csv.Error(str(error).partition("\n")[0]) from None
    readings = [[list(row) for row in sheet.fill_null("").rows()] for sheet in sheets]
    return readings[_header_row(name, readings, needs)[0]]


def _table(name: str, rows: list[list[str]], needs: Sequence[Names]) -> Table:
    at = _header_row(name, [rows], needs)[1]
    header = [cell.strip() for cell in rows[at]]
    body = [
        (number, row) for number, row in enumerate(rows[at + 1 :], at + 2) if "".join(row).strip()
    ]
    for number, row in body:
        if "".join(row[len(header) :]).strip():
            raise InputError(
                f"{name}, row {number}: there are more cells than columns."
                ' Put quotes around any cell that holds the separator, such as "1,5".'
            )
    columns = [[row[c] if c < len(row) else "" for _, row in body] for c in range(len(header))]
    kept = [c for c, column in enumerate(columns) if header[c] or any(column)]
    frame = pl.DataFrame([pl.Series(str(c), columns[c], pl.String).replace("", None) for c in kept])
    return Table(name, frame, [header[c] for c in kept], [number for number, _ in body])
