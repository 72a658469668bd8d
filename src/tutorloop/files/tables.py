"""Reads and writes users' tables: CSV, TSV, XLSX or Parquet, gzipped or not."""

import csv
import gzip
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from tutorloop.errors import InputError

MAX_BYTES = 500_000_000  # once unpacked
MAX_CELLS = 10_000_000  # in a sheet
_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_SEPARATORS = ",;\t|"
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", ".", "absent", "excused")
_FIGURE = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)? ?%?", re.I | re.A)
_TITLE_ROWS = 20  # how far down the header may be
# A spreadsheet runs a cell that starts like this, unless it is only a number.
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]+%?$))|[\t\r]")
# A table's own cells are copied as they are, such as -x+1, unless they could reach beyond it.
HARMFUL = re.compile(
    r"\s*(?:[=@]|[-+].*(?:\|.*!|(?<![a-z])(?!(?:ln|log|exp|sqrt|abs|pi|a?sinh?|a?cosh?|a?tanh?|sec|csc"
    r"|cot)\()[a-z][a-z.]{2,}\s*\())",
    re.I | re.S,
)

Names = Sequence[str]  # the names that one column may go by, the best first


@dataclass(frozen=True)
class Table:
    source: str
    header: list[str]
    columns: list[list[Any]]  # text, but for Parquet, whose values keep their types
    numbers: list[int]  # each row's number in the file, as a spreadsheet shows it
    types: Mapping[str, Any] = field(default_factory=dict)  # Parquet's, by column

    def has(self, names: Names) -> bool:
        return find_column(self.header, names) is not None

    def column(self, names: Names) -> list[str]:
        """Returns the cells as text. All are empty if there is no such column."""
        at = find_column(self.header, names)
        cells = [None] * len(self.numbers) if at is None else self.columns[at]
        return [_text(cell).strip() for cell in cells]

    def figures(self, names: Names) -> list[float]:
        """Returns the cells as numbers, with NaN for an empty one. 75% is 0.75, and 0,5 is 0.5."""
        figures = []
        for number, cell in zip(self.numbers, self.column(names), strict=True):
            if (figure := to_figure(cell)) is None:
                place = f"{self.source}, row {number}, column “{names[0]}”"
                raise InputError(f"{place}: “{cell[:40]}” is not a number. Correct or empty it.")
            figures.append(figure)
        return figures

    def marks(self, names: Names) -> list[float]:
        """Returns `figures`, but with 75% as 75, to match cells where the sign was left off."""
        figures, signed = self.figures(names), [cell.endswith("%") for cell in self.column(names)]
        plain = [v for v, sign in zip(figures, signed, strict=True) if not sign and v == v]
        shares = any(signed) and all(0 <= value <= 1 for value in plain)
        pairs = zip(figures, signed, strict=True)
        return [round(100 * value, 9) if sign or shares else value for value, sign in pairs]

    def write(self, path: Path, **added: Sequence[object]) -> None:
        """Writes the table with new columns at its end. A name that is taken gets a number."""
        names = unique_names([*self.header, *added])
        rows = zip(*self.columns, *added.values(), strict=True)
        save(path, to_bytes(names, rows, format_of(path), self.types, len(self.header)))


def unique_names(wanted: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}  # by their lower case
    for name in wanted:
        numbered = (f"{name}_{count}" for count in range(2, len(names) + 3))
        options = chain([name or "column"], numbered)
        chosen = next(option for option in options if option.lower() not in names)
        names[chosen.lower()] = chosen
    return list(names.values())


def save(path: Path, data: bytes, *, zipped: bool = True) -> None:
    """Writes a file whole or not at all. With `zipped`, one named .gz is compressed."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(gzip.compress(data, 3) if zipped and path.suffix.lower() == ".gz" else data)
    partial.replace(path)


def to_figure(cell: str) -> float | None:
    """Reads a number, or returns None for other text and for an ambiguous one like 1,250."""
    if cell.lower() in _MISSING:
        return math.nan
    if not _FIGURE.fullmatch(cell) or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        return None
    figure = float(cell.rstrip("% ").replace(",", ".").replace("−", "-"))
    return (figure / 100 if cell.endswith("%") else figure) if math.isfinite(figure) else None


def _text(cell: object) -> str:
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16
    return "" if cell is None else str(cell).removesuffix(".0" if whole else "")


def csv_lines(
    rows: Iterable[Sequence[object]], separator: str = ",", copied: int = 0
) -> Iterator[str]:
    """Yields CSV in which no cell runs as a formula. The first `copied` columns are the user's."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator)
    for row in rows:
        writer.writerow(
            f"'{cell}"
            if isinstance(cell, str) and (HARMFUL if at < copied else _FORMULA).match(cell)
            else cell
            for at, cell in enumerate(row)
        )
        if buffer.tell() > 65536:
            yield buffer.getvalue()
            buffer.seek(buffer.truncate(0))
    yield buffer.getvalue()


def to_bytes(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    kind: str,
    types: Mapping[str, Any] | None = None,
    copied: int = 0,
) -> bytes:
    buffer = io.BytesIO()
    if kind == ".parquet":
        import polars  # only here, since it would add half again to a web process's memory

        schema = {name: (types or {}).get(name) for name in header}
        frame = polars.DataFrame(list(rows), schema, orient="row", infer_schema_length=None)
        frame.write_parquet(buffer)
    elif kind == ".xlsx":
        from xlsxwriter import Workbook

        with Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header), 18)
            for r, row in enumerate(chain([header], rows)):
                for c, cell in enumerate(row):
                    if isinstance(cell, (int, float)):
                        sheet.write(r, c, cell)
                    elif cell not in (None, "") and sheet.write_string(r, c, str(cell)):
                        raise InputError("The table is too large for XLSX. Use CSV instead.")
    else:
        lines = csv_lines(chain([header], rows), "\t" if kind == ".tsv" else ",", copied)
        buffer.writelines(line.encode() for line in lines)
    return buffer.getvalue()


def check_output_table(path: Path, *sources: Path | None) -> None:
    format_of(path)
    check_output(path, *sources)


def check_output(path: Path, *sources: Path | None) -> None:
    """Refuses a bad output path before the work is done, rather than after."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another.")
    if path.resolve() in [source.resolve() for source in sources if source]:
        raise InputError(f"That would overwrite {path}. Choose another name for the output.")


def read_table(path: Path, needs: Sequence[Names]) -> Table:
    """Reads the rows that are not empty, under the first row with every column in `needs`."""
    with path.open("rb") as stream:
        return parse_table(str(path), stream.read(MAX_BYTES + 1), needs)


def parse_table(name: str, data: bytes, needs: Sequence[Names], limit: int = MAX_BYTES) -> Table:
    """Reads a table from bytes, as `read_table` does. `limit` is on the size once unpacked."""
    kind = format_of(Path(name))
    try:
        if name.lower().endswith(".gz"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        members = zipfile.ZipFile(io.BytesIO(data)).infolist() if kind == ".xlsx" else []
        if max(len(data), sum(member.file_size for member in members)) > limit:
            raise InputError(f"{name} unpacks to over {limit // 10**6} MB. Split it.")
        if kind == ".parquet":
            return _parquet(name, data, needs)
        rows = _sheet_rows(name, data, needs) if kind == ".xlsx" else _text_rows(name, data, needs)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        fix = "Save it as “CSV UTF-8” or XLSX."
        raise InputError(f"{name}, line {line}: not UTF-8. {fix}") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error, CalamineError) as error:
        fault = f"{name} is not a readable {kind} file ({error})"
        raise InputError(f"{fault}. Save it again.") from None
    return _table(name, rows, needs)


def _parquet(name: str, data: bytes, needs: Sequence[Names]) -> Table:
    import polars

    try:
        frame = polars.read_parquet(data)
    except polars.exceptions.PolarsError as error:
        raise OSError(error) from None
    header_row(name, [[frame.columns]], needs)
    numbers = list(range(2, frame.height + 2))
    return Table(name, frame.columns, [column.to_list() for column in frame], numbers, frame.schema)


def format_of(path: Path) -> str:
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind not in _FORMATS:
        raise InputError(f"{path} is not a kind of table. Use .csv, .tsv, .xlsx or .parquet.")
    return kind


@lru_cache(maxsize=4096)
def _plain_name(name: str) -> str:
    return "".join(re.findall(r"[^\W_]+", name.casefold()))


def find_column(header: Sequence[str], names: Names) -> int | None:
    if names and names[0] in header:  # "a+b" and "a-b" would otherwise be one name
        return header.index(names[0])
    plain = [_plain_name(cell) for cell in header]
    return next((plain.index(n) for n in map(_plain_name, names) if n in plain), None)


def header_row(
    name: str, readings: list[list[list[str]]], needs: Sequence[Names]
) -> tuple[int, int]:
    """Finds which reading of the file has the header, and in which row."""
    rows = [
        (i, at, row) for i, rows in enumerate(readings) for at, row in enumerate(rows[:_TITLE_ROWS])
    ]
    if not any(any(row) for *_, row in rows):
        raise InputError(f"{name} is empty.")
    # The one with the most of the needed columns, then the highest, then the widest.
    ranks = [
        (sum(find_column(row, n) is not None for n in needs), -at, len(row)) for _, at, row in rows
    ]
    which, at, best = rows[ranks.index(max(ranks))]
    if missing := next((names for names in needs if find_column(best, names) is None), None):
        found = ", ".join(cell[:30] for cell in best[:12] if cell)
        raise InputError(f"{name} has no column called “{missing[0]}”. Its columns are: {found}.")
    return which, at


def find_header(name: str, text: str, needs: Sequence[Names]) -> tuple[str, int, list[str]]:
    """Returns a text table's separator, its header's row and the columns' names."""
    top = text[:200_000].splitlines()[:_TITLE_ROWS]
    readings = [list(csv.reader(top, delimiter=s, skipinitialspace=True)) for s in _SEPARATORS]
    which, at = header_row(name, readings, needs)
    return _SEPARATORS[which], at, [cell.strip() for cell in readings[which][at]]


def _text_rows(name: str, data: bytes, needs: Sequence[Names]) -> list[list[str]]:
    text = data.decode("utf-8-sig")
    separator = find_header(name, text, needs)[0]
    stream = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    try:
        rows += csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error:
        fault = "a quote is never closed, or text follows it. Double any quote inside a cell"
        raise InputError(f"{name}, row {len(rows) + 1}: {fault}.") from None
    return rows


def _sheet_rows(name: str, data: bytes, needs: Sequence[Names]) -> list[list[str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in (m for m in archive.namelist() if m.startswith("xl/worksheets/")):
            # One stray cell in a far corner would make the reader fill in all those before it.
            if corner := _CORNER.search(archive.open(member).read(4000)):
                letters, height = corner.groups()
                width = sum((code - 64) * 26**at for at, code in enumerate(letters[::-1]))
                if width * int(height) > MAX_CELLS:
                    fault = f"{name} reaches cell {letters.decode()}{int(height)}"
                    raise InputError(f"{fault}. Delete stray cells, or use CSV.")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = (book.get_sheet_by_name(s, load_merged_cells=False) for s in book.sheet_names)
    readings = [[list(map(_text, row)) for row in sheet.to_python(False)] for sheet in sheets]
    return readings[header_row(name, readings, needs)[0]]


def _table(name: str, rows: list[list[str]], needs: Sequence[Names]) -> Table:
    at = header_row(name, [rows], needs)[1]
    header = [cell.strip() for cell in rows[at]]
    numbered = enumerate(rows[at + 1 :], at + 2)
    body = [(number, row) for number, row in numbered if "".join(row).strip()]
    for number, row in body:
        if "".join(row[len(header) :]).strip():
            raise InputError(
                f"{name}, row {number}: there are more cells than columns."
                ' Put quotes around any cell that holds the separator, such as "1,5".'
            )
    columns = [[row[c] if c < len(row) else "" for _, row in body] for c in range(len(header))]
    kept = [c for c, column in enumerate(columns) if header[c] or any(column)]
    numbers = [number for number, _ in body]
    return Table(name, [header[c] for c in kept], [columns[c] for c in kept], numbers)
